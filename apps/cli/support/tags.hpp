#pragma once

#include "support/audio_description.hpp"
#include "support/ffmpeg.hpp"

namespace blanch::cli {

/// The `encoder` tag of our results.
inline constexpr const char* own_encoder_name = "blanch";

/// The tag by which FLAC states its layout, or with 0 that it has none.
inline constexpr const char* flac_speakers_tag = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK";

/// The tags of a file and of its track, without those that describe the old encoding or level.
Tags lasting_tags(const AVFormatContext& file, const AVStream& track);

/// Whether the tags came from the extension of a Broadcast WAV.
bool has_broadcast_tags(const Tags& tags);

/// Adds the names under which FFmpeg writes that extension, which it reads under others.
Tags with_broadcast_names(Tags tags);

}  // namespace blanch::cli
