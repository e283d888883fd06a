#pragma once

// The parts of `blanch evaluate pitch` that can also score another tracker.

#include <span>
#include <vector>

#include "blanch/pitch/pitch_config.hpp"
#include "evaluate/task.hpp"
#include "pitch/reference_track.hpp"

namespace blanch::cli {

std::vector<Metric> pitch_metrics();

/// Compares each reference frame with the tracker's frame nearest in time.
Scores pitch_scores(std::span<const PitchFrame> track, const ReferenceTrack& reference);

}  // namespace blanch::cli
