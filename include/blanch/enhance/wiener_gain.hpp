#pragma once

#include "blanch/enhance/detail/attenuation.hpp"
#include "blanch/noise/periodogram_guard.hpp"
#include "blanch/simd/bin_array.hpp"
#include "blanch/spectral/framing.hpp"

namespace blanch {

struct WienerConfig {
    /// No bin is attenuated by more than this. Deeper removes more noise but sounds less natural.
    double max_attenuation_db = 25;

    [[nodiscard]] Problem problem() const {
        return detail::attenuation_problem(max_attenuation_db);
    }
};

/// A Wiener gain in two steps. The first is decision-directed, and so lags a frame behind the
/// speech; the second applies it to the present frame for a better estimate of the speech power,
/// as in two-step noise reduction (Plapous, Marro and Scalart, 2006). Between them each bin borrows
/// from its neighbours, which keeps weak harmonics and removes lone peaks of noise.
///
/// The weights were fitted for segmental SNR and PESQ on `Framing::for_rate`.
template <Sample T>
class WienerGain {
public:
    explicit WienerGain(const Framing& framing, const WienerConfig& config = {})
        : bins_(detail::validated(framing).bins()),
          least_gain_(
              detail::gain_of_attenuation<T>(detail::validated(config).max_attenuation_db)) {}

    /// The amplitude gain for a frame. Both PSDs are on the periodogram's scale; pass `noise_psd`
    /// twice if the estimator has no quick one.
    const Spectrum<T>& update(const Spectrum<T>& periodogram, const Spectrum<T>& noise_psd,
                              const Spectrum<T>& quick_psd) noexcept {
        first_step(periodogram.data(), noise_psd.data(), quick_psd.data());
        second_step(periodogram.data());
        return gains_;
    }

    /// What the last `update` returned.
    [[nodiscard]] const Spectrum<T>& gains() const noexcept { return gains_; }

    void reset() noexcept { last_speech_.fill(0); }

private:
    static constexpr T quick_share = T(0.1);  // Of the noise
    static constexpr T last_speech_weight = T(0.45);
    static constexpr T excess_weight = T(0.03);      // Of the power above the quick PSD
    static constexpr T own_weight = T(0.6);          // Of a bin's first gain
    static constexpr T neighbours_weight = T(0.25);  // Of the mean first gain around it
    static constexpr Index reach = 8;                // Of that mean, in bins
    static constexpr T hidden_power = T(0.6);        // Noise may have cancelled this much speech

    void first_step(const T* power, const T* steady, const T* quick) noexcept {
        const T* last_speech = last_speech_.data();
        T* noises = noise_.data();
        T* first_gains = first_gains_.data();
        detail::for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            const P present = P::load(quick + k);
            const P noise = larger(detail::blend<P>(quick_share, present, P::load(steady + k)),
                                   PeriodogramGuard<T>::least_power);
            const P excess = larger(P::load(power + k) - present, T(0));
            const P speech = last_speech_weight * P::load(last_speech + k) + excess_weight * excess;
            noise.store(noises + k);
            (speech / (speech + noise)).store(first_gains + k);
        });
    }

    void second_step(const T* powers) noexcept {
        const T* noises = noise_.data();
        const T* first_gains = first_gains_.data();
        T* last_speech = last_speech_.data();
        T* gains = gains_.data();
        const T least_gain = least_gain_;
        detail::for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            const P own = P::load(first_gains + k);
            P around = own;
            BLANCH_UNROLL
            for (Index i = 1; i <= reach; ++i) {
                around = around + (P::load(first_gains + k - i) + P::load(first_gains + k + i));
            }
            const P share = own_weight * own + neighbours_weight / (2 * reach + 1) * around;
            const P power = P::load(powers + k);
            const P noise = P::load(noises + k);
            const P speech = share * (power + hidden_power * noise);
            const P gain = speech / (speech + noise);
            (gain * gain * power).store(last_speech + k);
            larger(gain, least_gain).store(gains + k);
        });
    }

    Index bins_;
    T least_gain_;
    detail::BinArray<T> noise_{bins_};
    detail::BinArray<T> first_gains_{bins_};
    detail::BinArray<T> last_speech_{bins_};
    Spectrum<T> gains_ = Spectrum<T>::Zero(bins_);
};

}  // namespace blanch
