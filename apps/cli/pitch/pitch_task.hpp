#pragma once

// The parts of `blanch evaluate pitch` that can also score another tracker.

#include <span>
#include <string>
#include <vector>

#include "blanch/pitch/pitch_config.hpp"
#include "evaluate/task.hpp"
#include "pitch/reference_track.hpp"

namespace blanch::cli {

struct LabelledSpeech {
    std::vector<std::vector<float>> recordings;
    std::vector<ReferenceTrack> references;
};

/// One whole recording for each of `count` scenes, taking the clips in turn.
LabelledSpeech labelled_speech(const std::vector<std::string>& clips, std::size_t count,
                               int rate_hz);

std::vector<Metric> pitch_metrics();

/// Compares each reference frame with the tracker's frame nearest in time.
Scores pitch_scores(std::span<const PitchFrame> track, const ReferenceTrack& reference);

}  // namespace blanch::cli
