#pragma once

#include <algorithm>
#include <cmath>

#include "blanch/core/detail/float_bits.hpp"
#include "blanch/lpc/autocorrelation.hpp"
#include "blanch/lpc/levinson.hpp"
#include "blanch/spectral/framing.hpp"

namespace blanch {

struct ArFitterConfig {
    /// As deep as rounding allows: in effect, no floor.
    static constexpr double no_floor_db = 200;

    int order = 30;
    /// A flat floor this far below the PSD's mean is added before the fit. It limits how far the
    /// filter raises a band with nothing in it.
    double floor_db = no_floor_db;

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .range("order", order, 1, limits::max_order)
            .range("floor_db", floor_db, 0, no_floor_db)
            .problem();
    }
};

/// From a PSD to the AR model that whitens it.
template <Sample T>
class ArFitter {
public:
    ArFitter(const Framing& framing, const ArFitterConfig& config)
        : autocorrelation_(detail::validated(framing).bins(), detail::validated(config).order),
          model_(config.order),
          white_share_(share_of(config.floor_db)),
          bandwidth_hz_(framing.sample_rate_hz / 2) {}

    /// `psd` is one-sided, in power per hertz. A PSD of zeros gives A(z) = 1.
    const ArModel& fit(const Spectrum<T>& psd) noexcept {
        levinson_durbin(autocorrelation_.compute(psd), model_, white_share_);
        model_.variance *= bandwidth_hz_;
        return model_;
    }

    /// For the next fits. A value out of range counts as the nearer bound; NaN and infinity change
    /// nothing.
    void set_floor_db(double floor_db) noexcept {
        if (!detail::is_finite(floor_db)) return;
        white_share_ = share_of(std::clamp(floor_db, 0.0, ArFitterConfig::no_floor_db));
    }

    /// The last fit.
    [[nodiscard]] const ArModel& model() const noexcept { return model_; }

    void reset() noexcept { model_.clear(); }

private:
    static double share_of(double floor_db) noexcept { return std::pow(10.0, -floor_db / 10); }

    Autocorrelation<T> autocorrelation_;
    ArModel model_;
    double white_share_;
    double bandwidth_hz_;
};

}  // namespace blanch
