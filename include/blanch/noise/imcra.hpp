#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "blanch/noise/detail/minimum_ring.hpp"
#include "blanch/noise/detail/speech_snr.hpp"
#include "blanch/noise/noise_estimator.hpp"
#include "blanch/noise/periodogram_guard.hpp"
#include "blanch/simd/bin_array.hpp"

namespace blanch {
namespace detail {

/// IMCRA's search for each bin's minimum over the last eight sub-windows.
template <Sample T>
class MinimumSearch {
public:
    explicit MinimumSearch(Index bins)
        : bins_(bins), overall_(bins), current_(bins), ring_(bins, 8) {}

    /// Forgets the past.
    void restart(const BinArray<T>& power) noexcept {
        overall_.assign(power.data());
        current_.assign(power.data());
    }

    void observe(const BinArray<T>& power) noexcept {
        const T* in = power.data();
        T* overall = overall_.data();
        T* current = current_.data();
        for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            smaller(P::load(overall + k), P::load(in + k)).store(overall + k);
            smaller(P::load(current + k), P::load(in + k)).store(current + k);
        });
    }

    /// `power` is the newest frame's; the first sub-window lets it stand for all eight.
    void end_sub_window(const BinArray<T>& power, bool is_first) noexcept {
        if (is_first) return ring_.fill(power.data());
        ring_.push(current_.data(), overall_.data());
        current_.assign(power.data());
    }

    [[nodiscard]] const T* minimum() const noexcept { return overall_.data(); }

private:
    Index bins_;
    BinArray<T> overall_;
    BinArray<T> current_;
    MinimumRing<T> ring_;
};

}  // namespace detail

/// Improved minima controlled recursive averaging, with the conventions of the author's program
/// at its "medium" non-stationarity. I. Cohen, "Noise spectrum estimation in adverse environments:
/// improved minima controlled recursive averaging", IEEE Trans. SAP 11(5), 2003.
template <Sample T>
class Imcra {
public:
    using Scalar = T;

    explicit Imcra(const Framing& framing)
        : framing_(detail::validated(framing)),
          sub_window_((std::max<std::int64_t>)(2, std::llround(0.12 / framing.hop_s()))),
          power_keep_(detail::factor_from_8_ms<T>(0.9, framing)),
          noise_keep_(detail::factor_from_8_ms<T>(0.85, framing)),
          decision_weight_(detail::decision_weight<T>(framing)) {}

    void update(const Spectrum<T>& periodogram) noexcept {
        if (!guard_.admit(periodogram)) return;
        power_.assign(guard_.floored().data());
        if (frames_ == 0) start();
        ++frames_;

        smooth_power(frames_ == 1 ? T(0) : power_keep_);
        if (frames_ < sub_window_) {
            speechless_.assign(smoothed_.data());
            rough_search_.restart(smoothed_);
            fine_search_.restart(speechless_);
        } else {
            rough_search_.observe(smoothed_);
            mark_noise_like_bins();
            smooth_noise_like_power();
            fine_search_.observe(speechless_);
        }
        average_noise();
        if (frames_ % sub_window_ == 0) {
            rough_search_.end_sub_window(smoothed_, frames_ == sub_window_);
            fine_search_.end_sub_window(speechless_, frames_ == sub_window_);
        }
    }

    void reset() noexcept {
        frames_ = 0;
        noise_psd_.setZero();
    }

    [[nodiscard]] const Spectrum<T>& noise_psd() const noexcept { return noise_psd_; }
    [[nodiscard]] const Framing& framing() const noexcept { return framing_; }

private:
    static constexpr T minimum_bias = T(1.66);
    static constexpr T average_bias = T(1.4685);
    // How far above the unbiased minimum a bin's smoothed power may be without speech.
    static constexpr T smoothed_limit = T(1.67);

    void start() noexcept {
        std::copy_n(power_.data(), bins_, noise_psd_.data());
        average_.assign(power_.data());
        clean_snr_.fill(1);
    }

