#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "blanch/pitch/detail/bayes_factor.hpp"
#include "blanch/pitch/detail/harmonic_grid.hpp"
#include "blanch/pitch/detail/pitch_refinement.hpp"
#include "blanch/pitch/pitch_config.hpp"
#include "blanch/simd/denormals.hpp"
#include "blanch/spectral/framing.hpp"

namespace blanch {

struct NlsConfig {
    double sample_rate_hz = 8'000;
    int frame_size = 240;
    double min_hz = 60;
    double max_hz = 380;
    int max_harmonics = 15;
    /// Frames with little more energy (sum of squares) than this tend to be called unvoiced. The
    /// authors use 0.005; zero keeps the result independent of level.
    double energy_floor = 0;

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .also(Framing::rate_problem(sample_rate_hz))
            .also(pitch_range_problem(min_hz, max_hz))
            .range("max_harmonics", max_harmonics, 1, limits::max_harmonics)
            .range("frame_size", frame_size, 2.0 * max_harmonics + 4, limits::max_frame_size)
            .that(frame_size * min_hz >= sample_rate_hz,
                  "min_hz is " + detail::to_text(min_hz) + ", but a frame_size of " +
                      std::to_string(frame_size) + " holds less than one period of it")
            .that(frame_size <= 0.2 * sample_rate_hz,
                  "frame_size is " + std::to_string(frame_size) + ", but must be 0.2 s at most")
            .range("energy_floor", energy_floor, 0, 1e30)
            .problem();
    }
};

struct NlsEstimate {
    int order = 0;          ///< The most probable number of harmonics; zero means unvoiced.
    double f0_hz = 0;       ///< Zero when unvoiced.
    double grid_f0_hz = 0;  ///< The same before refinement.
    double voicing = 0;     ///< The posterior probability of any order above zero.
};

/// The maximum-likelihood pitch of one frame of harmonics in white noise, by exact nonlinear least
/// squares (Nielsen et al., Signal Processing 135, 2017), with the number of harmonics chosen by
/// Bayes factors. Coloured noise passes for harmonics: whiten first.
template <Sample T>
class NlsPitchEstimator {
public:
    explicit NlsPitchEstimator(const NlsConfig& config = {})
        : config_(detail::validated(config)),
          grid_(make_grid(config)),
          log_factors_(detail::padded<T>(grid_.size())),
          log_posteriors_(detail::to_size(config.max_harmonics) + 1, impossible) {}

    /// `frame` holds `frame_size` samples. It is not windowed, and its mean is not removed.
    NlsEstimate estimate(std::span<const T> frame) noexcept {
        const detail::ScopedFlushDenormals no_denormals;
        std::ranges::fill(log_posteriors_, impossible);
        log_posteriors_[0] = 0;
        silent_ = !grid_.fit(frame);
        if (silent_) return {};

        const std::size_t order = choose_order();
        NlsEstimate result{.order = static_cast<int>(order),
                           .voicing = 0 - std::expm1(log_posteriors_[0])};
        if (order == 0) return result;
        const std::span<const T> shares = grid_.shares(order);
        const double pitch =
            grid_.pitch(detail::to_size(std::ranges::max_element(shares) - shares.begin()));
        result.grid_f0_hz = config_.sample_rate_hz * pitch;
        result.f0_hz = config_.sample_rate_hz *
                       detail::best_pitch_near(pitch, grid_.step(), order, grid_.frame());
        return result;
    }

    /// For the last frame, the natural logarithm of each order's probability, from order zero.
    [[nodiscard]] std::span<const double> log_posteriors() const noexcept {
        return log_posteriors_;
    }

    /// The most energy of the last frame that `order` harmonics explain at a pitch on the grid.
    [[nodiscard]] double fitted_energy(int order) const noexcept {
        if (silent_ || order < 1 || detail::to_size(order) > grid_.orders()) return 0;
        return grid_.energy() * *std::ranges::max_element(grid_.shares(detail::to_size(order)));
    }

    [[nodiscard]] const NlsConfig& config() const noexcept { return config_; }

private:
    static constexpr double impossible = -1e30;
    /// What no fit is believed to explain of a frame's energy; above the rounding error of `T`.
    static constexpr double least_residual = sizeof(T) == 4 ? 1e-5 : 1e-9;

    /// Five points to each bin of the highest harmonic.
    static detail::HarmonicGrid<T> make_grid(const NlsConfig& config) {
        int size = 5 * config.frame_size * config.max_harmonics;
        // The narrowest range must still hold a few points.
        while (size * (config.max_hz - config.min_hz) < 4 * config.sample_rate_hz) size *= 2;
        while (size % 2 != 0 || !Framing::is_fft_friendly(size)) ++size;
        const double first = std::ceil(size * config.min_hz / config.sample_rate_hz);
        const double last = std::floor(size * config.max_hz / config.sample_rate_hz);
        return {config.frame_size, RealFft<T>(size), static_cast<int>(first),
                static_cast<int>(last), config.max_harmonics};
    }

    std::size_t choose_order() noexcept {
        const double range = (config_.max_hz - config_.min_hz) / config_.sample_rate_hz;
        const double log_prior = std::log(grid_.step() / range);
        for (std::size_t order = 1; order <= grid_.orders(); ++order) {
            const std::size_t points = grid_.shares(order).size();
            if (points < 2) break;
            compute_log_factors(order);
            log_posteriors_[order] = log_prior + log_trapezoid(points);
        }
        const auto best = std::ranges::max_element(log_posteriors_);
        double total = 0;
        for (const double value : log_posteriors_) total += std::exp(value - *best);
        const double log_total = *best + std::log(total);
        for (double& value : log_posteriors_) value -= log_total;
        return detail::to_size(best - log_posteriors_.begin());
    }

    void compute_log_factors(std::size_t order) noexcept {
        const double floor = (std::max)(config_.energy_floor / grid_.energy(), least_residual);
        const auto trust = static_cast<T>(1 / (1 + floor));
        const detail::LogBayesFactor<T> factor(grid_.frame().size());
        factor.for_each(grid_.shares(order), order, trust,
                        [out = log_factors_.data()](std::size_t i, const auto& value)
                            BLANCH_KERNEL { value.store(out + i); });
    }

    /// The logarithm of the Bayes factor's integral over the first `points` pitches.
    double log_trapezoid(std::size_t points) const noexcept {
        const T* values = log_factors_.data();
        const T peak = Eigen::Map<const Spectrum<T>>(values, detail::to_index(points)).maxCoeff();
        const T total = detail::sum_over_packs<T>(
            detail::to_index(points),
            [=]<class P>(Index i) BLANCH_KERNEL { return exp(P::load(values + i) - peak); });
        const T ends = std::exp(values[0] - peak) + std::exp(values[points - 1] - peak);
        return peak + std::log(total - 0.5 * ends);
    }

    NlsConfig config_;
    detail::HarmonicGrid<T> grid_;
    detail::AlignedVector<T> log_factors_;
    std::vector<double> log_posteriors_;
    bool silent_ = true;
};

}  // namespace blanch
