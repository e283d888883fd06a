#pragma once

#include <optional>
#include <string>

namespace blanch::cli {

/// Whether a file found in a folder counts as a recording.
bool has_audio_extension(const std::string& path);

/// The libsndfile format that an output's extension and `--bits` ask for. A stream gets AU unless
/// its name asks for another format that needs no seeking.
int output_format(const std::string& path, bool is_stream, std::optional<int> bits);

/// The width of a libsndfile format's samples, if they are integers.
std::optional<int> integer_bits(int format);

}  // namespace blanch::cli
