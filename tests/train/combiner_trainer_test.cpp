#include "blanch/train/combiner_trainer.hpp"

#include <gmock/gmock.h>

#include <limits>

#include "blanch/models/builtin_model.hpp"
#include "support/differences.hpp"
#include "support/failure.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

/// Of the small network, since a step takes a second under the sanitizers.
CombinerTrainer small_trainer(CombinerTrainerConfig config) {
    config.preset = Preset::fast;
    CombinerTrainer trainer(std::move(config));
    trainer.add_speech(syllables<float>(48'000, 16000));
    trainer.add_noise(coloured_noise<float>(96'000), white_noise<float>(288'000));
    return trainer;
}

/// The weights after one step that cannot move them.
std::vector<float> starting_weights(const Model& model, Signal signal) {
    return small_trainer({.steps = 1, .signal = signal, .learning_rate = 0})
        .train(model)
        .weights.values;
}

TEST(CombinerTrainer, LearnsTheSameWeightsOnAnyNumberOfThreadsAndASecondTime) {
    CombinerTrainer trainer = small_trainer({.steps = 2, .threads = 3});
    const CombinerWeights weights = trainer.train(*builtin_model()).weights;
    EXPECT_EQ(weights.problem(), std::nullopt);
    EXPECT_TRUE(std::ranges::all_of(weights.values, [](float weight) {
        return std::fmod(weight, detail::network::weight_step) == 0;
    }));
    EXPECT_NE(weights.values, builtin_combiner(Preset::fast, Signal::speech).values);
    EXPECT_EQ(trainer.train(*builtin_model()).weights.values, weights.values);
    EXPECT_EQ(small_trainer({.steps = 2, .threads = 1}).train(*builtin_model()).weights.values,
              weights.values);
}

TEST(CombinerTrainer, LowersTheLossOnHeldOutNoiseFromScratch) {
    const TrainedCombiner trained =
        small_trainer({.steps = 20, .from_scratch = true, .learning_rate = 0.03})
            .train(*builtin_model());
    EXPECT_LT(trained.after.loss, 0.7 * trained.before.loss);
}

TEST(CombinerTrainer, StartsFromTheModelsOwnNetworkOrElseFromTheBuiltinOne) {
    Model model = *builtin_model();
    model.combiner = builtin_combiner(Preset::standard, Signal::speech);
    EXPECT_EQ(starting_weights(model, Signal::anything),
              builtin_combiner(Preset::fast, Signal::anything).values);
    model.combiner = builtin_combiner(Preset::fast, Signal::speech);
    EXPECT_EQ(starting_weights(model, Signal::anything), model.combiner.values);
}

TEST(CombinerTrainer, GoesOnFromTheStateOfACancelledRun) {
    TrainingState saved;
    const auto cancel = [&](const TrainingState& state, const CombinerScore& /*score*/) {
        saved = state;
        if (state.step == 2) fail("cancelled");
    };
    EXPECT_FAILS_WITH(small_trainer({.steps = 3, .on_step = cancel, .from_scratch = true})
                          .train(*builtin_model()),
                      "cancelled");

    std::vector<int> steps;
    const auto count = [&](const TrainingState& state, const CombinerScore& /*score*/) {
        steps.push_back(state.step);
    };
    CombinerTrainer trainer = small_trainer({.steps = 3, .on_step = count});
    const TrainedCombiner trained = trainer.resume(*builtin_model(), saved);
    EXPECT_THAT(steps, testing::ElementsAre(3));
    EXPECT_GT(largest_difference(trained.weights.values, saved.weights), 0);
    EXPECT_LT(largest_difference(trained.weights.values, saved.weights), 0.01);

    saved.squares.front() = -1;
    EXPECT_FAILS_WITH(trainer.resume(*builtin_model(), saved), "the training state: ");
    saved.weights.pop_back();
    EXPECT_FAILS_WITH(trainer.resume(*builtin_model(), saved), "but must have");
}

TEST(CombinerTrainer, RefusesTooLittleDataAndAnInvalidModel) {
    CombinerTrainer trainer;
    EXPECT_TRUE(trainer.add_events(syllables<float>(48'000, 16000)));
    EXPECT_TRUE(trainer.add_noise(white_noise<float>(16'000)));
    EXPECT_FALSE(trainer.add_speech(white_noise<float>(15'999)));
    EXPECT_FALSE(trainer.add_speech(std::vector<float>(48'000)));
    EXPECT_FALSE(trainer.add_events({}));
    EXPECT_FAILS_WITH(trainer.train(*builtin_model()), "too little data");
    EXPECT_FAILS_WITH(trainer.train(Model{}), "model: ");
    EXPECT_FAILS_WITH(CombinerTrainer({.preset = Preset::paper}), "no combiner");
    EXPECT_FAILS_WITH(CombinerTrainer({.sample_share = 1.5}), "sample_share");
    EXPECT_FAILS_WITH(CombinerTrainer({.signal = Signal::anything, .sample_share = 1}),
                      "needs that signal");
}

TEST(CombinerTrainer, KeepsAFiniteLossOnOddRecordingsWithoutSpeech) {
    std::vector<float> damaged = white_noise<float>(20'000, 1, 1e9);
    damaged[7] = std::numeric_limits<float>::quiet_NaN();
    damaged[8] = std::numeric_limits<float>::infinity();
    std::vector<float> click(20'000);
    click.back() = 1;
    const auto expect_finite = [](const TrainingState& /*state*/, const CombinerScore& score) {
        EXPECT_TRUE(detail::is_finite(score.loss));
    };
    CombinerTrainer trainer(
        {.steps = 4, .on_step = expect_finite, .signal = Signal::anything, .preset = Preset::fast});
    EXPECT_TRUE(trainer.add_events(std::vector{1.0F}, std::vector{1.0F, 1.0F, 1.0F}));
    for (const std::vector<float>& odd :
         {damaged, click, std::vector(20'000, 0.5F), white_noise<float>(20'000, 2, 1e-30)}) {
        EXPECT_TRUE(trainer.add_events(odd));
        EXPECT_TRUE(trainer.add_noise(odd, odd));
    }
    const TrainedCombiner trained = trainer.train(*builtin_model());
    EXPECT_EQ(trained.weights.problem(), std::nullopt);
    EXPECT_TRUE(detail::is_finite(trained.after.loss));
}

}  // namespace
}  // namespace blanch::test
