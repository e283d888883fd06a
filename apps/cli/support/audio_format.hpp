#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "blanch/core/error.hpp"
#include "support/audio_description.hpp"

namespace blanch::cli {

/// How a recording is to be written. The names and options are FFmpeg's.
struct AudioFormat {
    std::string container{};
    std::string container_options{};
    std::string codec{};
    std::string codec_options{};
    std::optional<int> integer_bits{};
    bool is_float = false;       ///< So that samples beyond full scale survive
    std::uint64_t speakers = 0;  ///< The nearest layout that it can state; 0 for none
    bool filters_lfe = false;    ///< The codec keeps only the bass of the fourth channel.
    std::int64_t most_bytes = std::numeric_limits<std::int64_t>::max();
    std::string compromise{};  ///< What to tell the user if the layout is lost or the codec changed
};

/// Whether the name is one that only audio files have.
bool has_audio_extension(const std::string& path);

/// Whether the name is that of a lossless format that can be written.
bool has_lossless_extension(const std::string& path);

/// The extensions that can be written, without their dots.
std::vector<std::string> audio_output_formats();

/// Why `--bits` does not suit this extension, if so.
Problem bits_problem(const std::string& extension, std::optional<int> bits);

/// What an output's extension and `--bits` ask for. A stream gets AU unless its name asks for
/// another format that needs no seeking. Fails if the format cannot hold the channels.
AudioFormat output_format(const std::string& path, bool is_stream, std::optional<int> bits,
                          const AudioDescription& audio);

}  // namespace blanch::cli
