#include <gmock/gmock.h>

#include "blanch/models/builtin_model.hpp"
#include "blanch/train/combiner_trainer.hpp"
#include "support/failure.hpp"
#include "support/signals.hpp"

namespace blanch::test {

CombinerTrainer trainer_on_synthetic_sounds(int steps, int threads) {
    CombinerTrainer trainer({.steps = steps, .threads = threads});
    trainer.add_speech(syllables<float>(80'000, 16000));
    for (const double a1 : {-1.2, 0.3, -0.7}) {
        trainer.add_noise(coloured_noise<float>(40'000, 1, 1, a1));
    }
    return trainer;
}

TrainedCombiner train_on_synthetic_sounds(int steps, int threads) {
    return trainer_on_synthetic_sounds(steps, threads).train(*builtin_model());
}

TEST(CombinerTrainer, LearnsTheSameWeightsOnAnyNumberOfThreads) {
    const TrainedCombiner one = train_on_synthetic_sounds(10, 1);
    EXPECT_EQ(one.weights.problem(), std::nullopt);
    EXPECT_EQ(train_on_synthetic_sounds(10, 3).weights.values, one.weights.values);
}

TEST(CombinerTrainer, LowersTheErrorOnHeldOutNoise) {
    EXPECT_LT(train_on_synthetic_sounds(100, 0).validation_error_db,
              0.7 * train_on_synthetic_sounds(1, 0).validation_error_db);
}

TEST(CombinerTrainer, RefusesTooLittleData) {
    CombinerTrainer trainer;
    trainer.add_speech(syllables<float>(80'000, 16000));
    for (int i = 0; i < 3; ++i) trainer.add_noise(std::vector<float>(40'000));
    EXPECT_FAILS_WITH(trainer.train(*builtin_model()), "too little data");
}

TEST(CombinerTrainer, LearnsTheSameWeightsASecondTimeAndRefusesAnInvalidModel) {
    CombinerTrainer trainer = trainer_on_synthetic_sounds(2, 1);
    const TrainedCombiner first = trainer.train(*builtin_model());
    EXPECT_FAILS_WITH(trainer.train(Model{}), "model: ");
    EXPECT_EQ(trainer.train(*builtin_model()).weights.values, first.weights.values);
}

TEST(Combiner, RefusesFewerBinsThanItReads) { EXPECT_FAILS_WITH(Combiner(128), "bins is 128"); }

}  // namespace blanch::test
