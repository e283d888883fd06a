#pragma once

#include <optional>
#include <string>

#include "blanch/train/combiner_trainer.hpp"
#include "options.hpp"
#include "support/output_file.hpp"
#include "train/checkpoint.hpp"
#include "train/corpus.hpp"

namespace blanch::cli {

/// What `--combiner` adds to `blanch train`.
class CombinerStage {
public:
    /// Reads the state to resume, so that a bad one fails before any work is done.
    CombinerStage(const TrainOptions& options, const OutputFile& output);

    /// Trains behind the model's codebooks and bases, and reports as it goes.
    [[nodiscard]] CombinerWeights train(const Corpus& corpus, const Model& model) const;

    /// Removes the saved state. Call it once the model is safe.
    void finish() const;

private:
    CombinerTrainerConfig config_;
    std::string output_name_;
    double save_every_s_;
    std::optional<Checkpoint> checkpoint_;  // None beside a stream
    std::optional<TrainingState> resumed_;
};

}  // namespace blanch::cli
