#pragma once

#include <span>

#include "methods/method.hpp"
#include "options.hpp"
#include "support/audio_reader.hpp"

namespace blanch::cli {

/// Holds a whole frame, which is the least that a noise basis can adapt on.
inline constexpr double shortest_pause_s = 0.05;

/// `--pause`: looks ahead in the input, and adapts each channel's estimator to its own pause.
/// Fails if the pause is too short, past the end, or silent on every channel.
void adapt_on_pause(std::span<Estimator> estimators, AudioReader& input, const TimeSpan& pause);

}  // namespace blanch::cli
