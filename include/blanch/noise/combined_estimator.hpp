#pragma once

#include <memory>
#include <utility>

#include "blanch/combiner/detail/combiner.hpp"
#include "blanch/models/model.hpp"
#include "blanch/noise/mmse_tracker.hpp"

namespace blanch {

/// The default method of both pipelines, which differ in their separator: an NMF splits each
/// band's power into speech and noise, and the learned combiner makes the estimate. Above 8 kHz,
/// where the models end, the MMSE tracker serves.
template <Sample T, BandSeparator Separator>
class CombinedEstimator {
public:
    using Scalar = T;

    CombinedEstimator(double sample_rate_hz, Separator separator,
                      std::shared_ptr<const Model> model)
        : model_(std::move(model)),
          tracker_(Framing::for_rate(sample_rate_hz)),
          guard_(framing().bins()),
          separator_(std::move(separator)),
          combiner_(framing().bins()),
          steady_(Spectrum<T>::Zero(framing().bins())),
          quick_(steady_) {
        detail::Checks().also(model_ ? model_->combiner.problem() : "model is null").enforce();
    }

    void update(const Spectrum<T>& periodogram) noexcept {
        if (!guard_.admit(periodogram)) return;
        const BandFrame& frame = combiner_.observe(guard_.floored());
        combiner_.combine(separator_.separate(frame), model_->combiner.values);
        detail::bands::scatter(combiner_.steady_noise(), steady_);
        detail::bands::scatter(combiner_.quick_noise(), quick_);
        estimate_above_bands();
    }

    [[nodiscard]] const Spectrum<T>& noise_psd() const noexcept { return steady_; }
    [[nodiscard]] const Spectrum<T>& quick_psd() const noexcept { return quick_; }
    [[nodiscard]] const Framing& framing() const noexcept { return tracker_.framing(); }
    [[nodiscard]] const Separator& separator() const noexcept { return separator_; }

    void reset() noexcept {
        tracker_.reset();
        separator_.reset();
        combiner_.reset();
        steady_.setZero();
        quick_.setZero();
    }

private:
    void estimate_above_bands() noexcept {
        constexpr Index first = detail::bands::covered_bins;
        if (steady_.size() == first + 1) {  // Only Nyquist, at 16 kHz
            steady_[first] = steady_[first - 1];
            quick_[first] = quick_[first - 1];
        } else if (steady_.size() > first) {
            tracker_.update_admitted(guard_.floored());
            tracker_.write_unbiased(first, steady_);
            tracker_.write_unbiased(first, quick_);
        }
    }

    std::shared_ptr<const Model> model_;
    MmseTracker<T> tracker_;
    PeriodogramGuard<T> guard_;
    Separator separator_;
    Combiner combiner_;
    Spectrum<T> steady_;
    Spectrum<T> quick_;
};

}  // namespace blanch
