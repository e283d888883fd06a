#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "methods/method.hpp"

namespace blanch::cli {

/// Fills `out` from sample `start` of `source`, which repeats without end.
void copy_looped(std::span<const float> source, std::size_t start, std::span<float> out);

/// What brings a noise to this SNR, from the ratio of the two energies.
float noise_gain(double speech_over_noise, double snr_db);

/// As much of a noise as fits under `length` samples of speech. Fails if either is silent.
std::vector<float> noise_under(double speech_energy, std::size_t length, const std::string& path,
                               int rate_hz);

/// Speech and noise of the same length, before they are mixed.
struct Scene {
    std::vector<float> speech{};
    std::vector<float> noise{};
};

/// A scene at one SNR: the ratio of the two whole signals' energies. Without one, as it is.
struct Mixture {
    Mixture(const Scene& scene, std::optional<double> snr_db, int sample_rate_hz);

    /// The method's estimator, or the oracle for this noise. Not for `none`.
    [[nodiscard]] Estimator estimator(const MethodChoice& method) const;

    Framing framing;
    std::span<const float> speech;
    std::vector<float> noise;  ///< As scaled in `noisy`
    std::vector<float> noisy;
};

/// The recordings under `paths` that reach `rate_hz`; the others would leave a band empty.
std::vector<std::string> usable_noises(const std::vector<std::string>& paths, int rate_hz);

/// The speech over this noise from its start, looped if need be.
Scene scene_of(std::vector<float> speech, const std::string& noise_path, int rate_hz);

/// A scene for each noise, made on demand. Scene `j` has 0.5 s of silence and 29.5 s of the joined
/// clips, from second 30 j on. The clips start again when they run out.
class Excerpts {
public:
    Excerpts(const std::vector<std::string>& clips, std::vector<std::string> noises, int rate_hz);

    /// Up to `count` of them.
    [[nodiscard]] std::vector<Scene> scenes(std::size_t first = 0,
                                            std::size_t count = SIZE_MAX) const;

private:
    std::vector<std::string> noises_;
    int rate_hz_;
    std::size_t length_;
    std::vector<float> speech_;
};

}  // namespace blanch::cli
