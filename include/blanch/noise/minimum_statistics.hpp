#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "blanch/noise/detail/minimum_ring.hpp"
#include "blanch/noise/noise_estimator.hpp"
#include "blanch/noise/periodogram_guard.hpp"
#include "blanch/simd/bin_array.hpp"

namespace blanch {
namespace detail {

/// How far the minimum of a smoothed periodogram over some frames lies below its mean. R. Martin,
/// "Bias compensation methods for minimum statistics noise power spectral density estimation",
/// Signal Processing 86, 2006.
template <Sample T>
class MinimumBias {
public:
    explicit MinimumBias(int frames) noexcept
        : twice_m_(static_cast<T>(2 * table_m(frames))),
          slope_(static_cast<T>(frames - 1) * (2 - twice_m_)) {}

    /// `q` is the reciprocal of the equivalent degrees of freedom, at most 1/2.
    template <class P>
    BLANCH_INLINE P operator()(const P& q) const noexcept {
        return T(1) + slope_ * q / (T(1) - twice_m_ * q);
    }

private:
    // Martin's M(d), linear in 1/sqrt(d) between the entries.
    static double table_m(int frames) noexcept {
        constexpr std::array<double, 18> d = {1,  2,  5,   8,   10,  15,  20,  30,  40,
                                              60, 80, 120, 140, 160, 180, 220, 260, 300};
        constexpr std::array<double, 18> m = {0,     0.26,  0.48, 0.58,  0.61,  0.668,
                                              0.705, 0.762, 0.8,  0.841, 0.865, 0.89,
                                              0.9,   0.91,  0.92, 0.93,  0.935, 0.94};
        for (std::size_t i = 1; i < d.size(); ++i) {
            if (frames > d[i]) continue;
            const double share =
                (std::sqrt(d[i - 1] / frames) - 1) / (std::sqrt(d[i - 1] / d[i]) - 1);
            return m[i - 1] + share * (m[i] - m[i - 1]);
        }
        return m.back();
    }

    T twice_m_;
    T slope_;
};

}  // namespace detail

/// Tracks the minimum of an optimally smoothed periodogram over 1.5 s and corrects its bias, with
/// the conventions of VOICEBOX. R. Martin, "Noise power spectral density estimation based on
/// optimal smoothing and minimum statistics", IEEE Trans. SAP 9(5), 2001.
template <Sample T>
class MinimumStatistics {
public:
    using Scalar = T;

    explicit MinimumStatistics(const Framing& framing) : framing_(detail::validated(framing)) {}

    void update(const Spectrum<T>& periodogram) noexcept {
        if (!guard_.admit(periodogram)) return;
        if (frames_ == 0) start();
        const auto place = frames_ % sub_window_;
        ++frames_;

        const T mean_q = smooth_power();
        search_minimum(mean_q, place);
        if (place == 0) end_sub_window(mean_q);
        if (place > 1) publish();
    }

    void reset() noexcept {
        frames_ = 0;
        noise_psd_.setZero();
    }

    [[nodiscard]] const Spectrum<T>& noise_psd() const noexcept { return noise_psd_; }
    [[nodiscard]] const Framing& framing() const noexcept { return framing_; }

private:
    static constexpr double search_s = 1.536;
    static constexpr T nothing_found = (std::numeric_limits<T>::max)();

    // How many parts of `frames` frames the search spans.
    [[nodiscard]] int parts_of(int frames) const noexcept {
        return static_cast<int>(std::lround(search_s / (frames * framing_.hop_s())));
    }

    [[nodiscard]] double total(const T* values) const noexcept {
        return detail::sum_over_packs<T>(
            bins_, [=]<class P>(Index k) BLANCH_KERNEL { return P::load(values + k); });
    }

    void start() noexcept {
        const T* power = guard_.floored().data();
        std::copy_n(power, bins_, noise_psd_.data());
        smoothed_.assign(power);
        mean_.assign(power);
        minimum_.assign(power);
        deviation_.fill(0);
        is_local_minimum_.fill(0);
        candidate_.fill(nothing_found);
        ring_.fill(nothing_found);
        agreement_ = 1;
    }

