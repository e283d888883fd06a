#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "blanch/spatial/geometry.hpp"

namespace blanch::cli {

/// Reads the text of `--mics`: a row `x_m,y_m,z_m` for each channel. An error starts with `name`.
std::vector<Microphone> parse_microphones(std::string_view text, const std::string& name);

}  // namespace blanch::cli
