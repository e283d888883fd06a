#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "blanch/models/noise_print.hpp"
#include "blanch/simd/bin_array.hpp"
#include "blanch/simd/dispatch.hpp"
#include "blanch/simd/pack_math.hpp"
#include "blanch/simd/sums.hpp"

namespace blanch::detail {

inline constexpr std::size_t bin_measures = 27;
inline constexpr std::size_t frame_measures = 13;

/// What tells a signal from a known noise: each bin's surroundings in time and frequency, against
/// the fitted noise and against the sample's mean. The first is right when the noise has changed,
/// and the second when a dense signal has passed for noise. Valleys and floors, which a signal
/// leaves where they were, show which it is.
///
/// All powers are ratios in binary orders, so neither the level nor the sample rate matters. The
/// built-in gain was fitted to these very numbers: after any change, run
/// tools/regenerate_print_gain.
template <Lazy F = float>
class PrintMeasures {
public:
    PrintMeasures(const NoisePrint& print, const Spectrum<F>& mean_psd)
        : bins_(mean_psd.size()),
          per_mean_(1 / mean_psd),
          unrest_(static_cast<float>(print.unrest)),
          doubt_(1 / std::sqrt(static_cast<float>(print.steadiness.size()))) {
        measure_sample(mean_psd.data());
        reset();
    }

    /// `level` is that of the noise of late, against the mean PSD.
    void update(const float* power, const float* noise, float level) noexcept {
        measure_bins(power, noise);
        measure_neighbourhoods();
        measure_frame(std::log2(level));
    }

    /// For a pack of bins, which may reach past the last.
    template <class P>
    [[nodiscard]] BLANCH_INLINE std::array<P, bin_measures> of_bins(Index k) const noexcept {
        const auto at = [k](const Bins& values, Index shift = 0)
                            BLANCH_KERNEL { return P::load(values.data() + k + shift); };
        return {
            at(ratio_),
            larger(at(ratio_, -1), at(ratio_, 1)),
            smaller(at(ratio_, -1), at(ratio_, 1)),
            0.5F * (at(ratio_, -2) + at(ratio_, 2)),
            at(last_ratio_),
            larger(at(last_ratio_, -1), at(last_ratio_, 1)),
            larger(larger(at(prior_, -2), at(prior_, 2)), larger(at(prior_, -3), at(prior_, 3))),
            0.5F * (at(middle_, -1) + at(middle_, 1)),
            at(peak_),
            at(prior_),
            0.5F * (at(prior_, -1) + at(prior_, 1)),
            at(middle_),
            at(long_),
            at(near_),
            0.5F * (at(near_, -near_bins) + at(near_, near_bins)),
            at(near_long_),
            at(surge_),
            at(usual_surge_),
            at(short_),
            at(near_short_),
            0.5F * (at(near_short_, -near_bins) + at(near_short_, near_bins)),
            smaller(at(valley_), smaller(at(valley_, -near_bins), at(valley_, near_bins))),
            at(floor_),
            at(near_floor_),
            at(octave_),
            at(colour_),
            at(tonality_)};
    }

    /// One for each bin that is worth a closer look, and otherwise zero. Above 8 kHz, where most
    /// are empty, those are the bins that stand out in a way in which noise seldom does.
    template <class P>
    [[nodiscard]] BLANCH_INLINE P may_hold_signal(Index k) const noexcept {
        if (k < most_bands * band_bins) return 1.0F;
        const auto over = [k](const Bins& values, float bound)
                              BLANCH_KERNEL { return P::load(values.data() + k) - bound; };
        const P excess = larger(larger(over(ratio_, 3.0F), over(near_, 1.5F)),
                                larger(over(middle_, 1.3F), over(near_long_, 0.97F)));
        return select_less(0.0F, excess, P(1), P(0));
    }

    [[nodiscard]] const std::array<float, frame_measures>& of_frame() const noexcept {
        return frame_;
    }

