#pragma once

#include <utility>

#include "blanch/combiner/detail/any_combiner.hpp"
#include "blanch/noise/detail/print_gain.hpp"
#include "blanch/noise/noise_print_fit.hpp"

namespace blanch::detail {

/// All that a combiner gives, from a noise print alone. Whatever is not that noise is signal.
class PrintEstimator {
public:
    PrintEstimator(const NoisePrint& print, const Framing& framing)
        : fit_(print, framing), gain_(print, fit_.mean_psd()), steady_(fit_.mean_psd()) {}

    Combined update(const float* periodogram) noexcept {
        constexpr float steady_rate = 0.2F;  // About 70 ms
        constexpr float even_bins = 3;       // Of signal, which give even odds
        const Spectrum<float>& quick = fit_.update(periodogram);
        gain_.update(periodogram, quick.data(), fit_.level());
        const float rate = std::exchange(is_new_, false) ? 1 : steady_rate;
        steady_ = (1 - rate) * steady_ + rate * quick;
        const float bins = gain_.presence().sum();
        return {as_span(steady_), as_span(quick), as_span(gain_.presence()), as_span(gain_.gain()),
                bins * bins / (bins * bins + even_bins * even_bins)};
    }

    [[nodiscard]] const Spectrum<float>& mean_psd() const noexcept { return fit_.mean_psd(); }

    void reset() noexcept {
        fit_.reset();
        gain_.reset();
        is_new_ = true;
    }

private:
    NoisePrintFit fit_;
    PrintGain gain_;
    Spectrum<float> steady_;
    bool is_new_ = true;
};

}  // namespace blanch::detail
