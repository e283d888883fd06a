#pragma once

#include <string>
#include <vector>

#include "options.hpp"

namespace blanch::cli {

/// The files that each stage of training reads, and the rate to read them at.
struct Corpus {
    std::vector<std::string> speech{};
    std::vector<std::string> noise{};
    int rate_hz = 0;

    /// Lists the recordings and opens each, so that a bad one fails before any work is done.
    static Corpus from(const TrainOptions& options);
};

}  // namespace blanch::cli
