#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

namespace blanch::cli {

/// By FFmpeg's names, in lower case.
using Tags = std::map<std::string, std::string>;

/// What a result inherits from its recording.
struct AudioDescription {
    int sample_rate_hz = 0;
    std::size_t channels = 0;
    std::uint64_t speakers = 0;  ///< A bit for each channel, as in WAV; 0 for discrete channels
    Tags tags{};
};

}  // namespace blanch::cli
