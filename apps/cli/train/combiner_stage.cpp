#include "train/combiner_stage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "blanch/train/combiner_trainer.hpp"
#include "support/parallel.hpp"
#include "support/progress.hpp"
#include "support/recordings.hpp"

namespace blanch::cli {
namespace {

/// Loads an even sample of the files, two hours at most, so that any corpus fits in memory.
template <class Add>
void load_sample_of(const std::vector<std::string>& files, const Add& add) {
    constexpr double budget_s = 7200;
    constexpr std::size_t most_files = 1000;
    const std::size_t count = std::min(files.size(), most_files);
    for (std::size_t i = 0; i < count; ++i) {
        add(load_recording(files[i * files.size() / count],
                           static_cast<int>(CombinerTrainer::sample_rate_hz),
                           budget_s / static_cast<double>(count)));
    }
}

}  // namespace

CombinerWeights train_combiner(const Corpus& corpus, const Model& model, std::optional<int> steps) {
    CombinerTrainerConfig config{.threads = thread_count()};
    config.steps = steps.value_or(config.steps);
    std::optional<Progress> progress(std::in_place, "Training the combiner", config.steps);
    config.on_step = [&] { progress->advance(); };

    CombinerTrainer trainer(config);
    load_sample_of(corpus.speech, [&](const auto& samples) { trainer.add_speech(samples); });
    load_sample_of(corpus.noise, [&](const auto& samples) { trainer.add_noise(samples); });
    const TrainedCombiner trained = trainer.train(model);

    progress.reset();
    fmt::print(stderr, "The combiner's log error on held-out noises is {:.2f} dB\n",
               trained.validation_error_db);
    return trained.weights;
}

}  // namespace blanch::cli
