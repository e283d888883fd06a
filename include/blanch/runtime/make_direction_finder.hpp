#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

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

/// A sentence for each channel that has not worked in the stream so far.
template <Sample T>
std::vector<std::string> channel_faults(const AnyDirectionFinder<T>& finder) {
    std::vector<std::string> faults;
    for (std::size_t c = 0; c < finder.channels(); ++c) {
        if (finder.health(c) == ChannelHealth::working) continue;
        const bool is_dead = finder.health(c) == ChannelHealth::dead;
        faults.push_back(detail::joined(
            {"channel ", std::to_string(c),
             is_dead ? " is dead or far weaker than the others" : " is a copy of another",
             ", so its position was not used"}));
    }
    return faults;
}

/// Says so if those faults leave too few microphones for any direction.
template <Sample T>
Problem array_problem(const AnyDirectionFinder<T>& finder) {
    const std::vector<std::string> faults = channel_faults(finder);
    if (faults.size() + 2 <= finder.channels()) return std::nullopt;
    return faults[0] + ", and fewer than two microphones work";
}

}  // namespace blanch
