#pragma once

#include <algorithm>
#include <optional>

#include "blanch/enhance/detail/attenuation.hpp"
#include "blanch/enhance/detail/speech_absence.hpp"
#include "blanch/noise/detail/speech_snr.hpp"
#include "blanch/noise/periodogram_guard.hpp"

namespace blanch {

struct OmLsaConfig {
    /// Every gain is kept between this and 0 dB. Unless set, the gain is as published: -18 dB
    /// where speech is absent, and unbounded where it is present.
    std::optional<double> max_attenuation_db = std::nullopt;
    /// Where speech is absent, also flatten whatever stands out from the noise three bins away,
    /// such as a hum's harmonics.
    bool suppress_tones = false;

    [[nodiscard]] Problem problem() const {
        return detail::attenuation_problem(max_attenuation_db);
    }
};

/// The optimally modified log-spectral amplitude gain, with the conventions of the author's
/// program. I. Cohen, "Optimal speech enhancement under signal presence uncertainty using
/// log-spectral amplitude estimator", IEEE Signal Processing Letters 9(4), 2002.
template <Sample T>
class OmLsaGain {
public:
    explicit OmLsaGain(const Framing& framing, const OmLsaConfig& config = {})
        : config_(detail::validated(config)),
          absence_(framing),
          bins_(framing.bins()),
          decision_weight_(detail::decision_weight<T>(framing)),
          power_keep_(detail::factor_from_8_ms<T>(0.8, framing)) {
        reset();
    }

    /// The amplitude gain for a frame. `noise_psd` is on the periodogram's scale.
    const Spectrum<T>& update(const Spectrum<T>& periodogram,
                              const Spectrum<T>& noise_psd) noexcept {
        if (!guard_.admit(periodogram)) return gains_.setConstant(absent_gain_);
        if (!knows_noise_) assume_noise(noise_psd);
        estimate_prior_snr();
        assume_noise(noise_psd);
        if (config_.suppress_tones) find_tones();
        combine_hypotheses(absence_.update(prior_snr_.data()));
        return gains_;
    }

    /// Replaces the noise of the frame before the next. By default the first frame's own noise
    /// serves; Cohen's program takes that frame's periodogram.
    void assume_noise(const Spectrum<T>& noise_psd) noexcept {
        noise_.assign(noise_psd.data());
        knows_noise_ = true;
    }

    /// From 0 to 100, for the frames to come.
    void set_max_attenuation_db(double attenuation_db) noexcept {
        config_.max_attenuation_db = attenuation_db;
        absent_gain_ = detail::gain_of_attenuation<T>(attenuation_db);
    }

    /// What the last `update` returned.
    [[nodiscard]] const Spectrum<T>& gains() const noexcept { return gains_; }

    void reset() noexcept {
        absence_.reset();
        clean_snr_.fill(1);
        tone_ratio_.fill(1);
        knows_noise_ = knows_power_ = false;
    }

private:
    [[nodiscard]] T least_noise() const noexcept {
        return guard_.mean() * guard_.relative_floor + guard_.least_power;
    }

    // Returns a kernel's means to get the SNRs against `noise_`.
    [[nodiscard]] auto snr_loader() const noexcept {
        return [power = guard_.floored().data(), noise = noise_.data(), clean = clean_snr_.data(),
                least = least_noise(), weight = decision_weight_]<class P>(Index k) BLANCH_KERNEL {
            return detail::SpeechSnr<P>::decision_directed(
                P::load(power + k), larger(P::load(noise + k), least), P::load(clean + k), weight);
        };
    }

    void estimate_prior_snr() noexcept {
        const auto snr_at = snr_loader();
        T* prior = prior_snr_.data();
        detail::for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            snr_at.template operator()<P>(k).prior.store(prior + k);
        });
    }

    // The least noise nearby over the smoothed power: small on a tone.
    void find_tones() noexcept {
        const T keep = knows_power_ ? power_keep_ : T(0);
        knows_power_ = true;
        const T* noise = noise_.data();
        T* smoothed = smoothed_power_.data();
        for (Index k = 0; k < bins_; ++k) {
            smoothed[k] = keep * smoothed[k] + (1 - keep) * guard_.floored()[k];
            const Index reach = k < 3 || k + 3 >= bins_ ? 0 : 3;
            const T nearby = (std::min)({noise[k - reach], noise[k], noise[k + reach]});
            tone_ratio_.data()[k] =
                std::clamp((std::max)(nearby, least_noise()) / smoothed[k],
                           1 / detail::largest_ratio<T>, detail::largest_ratio<T>);
        }
    }

    // The geometric mean of the gains with and without speech, weighted by their probabilities.
    void combine_hypotheses(const T* absences) noexcept {
        const auto snr_at = snr_loader();
        const T* tone_ratio = tone_ratio_.data();
        T* clean_snr = clean_snr_.data();
        T* gains = gains_.data();
        const T absent_squared = absent_gain_ * absent_gain_;
        const T least = config_.max_attenuation_db ? absent_gain_ : T(0);
        const T most = config_.max_attenuation_db ? T(1) : detail::largest_ratio<T>;
        detail::for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            const auto snr = snr_at.template operator()<P>(k);
            const P clean = snr.clean();
            const P absence = P::load(absences + k);
            const P presence = select_less(absence, T(0.9), snr.presence(absence), T(0));
            const P with_speech = log2(clean / larger(snr.posterior, 1 / detail::largest_ratio<T>));
            const P without = log2(P::load(tone_ratio + k) * absent_squared);
            const P gain = exp2(T(0.5) * detail::blend(presence, with_speech, without));
            smaller(larger(gain, least), most).store(gains + k);
            clean.store(clean_snr + k);
        });
    }

    OmLsaConfig config_;
    detail::SpeechAbsence<T> absence_;
    Index bins_;
    T decision_weight_;
    T power_keep_;
    T absent_gain_ = detail::gain_of_attenuation<T>(config_.max_attenuation_db.value_or(18));

    bool knows_noise_ = false;
    bool knows_power_ = false;
    PeriodogramGuard<T> guard_{bins_};
    detail::BinArray<T> noise_{bins_};
    detail::BinArray<T> clean_snr_{bins_};
    detail::BinArray<T> prior_snr_{bins_};
    detail::BinArray<T> smoothed_power_{bins_};
    detail::BinArray<T> tone_ratio_{bins_};
    Spectrum<T> gains_ = Spectrum<T>::Zero(bins_);
};

}  // namespace blanch
