#pragma once

#include <concepts>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "blanch/runtime/make_estimator.hpp"
#include "blanch/runtime/streams/stream_settings.hpp"
#include "blanch/runtime/streams/taught_estimator.hpp"

namespace blanch::detail {

inline bool knows_noise(const StreamSettings& stream) noexcept {
    return stream.noise_sample.is_given() || (stream.model && stream.model->has_noise_sample());
}

inline Problem sample_use_problem(const StreamSettings& stream, const MethodSettings& method) {
    Checks checks;
    checks.that(!knows_noise(stream) || method.preset != Preset::fast ||
                    signal_of(method) != Signal::anything,
                "the fast preset does not apply: with a noise sample and the signal anything, no "
                "network runs");
    if (!stream.noise_sample.is_given()) return checks.problem();
    const MethodTraits& traits = traits_of(method.method);
    checks.that(traits.adapts, joined({"the method ", traits.name, " takes no noise sample"}));
    return checks
        .that(takes_noise_print(method) || method.method == Method::adaptive_nmf,
              "with the paper preset or a combiner of format 1, a noise sample needs the method "
              "adaptive-nmf")
        .problem();
}

/// Fills in a job's defaults, and refuses whatever the method would ignore.
inline MethodSettings method_of(const StreamSettings& stream, Method usual_method,
                                Signal usual_signal) {
    MethodSettings method{.method = stream.method.value_or(usual_method),
                          .preset = stream.preset,
                          .model = stream.model,
                          .signal = stream.signal,
                          .usual_signal = usual_signal};
    Checks().also(stream.problem()).also(problem_of(method)).enforce();
    const MethodTraits& traits = traits_of(method.method);
    Checks()
        .that(!stream.model || traits.uses_model,
              joined({"the method ", traits.name, " takes no model"}))
        .also(sample_use_problem(stream, method))
        .enforce();
    return method;
}

inline std::vector<AnyEstimator<float>> estimators_for(const StreamSettings& stream,
                                                       const MethodSettings& method,
                                                       Hearing hearing) {
    const auto make = [&](const MethodSettings& settings) {
        return make_estimator<float>(settings, stream.sample_rate_hz);
    };
    const SampleAudio& sample = stream.noise_sample;
    std::vector<AnyEstimator<float>> each;
    for (const SampleChannel own : sample_channels(sample, to_size(stream.channels), hearing)) {
        each.push_back(own || each.empty() ? taught_estimator(method, sample, own, make) : each[0]);
    }
    return each;
}

/// What `make` makes of each estimator.
template <std::invocable<AnyEstimator<float>> Make>
auto processors_on(std::vector<AnyEstimator<float>> estimators, const Make& make) {
    std::vector<std::invoke_result_t<Make, AnyEstimator<float>>> processors;
    processors.reserve(estimators.size());
    for (AnyEstimator<float>& estimator : estimators) {
        processors.push_back(make(std::move(estimator)));
    }
    return processors;
}

}  // namespace blanch::detail
