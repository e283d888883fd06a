#pragma once

#include <string>
#include <vector>

namespace blanch::cli {

struct Listing {
    std::vector<std::string> recordings{};
    /// A message for a path that is missing, cannot be listed or holds no audio.
    std::vector<std::string> faults{};
};

/// A file itself, or the audio files at any depth in a folder: in name order, through links, and
/// without what is hidden or lies in the subfolder `results`. A note says what was taken and left.
Listing recordings_at(const std::string& path, const std::string& results = "");

/// Those of each path in turn. Any fault fails.
std::vector<std::string> list_recordings(const std::vector<std::string>& paths);

}  // namespace blanch::cli
