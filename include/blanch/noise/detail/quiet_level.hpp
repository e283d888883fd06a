#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "blanch/simd/dispatch.hpp"
#include "blanch/simd/pack_math.hpp"

namespace blanch::detail {

/// The level of a stream's quiet moments against a spectrum, in binary orders of power: a slowly
/// rising minimum of the mean log ratio. Speech hardly moves it, since it has gaps.
template <Lazy F = float>
class QuietLevel {
public:
    explicit QuietLevel(const Spectrum<F>& reference)
        : bins_(reference.size()), reference_(mean_log(reference.data())) {}

    /// Reads as many bins as the reference has.
    float update(const float* periodogram) noexcept {
        const float level = mean_log(periodogram) - reference_;
        if (std::exchange(is_new_, false)) smoothed_ = least_ = level;
        smoothed_ = std::lerp(smoothed_, level, averaging);
        // The further behind, the faster: a quiet lead-in is forgotten within seconds.
        least_ = (std::min)(smoothed_, least_ + rise * (std::max)(smoothed_ - least_, 1.0F));
        return least_;
    }

    void reset() noexcept { is_new_ = true; }

private:
    // A saved print's `quiet_level` was measured with these, so they are part of the model format.
    static constexpr float averaging = 0.4F;
    static constexpr float rise = 0.01F;

    [[nodiscard]] float mean_log(const float* power) const noexcept {
        return sum_over_packs<float>(bins_,
                                     [power]<class P>(Index k) BLANCH_KERNEL {
                                         return log2<3>(larger(P::load(power + k), 1e-35F));
                                     }) /
               static_cast<float>(bins_);
    }

    Index bins_;
    float reference_;
    float smoothed_ = 0;
    float least_ = 0;
    bool is_new_ = true;
};

}  // namespace blanch::detail
