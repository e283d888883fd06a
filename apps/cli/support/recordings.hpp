#pragma once

// Training and evaluation data: one channel of each file, at a common rate.

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace blanch::cli {

/// The files among `paths`, and the audio files at any depth in the folders among them. The paths
/// keep their order, and each folder is in name order. A missing path or an empty folder fails.
std::vector<std::string> list_recordings(const std::vector<std::string>& paths);

/// Passes a file's first channel at `rate_hz` to `on_block`, until that returns false or the file
/// ends. Invalid samples become zero.
void stream_recording(const std::string& path, int rate_hz,
                      const std::function<bool(std::span<const float>)>& on_block);

/// The same in one piece, cut after `most_s` seconds.
std::vector<float> load_recording(const std::string& path, int rate_hz, double most_s = 1e9);

}  // namespace blanch::cli
