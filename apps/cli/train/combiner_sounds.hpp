#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "train/corpus.hpp"

namespace blanch::cli {

/// A recording as the combiner's trainer takes it.
struct CombinerSound {
    enum class Kind { speech, events, noise };

    Kind kind;
    std::string path;
    std::vector<float> narrow{};
    std::vector<float> wide{};  ///< Empty if the sound ends near 8 kHz
};

/// Loads the whole corpus if it has at most `most_samples`, by default 4 GB. Otherwise the longest
/// recordings are cut, and of very many a seeded sample is taken.
std::vector<CombinerSound> load_combiner_sounds(const Corpus& corpus,
                                                std::size_t most_samples = 1'000'000'000);

}  // namespace blanch::cli
