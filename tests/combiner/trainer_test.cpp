#include <gmock/gmock.h>

#include "blanch/models/builtin_model.hpp"
#include "blanch/train/combiner_trainer.hpp"
#include "support/failure.hpp"
#include "support/signals.hpp"

namespace blanch::test {

TrainedCombiner train_on_synthetic_sounds(int steps, int threads) {
    CombinerTrainer trainer({.steps = steps, .threads = threads});
    trainer.add_speech(syllables<float>(80'000, 16000));
    for (const double a1 : {-1.2, 0.3, -0.7}) {
        trainer.add_noise(coloured_noise<float>(40'000, 1, 1, a1));
    }
    return trainer.train(*builtin_model());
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

}  // namespace blanch::test
