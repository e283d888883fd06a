#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>

#include "blanch/pitch/detail/pitch_scale.hpp"
#include "blanch/simd/dispatch.hpp"
#include "blanch/simd/pack_math.hpp"

namespace blanch::detail {

/// What the recent past says about the next frame: a voice stays near the pitches that it has
/// had, and its voiced frames are the louder and clearer ones. This tells it from its own octaves
/// and from voices in the background.
template <Sample T>
class VoicePrior {
public:
    explicit VoicePrior(const PitchScale& scale) : bump_(2 * scale.size), density_(scale.size) {
        const auto size = static_cast<double>(scale.size);
        const double deviation = pitch_spread / scale.step;
        // In a range narrower than the bump, all pitches stay about as likely as one another.
        const double height = (std::max)(size / (deviation * std::sqrt(2 * std::numbers::pi)), 1.0);
        double steps = -size;
        for (T& value : bump_) {
            value = static_cast<T>(height * std::exp(-0.5 * std::pow(steps++ / deviation, 2)));
        }
        reset();
    }

    /// Adds the prior log odds of each pitch against none, for a frame with this positive energy.
    void add_to(std::span<T> log_odds, double energy) noexcept {
        heard_frames_ = (std::min)(heard_frames_ + 1, level_memory_frames);
        mean_energy_ += (energy - mean_energy_) / heard_frames_;
        const double clarity =
            Eigen::Map<Spectrum<T>>(log_odds.data(), std::ssize(log_odds)).maxCoeff();
        mean_clarity_ += ((std::max)(clarity, 0.0) - mean_clarity_) / heard_frames_;
        const auto offset = static_cast<T>(voiced_log_odds + std::log(energy / mean_energy_) -
                                           expected_clarity * mean_clarity_);
        const T* density = density_.data();
        T* out = log_odds.data();
        for_each_pack<T>(std::ssize(log_odds), [=]<class P>(Index i) BLANCH_KERNEL {
            const P prior = P::load(density + i) * (1 - new_voice) + new_voice;
            (P::load(out + i) + log<2>(prior) + offset).store(out + i);
        });
    }

    /// Remembers a pitch that was heard with this probability.
    void learn(std::size_t point, double probability) noexcept {
        voiced_frames_ = (std::min)(voiced_frames_ + probability, pitch_memory_frames);
        const auto rate = static_cast<T>(probability / voiced_frames_);
        const T* bump = &bump_[density_.size() - point];
        T* density = density_.data();
        for_each_pack<T>(std::ssize(density_), [=]<class P>(Index i) BLANCH_KERNEL {
            const P old = P::load(density + i);
            multiply_add(P::load(bump + i) - old, rate, old).store(density + i);
        });
    }

    void reset() noexcept {
        std::ranges::fill(density_, T(1));
        voiced_frames_ = pitch_memory_frames / 10;
        heard_frames_ = 0;
        mean_energy_ = mean_clarity_ = 0;
    }

private:
    static constexpr double pitch_memory_frames = 100;
    static constexpr double level_memory_frames = 200;
    /// The deviation in log pitch around each pitch heard.
    static constexpr double pitch_spread = 0.15;
    /// The share of the prior that stays flat, for another speaker or a leap.
    static constexpr T new_voice = T(0.15);
    /// For a frame at the mean level. Real noise looks more harmonic than white noise does.
    static constexpr double voiced_log_odds = -1.2;
    /// The share of the recent frames' best evidence that a frame must bring on top of that.
    static constexpr double expected_clarity = 0.1;

    AlignedVector<T> bump_;     // a normal density, centred
    AlignedVector<T> density_;  // of recent pitches, relative to a flat one
    double voiced_frames_ = 0;
    double heard_frames_ = 0;
    double mean_energy_ = 0;
    double mean_clarity_ = 0;
};

}  // namespace blanch::detail
