#pragma once

#include "blanch/noise/adaptive_nmf_config.hpp"
#include "blanch/noise/any_estimator.hpp"
#include "blanch/noise/block_nmf_estimator.hpp"
#include "blanch/noise/detail/online_nmf_estimator.hpp"

namespace blanch {

/// The estimator of `AdaptiveNmfNoiseEstimator`, in the configuration's preset.
template <Sample T>
AnyEstimator<T> adaptive_nmf_estimator(const AdaptiveNmfConfig& config) {
    detail::Checks().also(config.problem()).enforce();
    if (config.preset == Preset::paper) return AnyEstimator(BlockNmfEstimator<T>(config.block()));
    return AnyEstimator(detail::OnlineNmfEstimator<T>(config));
}

}  // namespace blanch