    void reset() noexcept {
        for (Bins* values : {&last_signal_, &peak_, &usual_surge_, &floor_, &near_floor_})
            values->fill(0);
        for (Bins* values : {&ratio_, &middle_, &long_, &near_long_}) values->fill(usual_ratio);
        short_.fill(usual_over_mean);
        history_ = {};
    }

private:
    using Bins = BinArray<float>;

    // In noise alone.
    static constexpr float usual_ratio = 0.86F;
    static constexpr float usual_over_mean = -0.6F;

    static constexpr Index near_bins = 9;
    static constexpr Index band_bins = 16;
    /// Up to 8 kHz, so that a frame's measures are the same at all higher rates.
    static constexpr Index most_bands = 16;

    struct History {
        float youth = 1;
        float quietest = 0;  ///< The quietest band's level over the sample's
        float strayed = 0;   ///< How far from the sample's it has been
        float log_level = 0;
    };

    template <class P>
    BLANCH_INLINE static P follow(Bins& average, Index k, float keep, const P& value) noexcept {
        const P result = blend(P(keep), P::load(average.data() + k), value);
        result.store(average.data() + k);
        return result;
    }

    /// A minimum that rises by `rise` in each frame.
    template <class P>
    BLANCH_INLINE static void sink(Bins& least, Index k, float rise, const P& value) noexcept {
        smaller(P::load(least.data() + k) + rise, value).store(least.data() + k);
    }

    static float mean_of(const float* first, Index count) noexcept {
        return detail::mean_of<float>({first, to_size(count)});
    }

    void repeat_edges(Bins& values) const noexcept {
        std::fill_n(values.data() - near_bins, near_bins, values.data()[0]);
        std::fill_n(values.data() + bins_, near_bins, values.data()[bins_ - 1]);
    }

    void measure_sample(const float* mean_psd) noexcept {
        const Index low_bins = (std::min)(bins_, most_bands * band_bins);
        const float mean_power = mean_of(mean_psd, low_bins);
        float* colour = colour_.data();
        for (Index k = 0; k < bins_; ++k) {
            octave_.data()[k] = std::log2(static_cast<float>((std::min)(k, low_bins) + 2));
            colour[k] = std::log2(std::clamp(mean_psd[k] / mean_power, 1e-4F, 1e2F));
        }
        repeat_edges(colour_);
        for (Index k = 0; k < bins_; ++k) {
            tonality_.data()[k] = colour[k] - mean_of(colour + k - near_bins / 2, near_bins);
        }
    }

    // The prior is the decision-directed one (Y. Ephraim, D. Malah, IEEE TASSP 32(6), 1984).
    void measure_bins(const float* powers, const float* noises) noexcept {
        vectorised<float>([=, this]<class P>() BLANCH_KERNEL {
            for (Index k = 0; k < bins_; k += P::lanes) {
                const P power = P::load_up_to(powers + k, bins_ - k);
                const P noise = P::load_up_to(noises + k, bins_ - k);
                const P per_mean = P::load_up_to(per_mean_.data() + k, bins_ - k);
                const P per_noise = 1.0F / larger(noise, 1e-37F);
                const P ratio = smaller(power * per_noise, 3e4F);
                const P last = smaller(P::load(last_signal_.data() + k) * per_noise, 3e4F);
                const P prior = 0.9F * last + 0.1F * larger(ratio - 1.0F, 0.0F);
                const P wiener = prior / (prior + 1.0F);
                (wiener * wiener * power).store(last_signal_.data() + k);
                log2<2>(prior + 0.05F).store(prior_.data() + k);

                const P log_ratio = log2<2>(ratio + 1.0F);
                P::load(ratio_.data() + k).store(last_ratio_.data() + k);
                log_ratio.store(ratio_.data() + k);
                larger(0.97F * P::load(peak_.data() + k), follow(middle_, k, 0.88F, log_ratio))
                    .store(peak_.data() + k);
                follow(long_, k, 0.98F, log_ratio);

                const P surge = log2<2>(smaller(noise * per_mean, 64.0F) + 0.03F);
                surge.store(surge_.data() + k);
                follow(usual_surge_, k, 0.95F, surge);
                follow(short_, k, 0.75F, log2<2>(smaller(power * per_mean, 1e3F) + 0.05F));
            }
        });
        for (Bins* values : {&ratio_, &last_ratio_, &middle_, &prior_, &short_})
            repeat_edges(*values);
    }

