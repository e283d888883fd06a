#pragma once

// Training and evaluation data: one channel of each file, at a common rate.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "support/recording_list.hpp"

namespace blanch::cli {

/// Passes a file's first channel at `rate_hz` to `on_block`, until that returns false or the file
/// ends. Invalid samples become zero.
void stream_recording(const std::string& path, int rate_hz,
                      const std::function<bool(std::span<const float>)>& on_block);

/// The same in one piece, cut after `most_s` seconds.
std::vector<float> load_recording(const std::string& path, int rate_hz, double most_s = 1e9);

}  // namespace blanch::cli
