#pragma once

// The learnt noise in a host's state: JSON with the `noise_print` objects of a model file.

#include <string>

#include "engine.hpp"

namespace blanch::lv2 {

/// Empty for no prints.
std::string text_of(const NoisePrints& prints);

/// Fails for anything that `text_of` would not write.
NoisePrints prints_in(const std::string& text);

}  // namespace blanch::lv2
