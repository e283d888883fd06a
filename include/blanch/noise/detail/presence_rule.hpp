#pragma once

#include <cmath>
#include <numbers>

#include "blanch/noise/detail/speech_presence.hpp"
#include "blanch/noise/detail/speech_snr.hpp"
#include "blanch/noise/noise_estimator.hpp"
#include "blanch/noise/periodogram_guard.hpp"

namespace blanch::detail {

/// Gives presence and activity to an estimate that lacks them, from the periodogram and the PSD.
template <Sample T>
class PresenceRule {
public:
    explicit PresenceRule(Index bins) : presence_(Spectrum<T>::Zero(bins)) {}

    /// The result may refer to this object.
    NoiseEstimate<T> complete(NoiseEstimate<T> estimate, const Spectrum<T>& periodogram) noexcept {
        if (estimate.presence == nullptr) {
            find_presence(periodogram.data(), estimate.steady.data());
            estimate.presence = &presence_;
        }
        if (!estimate.activity) {
            estimate.activity = activity(periodogram.data(), estimate.steady.data());
        }
        return estimate;
    }

private:
    template <class P>
    BLANCH_INLINE static P ratio_at(const T* power, const T* noise, Index k) noexcept {
        const P floor =
            larger(P::load(power + k) / largest_ratio<T>, PeriodogramGuard<T>::least_power);
        return P::load(power + k) / larger(P::load(noise + k), floor);
    }

    // An empty bin holds nothing.
    void find_presence(const T* power, const T* noise) noexcept {
        T* presence = presence_.data();
        for_each_pack<T>(presence_.size(), [=]<class P>(Index k) BLANCH_KERNEL {
            const P ratio = smaller(ratio_at<P>(power, noise, k), T(50));
            select_less(T(0), ratio, speech_presence(ratio), T(0)).store(presence + k);
        });
    }

    // The mean log-likelihood ratio (J. Sohn, N. S. Kim, W. Sung, IEEE Signal Processing Letters
    // 6(1), 1999), on a logistic curve that roughly fits speech behind the MMSE tracker.
    [[nodiscard]] T activity(const T* power, const T* noise) const noexcept {
        constexpr T even_evidence = 3;
        constexpr T steepness = T(0.6);
        const T total = sum_over_packs<T>(presence_.size(), [=]<class P>(Index k) BLANCH_KERNEL {
            const P ratio = larger(ratio_at<P>(power, noise, k), T(1));
            return ratio - T(1) - std::numbers::ln2_v<T> * log2(ratio);
        });
        if (total <= 0) return 0;
        const T odds =
            std::pow(total / static_cast<T>(presence_.size()) / even_evidence, steepness);
        return odds / (1 + odds);
    }

    Spectrum<T> presence_;
};

}  // namespace blanch::detail
