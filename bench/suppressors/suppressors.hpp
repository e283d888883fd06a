#pragma once

// Other people's noise suppressors, for comparing both speed and quality.

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace blanch::bench {

/// One stream through a peer. Copies share its state.
struct Suppressor {
    std::string name;
    std::string version;
    std::size_t frame_size;
    std::size_t delay;  ///< In samples
    /// Takes `frame_size` samples, full scale being one, and gives as many.
    std::function<void(const float* in, float* out)> process_frame;

    /// The spans hold whole frames.
    void process(std::span<const float> in, std::span<float> out) const;

    /// A whole signal, with the delay removed. One that would clip is turned down meanwhile.
    [[nodiscard]] std::vector<float> run_aligned(std::span<const float> signal) const;
};

/// A new stream through each of these that the build found: SpeexDSP's preprocessor with its
/// defaults, and WebRTC's suppressor at "high". The rate is 8 or 16 kHz; above that WebRTC splits
/// bands, and its delay is no longer one number.
std::vector<Suppressor> peer_suppressors(int sample_rate_hz);

/// The name of a peer's benchmark, which runs `timed_seconds` of audio at 16 kHz.
inline std::string suppressor_benchmark(const std::string& name) { return "suppressor/" + name; }

/// Whole frames for every peer and pipeline, and one block of the published noise estimator.
inline constexpr double timed_seconds = 4.8;

}  // namespace blanch::bench
