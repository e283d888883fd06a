#pragma once

#include <string>
#include <vector>

namespace blanch::cli {

/// The files among `paths`, and the audio files at any depth in the folders among them, through
/// links but without what is hidden. The paths keep their order, and each folder is in name order
/// and gets a note of what was taken and left. A missing path or a folder without audio fails.
std::vector<std::string> list_recordings(const std::vector<std::string>& paths);

}  // namespace blanch::cli
