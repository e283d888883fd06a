#include "pitch/reference_track.hpp"

#include <filesystem>

#include "blanch/metrics/pitch_errors.hpp"
#include "blanch/runtime/make_pitch_tracker.hpp"
#include "support/messages.hpp"
#include "support/recordings.hpp"
#include "support/text_table.hpp"

namespace blanch::cli {
namespace {

/// Frame by frame, NLS takes the room's own noise for a voice and makes octave errors, so the
/// tracker says which frames are voiced, and frames where the two disagree are left out.
ReferenceTrack nls_reference(const MeasuredSpeech& speech) {
    const auto track = [&](Preset preset) {
        auto tracker = make_pitch_tracker<float>(
            std::nullopt,
            {.sample_rate_hz = static_cast<double>(speech.rate_hz), .preset = preset});
        std::vector<PitchFrame> frames;
        const auto keep = [&](const PitchFrame& frame) { frames.push_back(frame); };
        stream_recording(speech.path, speech.rate_hz, [&](std::span<const float> block) {
            tracker.process(block, keep);
            return true;
        });
        tracker.flush(keep);
        return frames;
    };
    const std::vector<PitchFrame> framewise = track(Preset::paper);
    const std::vector<PitchFrame> tracked = track(Preset::standard);
    ReferenceTrack reference;
    for (std::size_t i = 0; i < tracked.size(); ++i) {
        const double f0_hz = tracked[i].f0_hz > 0 ? framewise[i].f0_hz : 0;
        const bool disputed = PitchErrorMeter::is_wrong(f0_hz, tracked[i].f0_hz);
        reference.push_back({tracked[i].time_s, disputed ? -1 : f0_hz});
    }
    return reference;
}

}  // namespace

std::string reference_path(const std::string& recording) {
    return std::filesystem::path(recording).replace_extension(".f0.csv").string();
}

ReferenceTrack reference_for(const MeasuredSpeech& speech) {
    const std::string path = reference_path(speech.path);
    if (std::filesystem::exists(std::filesystem::symlink_status(path))) {
        return parse_reference(read_text(path, "a reference", 256), path, speech.duration_s());
    }
    warn(speech.path, "no .f0.csv beside it, so NLS on the clean speech is the reference");
    return nls_reference(speech);
}

}  // namespace blanch::cli
