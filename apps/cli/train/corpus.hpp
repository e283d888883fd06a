#pragma once

#include <string>
#include <vector>

#include "options.hpp"

namespace blanch::cli {

/// The files that each stage of training reads, and the rate to read them at.
struct Corpus {
    std::vector<std::string> speech{};
    std::vector<std::string> noise{};
    std::vector<std::string> events{};  ///< For the combiner only
    int rate_hz = 0;                    ///< For codebooks and bases, if they are trained

    /// Lists the recordings and opens each, so that a bad one fails before any work is done.
    static Corpus from(const TrainOptions& options);
};

}  // namespace blanch::cli
