#pragma once

#include "blanch/noise/adaptive_nmf_estimator.hpp"
#include "blanch/noise/any_estimator.hpp"
#include "blanch/noise/imcra.hpp"
#include "blanch/noise/minimum_statistics.hpp"
#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/noise/par_nmf_estimator.hpp"
#include "blanch/runtime/method.hpp"

namespace blanch {

/// A new estimator on `Framing::for_rate`. A call compiles every method, so make it from one
/// source file.
template <Sample T>
AnyEstimator<T> make_estimator(const MethodSettings& settings, double sample_rate_hz) {
    const Framing framing = Framing::for_rate(sample_rate_hz);
    switch (settings.method) {
        case Method::parnmf:
            return par_nmf_estimator<T>({.sample_rate_hz = sample_rate_hz,
                                         .preset = settings.preset,
                                         .model = settings.model,
                                         .signal = settings.signal});
        case Method::adaptive_nmf:
        case Method::fixed_nmf:
            return adaptive_nmf_estimator<T>({.sample_rate_hz = sample_rate_hz,
                                              .preset = settings.preset,
                                              .model = settings.model,
                                              .adapt = traits_of(settings.method).adapts,
                                              .signal = settings.signal});
        case Method::mmse: return AnyEstimator(MmseTracker<T>(framing));
        case Method::minstat: return AnyEstimator(MinimumStatistics<T>(framing));
        case Method::imcra: return AnyEstimator(Imcra<T>(framing));
    }
    fail("method is not one of blanch::Method");
}

}  // namespace blanch
