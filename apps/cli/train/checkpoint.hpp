#pragma once

#include <string>

#include "blanch/train/training_state.hpp"

namespace blanch::cli {

/// The file in which a combiner's training keeps its state, so that `--resume` can go on from it.
class Checkpoint {
public:
    /// `options` are those that a run must repeat to resume this one.
    Checkpoint(const std::string& model_path, std::string options);

    /// Fails if there is a state, which a new run would destroy.
    void require_none() const;

    [[nodiscard]] TrainingState load(Network network) const;
    void save(const TrainingState& state) const;
    void remove() const;

private:
    std::string path_;
    std::string options_;
};

}  // namespace blanch::cli
