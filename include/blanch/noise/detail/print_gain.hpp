#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "blanch/models/noise_print.hpp"
#include "blanch/simd/bin_array.hpp"
#include "blanch/simd/dispatch.hpp"
#include "blanch/simd/pack_math.hpp"

namespace blanch::detail {

/// A gain for any signal in a known noise. It is a Wiener gain whose log SNR is a weighted sum of
/// measures of the bin's surroundings in time and frequency. A gate closes where they look like
/// noise alone, so that the remainder there has no musical tones.
///
/// The weights minimise the squared error on mixtures of music, speech and calls with steady,
/// wandering and structured noise, under a penalty on an open gate in Gaussian noise.
template <Lazy F = float>
class PrintGain {
public:
    PrintGain(const NoisePrint& print, const Spectrum<F>& mean_psd)
        : bins_(mean_psd.size()),
          per_mean_(1 / mean_psd),
          unrest_(static_cast<float>(print.unrest)),
          caution_(most_caution / static_cast<float>(print.steadiness.size())) {
        reset();
    }

    /// `level` is that of the noise of late, against the mean PSD.
    void update(const float* power, const float* noise, float level) noexcept {
        measure_bins(power, noise, level);
        measure_neighbourhoods();
        for_each_pack<float>(bins_, [this]<class P>(Index k) BLANCH_KERNEL {
            const std::array<P, measures> values = measures_at<P>(k);
            const P log_snr = weighted(values, snr_weights);
            const P gate = smaller(larger(weighted(values, gate_weights) - caution_, 0.0F), 1.0F);
            const P per_snr = exp(smaller(larger(0.0F - log_snr, -20.0F), 20.0F));
            (gate / (1.0F + per_snr)).store(gain_.data() + k);
            (gate / (1.0F + per_snr * per_snr)).store(presence_.data() + k);
        });
    }

    [[nodiscard]] const Spectrum<F>& gain() const noexcept { return gain_; }
    [[nodiscard]] const Spectrum<F>& presence() const noexcept { return presence_; }

    void reset() noexcept {
        constexpr float of_noise_alone = 0.86F;
        last_signal_.fill(0);
        for (Bins* average : {&short_, &middle_, &long_, &near_long_})
            average->fill(of_noise_alone);
    }

private:
    using Bins = BinArray<float>;

    static constexpr std::size_t measures = 13;
    /// One for each of `measures_at`, and an offset.
    using Weights = std::array<float, measures + 1>;
    static constexpr Weights snr_weights{0.01F, 0.4F,  0.21F,  0.03F, -0.03F, 0.28F,  0.19F,
                                         0.01F, 0.35F, -0.45F, 0.0F,  -0.4F,  -0.82F, 0.36F};
    static constexpr Weights gate_weights{0.09F,  0.11F, 0.07F, 0.11F, 0.08F, 0.3F,  0.24F,
                                          -0.32F, 0.55F, 1.08F, 0.03F, 0.13F, 1.49F, -3.64F};
    // A short sample gives few atoms and an uncertain mean, so the gate needs more evidence.
    static constexpr float most_caution = 1.0F;
    static constexpr Index near_bins = 9;

    template <class P>
    BLANCH_INLINE static P weighted(const std::array<P, measures>& values,
                                    const Weights& weights) noexcept {
        P total = weights.back();
        BLANCH_UNROLL
        for (std::size_t i = 0; i < measures; ++i)
            total = multiply_add(values[i], weights[i], total);
        return total;
    }

    template <class P>
    BLANCH_INLINE std::array<P, measures> measures_at(Index k) const noexcept {
        const auto at = [k](const Bins& values, Index shift = 0)
                            BLANCH_KERNEL { return P::load(values.data() + k + shift); };
        return {at(ratio_),
                at(prior_),
                0.5F * (at(ratio_, -1) + at(ratio_, 1)),
                0.5F * (at(ratio_, -2) + at(ratio_, 2)),
                at(short_),
                at(middle_),
                at(long_),
                at(near_),
                (at(near_, -near_bins) + at(near_) + at(near_, near_bins)) * (1.0F / 3),
                at(near_long_),
                P(unrest_),
                at(surge_),
                P(fullness_)};
    }

    template <class P>
    BLANCH_INLINE static void follow(Bins& average, Index k, float keep, const P& value) noexcept {
        blend(P(keep), P::load(average.data() + k), value).store(average.data() + k);
    }

    void repeat_edges(Bins& values) const noexcept {
        std::fill_n(values.data() - near_bins, near_bins, values.data()[0]);
        std::fill_n(values.data() + bins_, near_bins, values.data()[bins_ - 1]);
    }

    // The prior is the decision-directed one (Y. Ephraim, D. Malah, IEEE TASSP 32(6), 1984).
    void measure_bins(const float* power, const float* noise, float level) noexcept {
        for_each_pack<float>(bins_, [=, this]<class P>(Index k) BLANCH_KERNEL {
            const P own_noise = P::load(noise + k);
            const P per_noise = 1.0F / larger(own_noise, 1e-37F);
            const P ratio = smaller(P::load(power + k) * per_noise, 1e6F);
            const P last = smaller(P::load(last_signal_.data() + k) * per_noise, 1e6F);
            const P prior = 0.9F * last + 0.1F * larger(ratio - 1.0F, 0.0F);
            const P wiener = prior / (prior + 1.0F);
            (wiener * wiener * P::load(power + k)).store(last_signal_.data() + k);
            log2<3>(prior + 0.05F).store(prior_.data() + k);
            const P surge = own_noise * P::load(per_mean_.data() + k) / level;
            log2<3>(larger(surge, 1.0F)).store(surge_.data() + k);
            const P log_ratio = log2<3>(ratio + 1.0F);
            log_ratio.store(ratio_.data() + k);
            follow(short_, k, 0.7F, log_ratio);
            follow(middle_, k, 0.9F, log_ratio);
            follow(long_, k, 0.98F, log_ratio);
        });
        repeat_edges(ratio_);
    }

    void measure_neighbourhoods() noexcept {
        for_each_pack<float>(bins_, [this]<class P>(Index k) BLANCH_KERNEL {
            P total = 0.0F;
            BLANCH_UNROLL
            for (Index i = 0; i < near_bins; ++i) {
                total = total + P::load(ratio_.data() + k + i - near_bins / 2);
            }
            const P mean = total * (1.0F / near_bins);
            mean.store(near_.data() + k);
            follow(near_long_, k, 0.95F, mean);
        });
        repeat_edges(near_);
        const float total = sum_over_packs<float>(
            bins_, [this]<class P>(Index k) BLANCH_KERNEL { return P::load(middle_.data() + k); });
        fullness_ = (std::min)(total / static_cast<float>(bins_), 1.3F);
    }

    Index bins_;
    Spectrum<F> per_mean_;
    float unrest_;
    float caution_;
    Bins last_signal_{bins_};
    // All in binary orders.
    Bins ratio_{bins_};  // 1 + power / noise
    Bins prior_{bins_};
    Bins short_{bins_};
    Bins middle_{bins_};
    Bins long_{bins_};
    Bins near_{bins_};
    Bins near_long_{bins_};
    Bins surge_{bins_};
    float fullness_ = 0;
    Spectrum<F> gain_ = Spectrum<F>::Zero(bins_);
    Spectrum<F> presence_ = gain_;
};

}  // namespace blanch::detail
