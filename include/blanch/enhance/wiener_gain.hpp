#pragma once

#include <optional>

#include "blanch/detail/attenuation.hpp"
#include "blanch/detail/speech_snr.hpp"
#include "blanch/noise/periodogram_guard.hpp"

namespace blanch {

struct WienerConfig {
    /// No bin is attenuated by more than this.
    double max_attenuation_db = 25;

    [[nodiscard]] Problem problem() const {
        return detail::attenuation_problem(max_attenuation_db);
    }
};

/// A Wiener gain on the decision-directed SNR.
template <Sample T>
class WienerGain {
public:
    explicit WienerGain(const Framing& framing, const WienerConfig& config = {})
        : bins_(detail::validated(framing).bins()),
          least_gain_(detail::gain_of_attenuation<T>(detail::validated(config).max_attenuation_db)),
          weight_(detail::decision_weight<T>(framing)) {}

    /// The amplitude gain for a frame. The PSDs are on the periodogram's scale.
    const Spectrum<T>& update(const Spectrum<T>& periodogram, const Spectrum<T>& noise_psd,
                              const Spectrum<T>& /*quick_psd*/) noexcept {
        const T* power = periodogram.data();
        const T* noise = noise_psd.data();
        T* clean = clean_snr_.data();
        T* gains = gains_.data();
        const T least = least_gain_;
        const T weight = weight_;
        detail::for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            const auto snr = detail::SpeechSnr<P>::decision_directed(
                P::load(power + k), larger(P::load(noise + k), PeriodogramGuard<T>::least_power),
                P::load(clean + k), weight);
            snr.clean().store(clean + k);
            larger(snr.wiener, least).store(gains + k);
        });
        return gains_;
    }

    /// What the last `update` returned.
    [[nodiscard]] const Spectrum<T>& gains() const noexcept { return gains_; }

    void reset() noexcept { clean_snr_.fill(0); }

private:
    Index bins_;
    T least_gain_;
    T weight_;
    detail::BinArray<T> clean_snr_{bins_};
    Spectrum<T> gains_ = Spectrum<T>::Zero(bins_);
};

}  // namespace blanch
