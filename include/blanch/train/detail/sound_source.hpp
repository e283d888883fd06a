#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <span>
#include <vector>

#include "blanch/combiner/detail/bands.hpp"
#include "blanch/spectral/frame_analyzer.hpp"
#include "blanch/train/detail/synthetic_noise.hpp"

namespace blanch::detail::synthetic {

inline constexpr Framing framing{.sample_rate_hz = rate_hz, .frame_size = 512, .hop_size = 256};
inline constexpr Index bins = 257;

/// A DFT with its parts apart, which suits arithmetic on whole frames.
struct SplitDft {
    using Part = Eigen::Array<float, bins, 1>;
    Part real = Part::Zero();
    Part imaginary = Part::Zero();
};

/// A random smooth frequency response in amplitude, near one at 500 Hz. `strength` is one for the
/// spread among microphones and voices, and more for the spread among noises.
inline SplitDft::Part random_colour(double strength, Random& random) {
    const SplitDft::Part octaves =
        (SplitDft::Part::LinSpaced(0.5F, bins - 0.5F) / 16).log() / std::numbers::ln2_v<float>;
    const auto draw = [&](double low, double high) {
        return static_cast<float>(random.uniform(low, high));
    };
    SplitDft::Part decibels = draw(-2.2 * strength, 1.6 * strength) * octaves;
    for (int bump = 0; bump < 4; ++bump) {
        const float centre = draw(-3, 4);
        const float width = draw(0.2, 1.5);
        decibels +=
            draw(-4 * strength, 4 * strength) * (-((octaves - centre) / width).square()).exp();
    }
    if (random.chance(0.3)) {
        const float corner = draw(-3, -0.7);
        decibels -= draw(6, 18) * (corner - octaves).cwiseMax(0.0F);
    }
    if (random.chance(0.1 * strength)) {
        const float corner = draw(4 - strength, 4);
        decibels -= (draw(10, 80) * (octaves - corner).cwiseMax(0.0F)).cwiseMin(50.0F);
    }
    return (decibels * (std::numbers::ln10_v<float> / 20)).exp();
}

/// Plays recordings frame by frame, at a chosen speed, through a colour and a room.
class SoundSource {
public:
    struct Setting {
        std::span<const Recording> playlist{};  ///< Played in random order
        double speed = 1;
        double longest_pause_s = 0;  ///< Between recordings
        double reverberation_time_s = 0;
        double reverberation_db = 0;  ///< Against the direct sound
    };

    void start(const Setting& setting, const SplitDft::Part& colour, Random& random) {
        setting_ = setting;
        colour_ = colour;
        recording_ = &setting.playlist[random.below(setting.playlist.size())];
        position_ = random.uniform(0, static_cast<double>(recording_->size()));
        read(frame_, random);

        // A room, cheaply: each bin rings on with a turn of phase of its own.
        tail_ = {};
        if (setting.reverberation_time_s == 0) return;
        const double decay = amplitude_of(-60 * framing.hop_s() / setting.reverberation_time_s);
        const double level = amplitude_of(setting.reverberation_db);
        send_ = static_cast<float>(level * std::sqrt(1 - decay * decay) / decay);
        colour_ /= static_cast<float>(std::hypot(1.0, level));
        for (Index k = 0; k < bins; ++k) {
            const auto pole = std::polar(decay, 2 * std::numbers::pi * random.uniform());
            poles_.real[k] = static_cast<float>(pole.real());
            poles_.imaginary[k] = static_cast<float>(pole.imag());
        }
    }

    /// Silence until `seconds` from now, and then the start of a recording.
    void wait(double seconds) {
        position_ = -seconds * rate_hz * setting_.speed;
        std::ranges::fill(frame_, 0.0F);
    }

    /// Adds the next frame, times `gain`, to `mixture`.
    void add_frame(float gain, SplitDft& mixture, Random& random) {
        std::copy(frame_.begin() + framing.hop_size, frame_.end(), frame_.begin());
        read(std::span(frame_).subspan(framing.hop_size), random);
        analyzer_.analyze(frame_);
        const auto* parts = reinterpret_cast<const float*>(analyzer_.dft().data());
        const bool rings = setting_.reverberation_time_s > 0;
        for_each_pack<float>(bins, [&, gain, parts]<class P>(Index k) BLANCH_KERNEL {
            const auto at = [k](const SplitDft::Part& part)
                                BLANCH_KERNEL { return P::load(part.data() + k); };
            const P low = P::load(parts + 2 * k);
            const P high = P::load(parts + 2 * k + P::lanes);
            const P real = gain * at(colour_) * shuffle<strided<0, 2>, P::lanes>(low, high);
            const P imaginary = gain * at(colour_) * shuffle<strided<1, 2>, P::lanes>(low, high);
            (at(mixture.real) + real + at(tail_.real)).store(mixture.real.data() + k);
            (at(mixture.imaginary) + imaginary + at(tail_.imaginary))
                .store(mixture.imaginary.data() + k);
            if (!rings) return;
            const P x = at(tail_.real) + send_ * real;
            const P y = at(tail_.imaginary) + send_ * imaginary;
            (x * at(poles_.real) - y * at(poles_.imaginary)).store(tail_.real.data() + k);
            (x * at(poles_.imaginary) + y * at(poles_.real)).store(tail_.imaginary.data() + k);
        });
    }

private:
    // Linear interpolation aliases a little, which is only one more variation.
    void read(std::span<float> out, Random& random) {
        const double speed = setting_.speed;
        const double advance = speed * static_cast<double>(out.size());
        while (position_ + advance + 2 >= static_cast<double>(recording_->size())) {
            recording_ = &setting_.playlist[random.below(setting_.playlist.size())];
            position_ = -rate_hz * setting_.longest_pause_s * random.uniform() * random.uniform();
        }
        if (position_ < 0) {
            std::ranges::fill(out, 0.0F);
        } else {
            const float* samples = recording_->data() + static_cast<Index>(position_);
            const auto start = static_cast<float>(position_ - std::floor(position_));
            for (int i = 0; i < std::ssize(out); ++i) {
                const float at = start + static_cast<float>(i) * static_cast<float>(speed);
                const auto whole = static_cast<int>(at);
                const float fraction = at - static_cast<float>(whole);
                out[to_size(i)] = samples[whole] + fraction * (samples[whole + 1] - samples[whole]);
            }
        }
        position_ = speed == 1 ? std::floor(position_ + advance) : position_ + advance;
    }

    Setting setting_;
    const Recording* recording_ = nullptr;
    double position_ = 0;  // Negative during a pause
    std::vector<float> frame_ = std::vector<float>(framing.frame_size);
    FrameAnalyzer<float> analyzer_{framing};
    SplitDft::Part colour_;
    SplitDft poles_;
    SplitDft tail_;
    float send_ = 0;
};

}  // namespace blanch::detail::synthetic
