#pragma once

#include <optional>
#include <string>

#include "blanch/noise/adaptive_nmf_estimator.hpp"
#include "blanch/noise/any_estimator.hpp"
#include "blanch/noise/imcra.hpp"
#include "blanch/noise/minimum_statistics.hpp"
#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/noise/par_nmf_estimator.hpp"
#include "blanch/runtime/method.hpp"

namespace blanch {

/// What the estimator will keep. Empty for the methods and the preset without that choice.
inline std::optional<Signal> signal_of(const MethodSettings& settings) noexcept {
    if (!traits_of(settings.method).uses_model) return std::nullopt;
    return CombinerChoice{settings.preset, settings.signal, settings.usual_signal}.settled_signal(
        settings.model.get());
}

/// A signal or a fast preset that would be ignored is refused.
inline Problem problem_of(const MethodSettings& settings) {
    if (static_cast<std::size_t>(settings.method) >= all_methods.size()) {
        return "method is not one of blanch::Method";
    }
    const MethodTraits& traits = traits_of(settings.method);
    if (traits.uses_model) {
        return CombinerChoice{settings.preset, settings.signal}.problem(settings.model.get());
    }
    const std::string method = "the method " + std::string(traits.name);
    return detail::Checks()
        .that(!settings.signal, method + " has no choice of signal")
        .that(settings.preset != Preset::fast, method + " has no fast preset")
        .problem();
}

/// A new estimator on `Framing::for_rate`. A call compiles every method, so make it from one
/// source file.
template <Sample T>
AnyEstimator<T> make_estimator(const MethodSettings& settings, double sample_rate_hz) {
    detail::Checks().also(problem_of(settings)).enforce();
    const Framing framing = Framing::for_rate(sample_rate_hz);
    switch (settings.method) {
        case Method::parnmf:
            return AnyEstimator(ParNmfEstimator<T>({.sample_rate_hz = sample_rate_hz,
                                                    .preset = settings.preset,
                                                    .model = settings.model,
                                                    .signal = signal_of(settings)}));
        case Method::adaptive_nmf:
        case Method::fixed_nmf:
            return adaptive_nmf_estimator<T>({.sample_rate_hz = sample_rate_hz,
                                              .preset = settings.preset,
                                              .model = settings.model,
                                              .adapt = traits_of(settings.method).adapts,
                                              .signal = signal_of(settings),
                                              .length_s = settings.length_s});
        case Method::mmse: return AnyEstimator(MmseTracker<T>(framing));
        case Method::minstat: return AnyEstimator(MinimumStatistics<T>(framing));
        case Method::imcra: break;
    }
    return AnyEstimator(Imcra<T>(framing));
}

}  // namespace blanch
