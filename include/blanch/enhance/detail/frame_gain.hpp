#pragma once

#include <algorithm>
#include <optional>

#include "blanch/enhance/enhancer_config.hpp"
#include "blanch/enhance/om_lsa_gain.hpp"
#include "blanch/enhance/wiener_gain.hpp"
#include "blanch/noise/noise_estimator.hpp"

namespace blanch::detail {

/// The gain that an `EnhancerConfig` asks for, within its limit.
template <Sample T>
class FrameGain {
public:
    FrameGain(const Framing& framing, const EnhancerConfig& config)
        : wiener_(framing, {.max_attenuation_db = deepest_attenuation_db}),
          least_gain_(gain_of_attenuation<T>(
              config.max_attenuation_db.value_or(WienerConfig().max_attenuation_db))),
          gains_(Spectrum<T>::Zero(framing.bins())) {
        if (config.gain == GainRule::om_lsa) {
            om_lsa_.emplace(framing, OmLsaConfig{.max_attenuation_db = config.max_attenuation_db});
        }
    }

    void update(const Spectrum<T>& periodogram, const NoiseEstimate<T>& noise) noexcept {
        if (om_lsa_) {
            om_lsa_->update(periodogram, noise.steady);
        } else if (noise.gain != nullptr && noise.signal == Signal::speech) {
            mix_with_input(*noise.gain);
        } else {
            limit(noise.gain != nullptr ? *noise.gain
                                        : wiener_.update(periodogram, noise.steady, noise.quick));
        }
    }

    [[nodiscard]] const Spectrum<T>& gains() const noexcept {
        return om_lsa_ ? om_lsa_->gains() : gains_;
    }

    void set_max_attenuation_db(double attenuation_db) noexcept {
        if (!is_finite(attenuation_db)) return;
        attenuation_db = std::clamp(attenuation_db, 0.0, deepest_attenuation_db);
        least_gain_ = gain_of_attenuation<T>(attenuation_db);
        if (om_lsa_) om_lsa_->set_max_attenuation_db(attenuation_db);
    }

    void reset() noexcept {
        wiener_.reset();
        if (om_lsa_) om_lsa_->reset();
    }

private:
    void limit(const Spectrum<T>& wanted) noexcept {
        const T* in = wanted.data();
        T* out = gains_.data();
        const T least = least_gain_;
        for_each_pack<T>(gains_.size(), [=]<class P>(Index k) BLANCH_KERNEL {
            smaller(larger(P::load(in + k), least), T(1)).store(out + k);
        });
    }

    // A share of the input keeps a voice's weak parts whole, where a hard limit leaves them in
    // patches. The power of 5/4 takes back what that adds to the doubtful bins.
    void mix_with_input(const Spectrum<T>& wanted) noexcept {
        const T* in = wanted.data();
        T* out = gains_.data();
        const T least = least_gain_;
        for_each_pack<T>(gains_.size(), [=]<class P>(Index k) BLANCH_KERNEL {
            const P gain = smaller(larger(P::load(in + k), T(0)), T(1));
            (least + (1 - least) * gain * sqrt(sqrt(gain))).store(out + k);
        });
    }

    WienerGain<T> wiener_;
    std::optional<OmLsaGain<T>> om_lsa_;
    T least_gain_;
    Spectrum<T> gains_;
};

}  // namespace blanch::detail
