#pragma once

#include <cmath>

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
          white_share_(std::pow(10.0, -config.floor_db / 10)),
          bandwidth_hz_(framing.sample_rate_hz / 2) {}

    /// `psd` is one-sided, in power per hertz. A PSD of zeros gives A(z) = 1.
    const ArModel& fit(const Spectrum<T>& psd) noexcept {
        levinson_durbin(autocorrelation_.compute(psd), model_, white_share_);
        model_.variance *= bandwidth_hz_;
        return model_;
    }

    /// The last fit.
    [[nodiscard]] const ArModel& model() const noexcept { return model_; }

    void reset() noexcept { model_.clear(); }

private:
    Autocorrelation<T> autocorrelation_;
    ArModel model_;
    double white_share_;
    double bandwidth_hz_;
};

}  // namespace blanch
