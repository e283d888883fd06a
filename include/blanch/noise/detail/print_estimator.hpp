#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "blanch/models/generated/print_gain.hpp"
#include "blanch/noise/detail/any_print_estimator.hpp"
#include "blanch/noise/detail/print_gain.hpp"
#include "blanch/noise/noise_print_fit.hpp"

namespace blanch::detail {

/// For any signal, all that a combiner gives, from a noise print alone: whatever is not that noise
/// is signal.
template <Lazy F>
class PrintEstimator final : public AnyPrintEstimator {
public:
    PrintEstimator(const NoisePrint& print, const Framing& framing, Signal signal)
        : fit_(print, framing), steady_(fit_.mean_psd()) {
        if (signal == Signal::anything)
            gain_.emplace(print, fit_.mean_psd(), generated::print_gain);
    }

    [[nodiscard]] std::unique_ptr<AnyPrintEstimator> clone() const override {
        return std::make_unique<PrintEstimator>(*this);
    }

    Combined update(const float* periodogram) noexcept override {
        constexpr float steady_rate = 0.2F;  // About 70 ms
        constexpr float even_bins = 3;       // Of signal, which give even odds
        const Spectrum<F>& quick = fit_.update(periodogram);
        if (!gain_) return {.steady = {}, .quick = as_span(quick)};
        gain_->update(periodogram, quick.data(), fit_.level());
        const float rate = std::exchange(is_new_, false) ? 1 : steady_rate;
        const float bins = sum_over_packs<float>(
            quick.size(), [rate, quick = quick.data(), steady = steady_.data(),
                           presence = gain_->presence().data()]<class P>(Index k) BLANCH_KERNEL {
                blend(P(1 - rate), P::load(steady + k), P::load(quick + k)).store(steady + k);
                return P::load(presence + k);
            });
        return {as_span(steady_), as_span(quick), gain_->presence(), gain_->gain(),
                bins * bins / (bins * bins + even_bins * even_bins)};
    }

    [[nodiscard]] float mean_power() const noexcept override { return fit_.mean_psd().mean(); }

    void reset() noexcept override {
        fit_.reset();
        if (gain_) gain_->reset();
        is_new_ = true;
    }

private:
    BasicNoisePrintFit<F> fit_;
    std::optional<PrintGain<F>> gain_;
    Spectrum<F> steady_;
    bool is_new_ = true;
};

}  // namespace blanch::detail