    void smooth_power(T keep) noexcept {
        const T* power = power_.data();
        T* smoothed = smoothed_.data();
        detail::for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            detail::blend<P>(keep, P::load(smoothed + k), detail::load_smoothed<P>(power + k))
                .store(smoothed + k);
        });
    }

    // The first iteration: a rough decision on where speech is absent.
    void mark_noise_like_bins() noexcept {
        const T* power = power_.data();
        const T* smoothed = smoothed_.data();
        const T* minimum = rough_search_.minimum();
        T* marks = marks_.data();
        T* marked_power = marked_power_.data();
        detail::for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            const P floor = P::load(minimum + k) * minimum_bias;
            const P is_low = select_less(P::load(power + k), floor * T(4.6), T(1), T(0));
            const P mark = select_less(P::load(smoothed + k), floor * smoothed_limit, is_low, T(0));
            mark.store(marks + k);
            (mark * P::load(power + k)).store(marked_power + k);
        });
    }

    // The second iteration smooths again, leaving out the bins that hold speech.
    void smooth_noise_like_power() noexcept {
        const T* marks = marks_.data();
        const T* marked_power = marked_power_.data();
        T* speechless = speechless_.data();
        const T keep = power_keep_;
        detail::for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            const P weight = detail::load_smoothed<P>(marks + k);
            const P mean = detail::load_smoothed<P>(marked_power + k) / larger(weight, T(0.25));
            const P old = P::load(speechless + k);
            select_less(T(0), weight, detail::blend<P>(keep, old, mean), old).store(speechless + k);
        });
    }

    // Averages the periodogram, the more slowly the likelier speech is.
    void average_noise() noexcept {
        const T* powers = power_.data();
        const T* smoothed = smoothed_.data();
        const T* minimum = fine_search_.minimum();
        T* average = average_.data();
        T* noise = noise_psd_.data();
        T* clean_snr = clean_snr_.data();
        const T keep = noise_keep_;
        const T weight = decision_weight_;
        detail::for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            using Snr = detail::SpeechSnr<P>;
            const P power = P::load(powers + k);
            const P last_clean = P::load(clean_snr + k);
            const P floor = P::load(minimum + k) * minimum_bias;
            const P excess = larger(smaller(power, floor * T(3)) / floor, T(1));
            const P absence = select_less(P::load(smoothed + k), floor * smoothed_limit,
                                          larger(T(1.5) - T(0.5) * excess, T(0)), T(0));
            const P presence = Snr::decision_directed(power, P::load(noise + k), last_clean, weight)
                                   .presence(absence);
            // The approximate division of -ffast-math can take a probability past one.
            const P step = (T(1) - keep) * larger(T(1) - presence, T(0));
            const P mean = multiply_add(step, power, (T(1) - step) * P::load(average + k));
            const P unbiased = mean * average_bias;
            mean.store(average + k);
            unbiased.store(noise + k);
            Snr::decision_directed(power, unbiased, last_clean, weight)
                .clean()
                .store(clean_snr + k);
        });
    }

    Framing framing_;
    std::int64_t sub_window_;  // in frames
    T power_keep_;
    T noise_keep_;
    T decision_weight_;
    Index bins_ = framing_.bins();
    std::int64_t frames_ = 0;

    PeriodogramGuard<T> guard_{bins_};
    detail::BinArray<T> power_{bins_};
    detail::BinArray<T> smoothed_{bins_};
    detail::MinimumSearch<T> rough_search_{bins_};
    detail::BinArray<T> marks_{bins_};
    detail::BinArray<T> marked_power_{bins_};
    detail::BinArray<T> speechless_{bins_};
    detail::MinimumSearch<T> fine_search_{bins_};
    detail::BinArray<T> average_{bins_};
    detail::BinArray<T> clean_snr_{bins_};
    Spectrum<T> noise_psd_ = Spectrum<T>::Zero(bins_);
};

}  // namespace blanch
