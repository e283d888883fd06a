#pragma once

#include <utility>

#include "blanch/noise/any_estimator.hpp"
#include "blanch/spatial/direction_finder.hpp"

namespace blanch {

template <Sample T>
using AnyDirectionFinder = DirectionFinder<AnyEstimator<T>>;

/// A finder for what the estimator keeps. Make that with `usual_signal = Signal::anything`, as the
/// command does, unless only voices are wanted.
template <Sample T>
AnyDirectionFinder<T> make_direction_finder(AnyEstimator<T> estimator, DirectionConfig config) {
    return {std::move(estimator), std::move(config)};
}

}  // namespace blanch
