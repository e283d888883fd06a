#pragma once

#include <span>
#include <vector>

#include "blanch/pitch/pitch_config.hpp"
#include "blanch/spectral/detail/resampler.hpp"
#include "blanch/train/detail/synthesis.hpp"

namespace blanch::detail::pitch_training {

using synthetic::Samples;

/// The label of a frame that teaches nothing.
inline constexpr float unknown_pitch = -1;

/// A sound at `synthetic::rate_hz`, and its pitch every 10 ms; zero is unvoiced.
struct LabelledSound {
    Samples samples;
    std::vector<float> f0_hz;
};

inline constexpr auto labelled_hop =
    static_cast<std::size_t>(synthetic::rate_hz) / pitch_frames_per_s;

/// `count` samples at `pitch_rate_hz` of a sound that is played round and round at this speed.
inline Samples played(std::span<const float> sound, std::size_t start, double speed,
                      std::size_t count) {
    Resampler<float> resampler(speed * synthetic::rate_hz, pitch_rate_hz);
    Samples out;
    while (out.size() < count) {
        const auto piece = sound.subspan(start, std::min<std::size_t>(sound.size() - start, 2048));
        resampler.process(piece, [&](std::span<const float> block) {
            out.insert(out.end(), block.begin(), block.end());
        });
        start = (start + piece.size()) % sound.size();
    }
    out.resize(count);
    return out;
}

}  // namespace blanch::detail::pitch_training
