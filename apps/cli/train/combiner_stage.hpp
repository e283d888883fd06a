#pragma once

#include <optional>

#include "blanch/models/model.hpp"
#include "train/corpus.hpp"

namespace blanch::cli {

/// Trains the combiner behind the model's codebooks and bases, and reports its validation error.
CombinerWeights train_combiner(const Corpus& corpus, const Model& model, std::optional<int> steps);

}  // namespace blanch::cli
