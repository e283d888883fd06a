#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "blanch/noise/detail/speech_snr.hpp"

namespace blanch::detail {

/// OM-LSA's prior probability that a bin holds no speech, judged from the prior SNR close by,
/// further around and in the whole frame. I. Cohen, B. Berdugo, "Speech enhancement for
/// non-stationary noise environments", Signal Processing 81, 2001.
template <Sample T>
class SpeechAbsence {
public:
    explicit SpeechAbsence(const Framing& framing)
        : framing_(validated(framing)), keep_(factor_from_8_ms<T>(0.7, framing)) {
        for (Index i = 0; i <= reach; ++i) {
            const double angle = std::numbers::pi * static_cast<double>(i) / (reach + 1);
            taps_[to_size(i)] = static_cast<T>((1 + std::cos(angle)) / (2 * reach + 2));
        }
    }

    /// Takes and gives one value for each bin.
    const T* update(const T* prior_snr) noexcept {
        T* snr = snr_.data();
        T* local = local_.data();
        const T keep = keep_;
        for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            blend<P>(keep, P::load(snr + k), P::load(prior_snr + k)).store(snr + k);
        });
        for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            likelihood(load_smoothed<P>(snr + k)).store(local + k);
        });
        discard_sparse_peaks();
        combine(frame_likelihood());
        return absence_.data();
    }

    void reset() noexcept {
        snr_.fill(0);
        last_frame_snr_ = 0;
        peak_snr_ = 1;
    }

private:
    static constexpr Index reach = 15;  // Of the wider smoothing, in bins
    static constexpr T least_likelihood = T(0.005);

    // Rises from its least to one as the SNR goes from -10 to -5 dB.
    template <class P>
    BLANCH_INLINE static P likelihood(const P& snr) noexcept {
        const P rise = multiply_add(log2(snr), T(2 * std::numbers::ln2 / std::numbers::ln10), T(2));
        return multiply_add(smaller(larger(rise, T(0)), T(1)), 1 - least_likelihood,
                            least_likelihood);
    }

    static T mean(const T* values, Index first, Index last) noexcept {
        const Index count = last - first + 1;
        const auto load = [=]<class P>(Index k)
                              BLANCH_KERNEL { return P::load(values + first + k); };
        return sum_over_packs<T>(count, load) / static_cast<T>(count);
    }

    // A few likely bins in the band of speech are noise.
    void discard_sparse_peaks() noexcept {
        const Index low = framing_.nearest_bin(500);
        const Index high = framing_.nearest_bin(3500);
        if (mean(local_.data(), 2, std::clamp<Index>(low + high - 2, 2, bins_ - 1)) < T(0.25)) {
            std::fill(local_.data() + low, local_.data() + high + 1, least_likelihood);
        }
    }

    // One while the frame's SNR rises; it falls with the SNR's distance below the last peak.
    T frame_likelihood() noexcept {
        const T snr = mean(snr_.data(), framing_.nearest_bin(50), framing_.nearest_bin(10'000));
        const bool rises = snr >= last_frame_snr_;
        last_frame_snr_ = snr;
        if (snr <= T(0.1)) return least_likelihood;
        if (!rises) return likelihood(Pack<T, 1>(snr / peak_snr_)).value;
        peak_snr_ = std::clamp(snr, T(1), T(10));
        return 1;
    }

    void combine(T in_frame) noexcept {
        const T* snr = snr_.data();
        const T* local = local_.data();
        const T* taps = taps_.data();
        T* absence = absence_.data();
        for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            P wide = P::load(snr + k) * taps[0];
            for (Index i = 1; i <= reach; ++i) {
                wide = multiply_add(P::load(snr + k - i) + P::load(snr + k + i), taps[i], wide);
            }
            (T(1) - P::load(local + k) * likelihood(wide) * in_frame).store(absence + k);
        });
    }

    Framing framing_;
    T keep_;
    Index bins_ = framing_.bins();
    std::array<T, reach + 1> taps_{};
    T last_frame_snr_ = 0;
    T peak_snr_ = 1;
    BinArray<T> snr_{bins_};  // The prior SNR, smoothed over time
    BinArray<T> local_{bins_};
    BinArray<T> absence_{bins_};
};

}  // namespace blanch::detail