    void measure_neighbourhoods() noexcept {
        vectorised<float>([this]<class P>() BLANCH_KERNEL {
            for (Index k = 0; k < bins_; k += P::lanes) {
                P ratios = 0.0F;
                P shorts = 0.0F;
                P valley = P::load(short_.data() + k);
                BLANCH_UNROLL
                for (Index shift = -near_bins / 2; shift <= near_bins / 2; ++shift) {
                    const P value = P::load(short_.data() + k + shift);
                    ratios = ratios + P::load(ratio_.data() + k + shift);
                    shorts = shorts + value;
                    valley = smaller(valley, value);
                }
                const P near_ratio = ratios * (1.0F / near_bins);
                const P near_short = shorts * (1.0F / near_bins);
                near_ratio.store(near_.data() + k);
                near_short.store(near_short_.data() + k);
                valley.store(valley_.data() + k);
                follow(near_long_, k, 0.95F, near_ratio);
                sink(floor_, k, 0.04F, load_smoothed<P>(short_.data() + k));
                sink(near_floor_, k, 0.01F, near_short);
            }
        });
        for (Bins* values : {&near_, &near_short_, &valley_}) repeat_edges(*values);
    }

    void measure_frame(float log_level) noexcept {
        const Index width = (std::min)(bins_, band_bins);
        const Index bands = (std::min)(bins_ / width, most_bands);
        std::array<float, most_bands> levels{};
        for (Index band = 0; band < bands; ++band) {
            levels[to_size(band)] = mean_of(short_.data() + band * width, width) - usual_over_mean;
        }
        std::partial_sort(levels.begin(), levels.begin() + bands, levels.begin() + bands);
        const float quietest = levels[to_size(bands / 8)];
        history_.youth *= 0.97F;
        const float rate = 0.005F + 0.1F * history_.youth;
        history_.quietest += 3 * rate * (quietest - history_.quietest);
        history_.strayed += rate * ((std::min)(std::abs(quietest), 2.0F) - history_.strayed);
        history_.log_level += rate * (log_level - history_.log_level);
        frame_ = {unrest_,
                  doubt_,
                  log_level,
                  levels[0],
                  quietest,
                  levels[to_size(bands / 2)],
                  mean_of(ratio_.data(), bands * width),
                  mean_of(middle_.data(), bands * width),
                  mean_of(near_floor_.data(), bands * width),
                  history_.youth,
                  history_.quietest,
                  history_.strayed,
                  history_.log_level};
    }

    Index bins_;
    Index room_ = padded<float>(bins_);
    Spectrum<F> per_mean_;
    float unrest_;
    float doubt_;  // A short sample gives few atoms, and an uncertain mean.
    Bins last_signal_{room_};

    // Against the fitted noise.
    Bins ratio_{room_};  // 1 + power / noise
    Bins last_ratio_{room_};
    Bins prior_{room_};
    Bins middle_{room_};
    Bins peak_{room_};  // Of `middle_`, for notes that come back
    Bins long_{room_};
    Bins near_{room_};
    Bins near_long_{room_};

    // Against the sample's mean.
    Bins surge_{room_};  // The fitted noise
    Bins usual_surge_{room_};
    Bins short_{room_};  // The power, over about four frames
    Bins near_short_{room_};
    Bins valley_{room_};
    Bins floor_{room_};
    Bins near_floor_{room_};

    // Of the sample alone.
    Bins octave_{room_};
    Bins colour_{room_};    // Against its mean over the bins
    Bins tonality_{room_};  // Against its neighbours

    History history_;
    std::array<float, frame_measures> frame_{};
};

}  // namespace blanch::detail
