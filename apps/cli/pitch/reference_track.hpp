#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "evaluate/streamed_scene.hpp"

namespace blanch::cli {

struct ReferencePitch {
    double time_s;
    double f0_hz;  ///< 0 for unvoiced, -1 for a frame to leave out

    bool operator==(const ReferencePitch&) const = default;
};

using ReferenceTrack = std::vector<ReferencePitch>;

/// Reads the text of a `NAME.f0.csv` for a recording of this length. An error starts with `name`
/// and the line.
ReferenceTrack parse_reference(std::string_view text, const std::string& name, double duration_s);

/// `NAME.f0.csv` for the recording `NAME.wav`.
std::string reference_path(const std::string& recording);

/// The track in `NAME.f0.csv` beside the recording, or else NLS on the clean speech.
ReferenceTrack reference_for(const MeasuredSpeech& speech);

}  // namespace blanch::cli
