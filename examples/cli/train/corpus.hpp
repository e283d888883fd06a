#pragma once

#include <string>
#include <vector>

namespace blanch::cli {

/// The files that each stage of training reads, and the rate to read them at.
struct Corpus {
    std::vector<std::string> speech{};
    std::vector<std::string> noise{};
    int rate_hz = 0;
};

}  // namespace blanch::cli