    // Smooths each bin the less, the further it is from the noise, and measures what variance is
    // left as `q_`. Returns the mean of that.
    T smooth_power() noexcept {
        const double level = total(smoothed_.data());
        const double lag =
            level / (static_cast<double>(guard_.mean()) * static_cast<double>(bins_));
        agreement_ =
            agreement_keep_ * agreement_ +
            (1 - agreement_keep_) * (std::max)(agreement_keep_, 1 / (1 + (lag - 1) * (lag - 1)));
        const double snr = level / total(noise_psd_.data());
        const auto least_keep =
            static_cast<T>((std::min)(least_keep_, std::pow(snr, -framing_.hop_s() / 0.064)));
        const auto most_keep = static_cast<T>(most_keep_ * agreement_);
        const auto least_q = static_cast<T>(1 / (14 * static_cast<double>(frames_)));
        const T most_moment_keep = most_moment_keep_;

        const T* power = guard_.floored().data();
        const T* noises = noise_psd_.data();
        T* smoothed = smoothed_.data();
        T* means = mean_.data();
        T* deviation = deviation_.data();
        T* qs = q_.data();
        const T total_q = detail::sum_over_packs<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            // Squared powers overflow or vanish in a float, so only ratios are squared, and the
            // second moment is kept as a standard deviation.
            const P noise = P::load(noises + k);
            const P per_noise = T(1) / noise;
            const auto squared_ratio = [&](const P& value) BLANCH_KERNEL {
                const P ratio = smaller(larger(value, -value) * per_noise, T(1e18));
                return ratio * ratio;
            };
            const P old = P::load(smoothed + k);
            const P keep = larger(most_keep / (T(1) + squared_ratio(old - noise)), least_keep);
            const P fresh = detail::blend(keep, old, P::load(power + k));
            const P beta = smaller(keep * keep, most_moment_keep);
            const P mean = P::load(means + k);
            const P variance = beta * multiply_add(T(1) - beta, squared_ratio(fresh - mean),
                                                   squared_ratio(P::load(deviation + k)));
            const P q = larger(smaller(T(0.5) * variance, T(0.5)), least_q);
            fresh.store(smoothed + k);
            detail::blend(beta, mean, fresh).store(means + k);
            (sqrt(variance) * noise).store(deviation + k);
            q.store(qs + k);
            return q;
        });
        return total_q / static_cast<T>(bins_);
    }

    // A minimum counts as local if it falls inside its sub-window, not on the first or last frame.
    void search_minimum(T mean_q, std::int64_t place) noexcept {
        const T correction = 1 + T(2.12) * std::sqrt(mean_q);
        const T mark = place > 1 ? T(1) : T(0);
        const auto window_bias = window_bias_;
        const auto sub_window_bias = sub_window_bias_;
        const T* smoothed = smoothed_.data();
        const T* qs = q_.data();
        T* candidate = candidate_.data();
        T* short_candidate = short_candidate_.data();
        T* is_local = is_local_minimum_.data();
        detail::for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            const P q = P::load(qs + k);
            const P power = P::load(smoothed + k) * correction;
            const P fresh = power * window_bias(q);
            const P old = P::load(candidate + k);
            smaller(fresh, old).store(candidate + k);
            select_less(fresh, old, power * sub_window_bias(q), P::load(short_candidate + k))
                .store(short_candidate + k);
            select_less(fresh, old, mark, P::load(is_local + k)).store(is_local + k);
        });
    }

    void publish() noexcept {
        const T* short_candidate = short_candidate_.data();
        T* minimum = minimum_.data();
        T* noise = noise_psd_.data();
        detail::for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            const P least = smaller(P::load(minimum + k), P::load(short_candidate + k));
            least.store(minimum + k);
            least.store(noise + k);
        });
    }

    // A local minimum slightly above the overall one means that the noise is rising: it takes over
    // at once, without waiting for the older minima to leave the search.
    void end_sub_window(T mean_q) noexcept {
        ring_.push(candidate_.data(), minimum_.data());
        const double rise_db_per_s = mean_q < T(0.03)   ? 47
                                     : mean_q < T(0.05) ? 31.4
                                     : mean_q < T(0.06) ? 15.7
                                                        : 4.1;
        const auto rise =
            static_cast<T>(std::pow(10, rise_db_per_s * sub_window_ * framing_.hop_s() / 10));
        const T* short_candidate = short_candidate_.data();
        T* minimum = minimum_.data();
        T* risen = is_local_minimum_.data();
        detail::for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
            const P old = P::load(minimum + k);
            const P local = P::load(short_candidate + k) * P::load(risen + k);
            const P accepted =
                select_less(old, local, select_less(local, old * rise, local, T(0)), T(0));
            accepted.store(risen + k);
            larger(old, accepted).store(minimum + k);
        });
        ring_.overwrite(risen);
        is_local_minimum_.fill(0);
        candidate_.fill(nothing_found);
    }

    Framing framing_;
    Index bins_ = framing_.bins();
    int sub_window_ = (std::max)(4, parts_of(8));  // in frames
    int sub_windows_ = parts_of(8) < 4 ? (std::max)(1, parts_of(4)) : 8;
    detail::MinimumBias<T> window_bias_{sub_window_ * sub_windows_};
    detail::MinimumBias<T> sub_window_bias_{sub_window_};
    double agreement_keep_ = framing_.decay(0.0449);
    double most_keep_ = framing_.decay(0.392);
    double least_keep_ = framing_.decay(0.0133);
    T most_moment_keep_ = static_cast<T>(framing_.decay(0.0717));

    std::int64_t frames_ = 0;
    double agreement_ = 1;  // falls when the smoothed power lags behind the input
    PeriodogramGuard<T> guard_{bins_};
    detail::BinArray<T> smoothed_{bins_};
    detail::BinArray<T> mean_{bins_};       // of `smoothed_`
    detail::BinArray<T> deviation_{bins_};  // of `smoothed_`
    detail::BinArray<T> q_{bins_};
    // This sub-window's minimum, with the bias removed as for the whole search and as for itself.
    detail::BinArray<T> candidate_{bins_};
    detail::BinArray<T> short_candidate_{bins_};
    detail::BinArray<T> is_local_minimum_{bins_};
    detail::BinArray<T> minimum_{bins_};
    detail::MinimumRing<T> ring_{bins_, sub_windows_};
    Spectrum<T> noise_psd_ = Spectrum<T>::Zero(bins_);
};

}  // namespace blanch
