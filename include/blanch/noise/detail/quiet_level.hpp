#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "blanch/simd/dispatch.hpp"
#include "blanch/simd/pack_math.hpp"

namespace blanch::detail {

/// The level of a stream's quiet moments against a spectrum, in binary orders of power: a slowly
/// rising minimum of the mean log ratio. Speech hardly moves it, since it has gaps.
class QuietLevel {
public:
    explicit QuietLevel(const Spectrum<float>& reference)
        : bins_(reference.size()), reference_(mean_log(reference.data())) {}

    /// Reads as many bins as the reference has.
    float update(const float* periodogram) noexcept {
        const float level = mean_log(periodogram) - reference_;
        smoothed_ = least_ ? std::lerp(smoothed_, level, 0.4F) : level;
        // The further behind, the faster: a quiet lead-in is forgotten within seconds.
        const float last = least_.value_or(level);
        return *(least_ = (std::min)(smoothed_, last + 0.01F * (std::max)(smoothed_ - last, 1.0F)));
    }

    void reset() noexcept { least_.reset(); }

private:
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
    std::optional<float> least_;
};

}  // namespace blanch::detail
