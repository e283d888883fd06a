#pragma once

#include <algorithm>
#include <utility>

#include "blanch/pitch/detail/scale_spectrum.hpp"

namespace blanch::detail {

/// Keeps earlier spectra, which tell the partials of a new note from those that still ring, and
/// held partials from passing ones.
class PartialHistory {
public:
    using Levels = ScaleSpectrum::Levels;

    /// Takes the levels of a frame that is not silent.
    void update(const Levels& levels) noexcept {
        const float least = levels.maxCoeff() - depth;
        now_ = levels.cwiseMax(least);
        if (std::exchange(is_new_, false)) mean_ = last_ = before_ = Levels::Constant(least);
        const float onset = (std::min)(5 * risen_share(least), 1.0F);
        // An onset takes several frames, and what comes late in it must not count as before it.
        if (onset > onset_) before_ += (onset - onset_) / (1 - onset_) * (last_ - before_);
        onset_ = (std::max)(onset, 0.95F * onset_);
        mean_ += 0.03F * (now_ - mean_);
        last_ += 0.25F * (now_ - last_);
    }

    void reset() noexcept {
        onset_ = 0;
        is_new_ = true;
    }

    /// Each level over its mean of the last third of a second.
    [[nodiscard]] Levels over_mean() const noexcept { return now_ - mean_; }
    /// Each level over what it was before the last onset.
    [[nodiscard]] Levels since_onset() const noexcept { return now_ - before_; }

private:
    /// Levels more than 35 dB under the highest count as that.
    static constexpr float depth = 11.6F;

    /// Of the frame's power, what is clearly more than the last few frames had.
    [[nodiscard]] float risen_share(float least) const noexcept {
        float share = 0;
        vectorised<float>([&]<class P>() BLANCH_KERNEL {
            P total = 0.0F;
            P risen = 0.0F;
            for (int i = 0; i < ScaleSpectrum::points; i += P::lanes) {
                const auto power_of = [=](const Levels& levels) BLANCH_KERNEL {
                    return exp2<4>(smaller(larger(P::load(&levels[i]) - least, 0.0F), depth));
                };
                const P power = power_of(now_);
                total = total + power;
                risen = risen + larger(power - 1.5F * power_of(last_), 0.0F);
            }
            share = sum(risen) / sum(total);
        });
        return share;
    }

    Levels now_ = Levels::Zero();
    Levels last_ = Levels::Zero();  // A mean of the last few frames
    Levels mean_ = Levels::Zero();
    Levels before_ = Levels::Zero();
    float onset_ = 0;  // From 0 to 1, and slow to fall
    bool is_new_ = true;
};

}  // namespace blanch::detail
