#pragma once

// Test sets that come mixed: a clean and a noisy recording of each utterance.

#include <string>
#include <vector>

#include "evaluate/mixture.hpp"

namespace blanch::cli {

struct RecordingPair {
    std::string name;
    std::string clean_path;
    std::string noisy_path;
};

/// Two files are a pair. In two folders, each noisy recording goes with the clean one that has its
/// place and name, whatever their extensions. One without a partner fails.
std::vector<RecordingPair> list_pairs(const std::string& clean, const std::string& noisy);

/// The pair's noise is the difference of its recordings, whose lengths must agree to within a
/// frame.
Scene load_pair(const RecordingPair& pair, int rate_hz);

}  // namespace blanch::cli
