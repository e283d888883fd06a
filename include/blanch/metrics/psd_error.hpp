#pragma once

#include <cassert>
#include <cmath>
#include <cstdint>

#include "blanch/metrics/scored_band.hpp"
#include "blanch/noise/periodogram_guard.hpp"
#include "blanch/simd/pack_math.hpp"
#include "blanch/spectral/framing.hpp"

namespace blanch {

/// How far estimated PSDs are from the true ones, over the scored band. Frames whose truth is
/// silent are left out, and a bin's error counts as 150 dB at most, so a zero estimate is finite.
template <Sample T>
class PsdErrorMeter {
public:
    explicit PsdErrorMeter(const Framing& framing)
        : guard_(detail::validated(framing).bins()), errors_(framing.bins()) {}

    void add(const Spectrum<T>& estimate, const Spectrum<T>& truth) noexcept {
        assert(estimate.size() == errors_.size() && truth.size() == errors_.size());
        if (!guard_.admit(truth)) return;
        const T* estimated = scored_band(estimate).data();
        const T* actual = scored_band(guard_.floored()).data();
        const Index bins = std::ssize(scored_band(truth));
        T* errors = errors_.data();
        const T total = detail::sum_over_packs<T>(bins, [=]<class P>(Index k) BLANCH_KERNEL {
            const P ratio = P::load(estimated + k) / P::load(actual + k);
            const P error = detail::log(smaller(larger(ratio, T(1e-15)), T(1e15)));
            error.store(errors + k);
            return larger(error, -error);
        });
        const T squares = detail::sum_over_packs<T>(bins, [=]<class P>(Index k) BLANCH_KERNEL {
            return P::load(errors + k) * P::load(errors + k);
        });
        absolute_ += static_cast<double>(total) / static_cast<double>(bins);
        root_mean_square_ += std::sqrt(static_cast<double>(squares) / static_cast<double>(bins));
        ++frames_;
    }

    /// The mean of |10 log10(estimate / truth)| over bins and frames.
    [[nodiscard]] double log_error_db() const noexcept { return mean_db(absolute_); }

    /// The log-spectral distance: the root mean square of the same over bins, averaged over frames.
    [[nodiscard]] double distance_db() const noexcept { return mean_db(root_mean_square_); }

private:
    [[nodiscard]] double mean_db(double natural_logs) const noexcept {
        constexpr double db_per_unit = 10 * std::numbers::log10e;
        return frames_ > 0 ? db_per_unit * natural_logs / static_cast<double>(frames_) : 0;
    }

    PeriodogramGuard<T> guard_;
    Spectrum<T> errors_;
    double absolute_ = 0;
    double root_mean_square_ = 0;
    std::int64_t frames_ = 0;
};

}  // namespace blanch
