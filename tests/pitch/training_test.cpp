#include <gtest/gtest.h>

#include "../../tools/pitch_trainer/hindsight.hpp"
#include "blanch/core/random.hpp"

namespace blanch::test {
namespace {

using detail::PitchBelief;
using detail::pitch_training::Hindsight;

std::vector<PitchBelief> random_likelihoods(std::size_t frames) {
    Random random(1);
    std::vector<PitchBelief> likelihoods(frames);
    for (PitchBelief& likelihood : likelihoods) {
        for (float& value : likelihood) value = static_cast<float>(std::exp(2 * random.gaussian()));
    }
    return likelihoods;
}

TEST(PitchHmm, TheFixedLagGivesTheBeliefOfFullHindsight) {
    const std::vector<PitchBelief> likelihoods = random_likelihoods(7);
    const PitchBelief before = PitchBelief::Constant(0.5F);
    detail::PitchSmoother smoother(4);
    PitchBelief filtered = before;
    PitchBelief smoothed = before;
    for (const PitchBelief& likelihood : likelihoods) {
        filtered = detail::weighed(detail::transited(filtered), likelihood);
        smoothed = smoother.update(likelihood, filtered);
    }
    EXPECT_NEAR(detail::pitch_training::mass_of(smoothed), 1, 1e-5);
    EXPECT_TRUE(smoothed.isApprox(Hindsight(before, likelihoods).belief(2), 1e-4F));
}

TEST(PitchHmm, TheTrainersGradientAgreesWithFiniteDifferences) {
    const std::array states{40, 41, detail::no_pitch, 43, 43};
    std::vector<std::optional<PitchBelief>> targets;
    for (const int state : states) {
        PitchBelief target = PitchBelief::Zero();
        target[state] = state == detail::no_pitch ? 1 : detail::pitch_scale::size;
        targets.emplace_back(target);
    }
    const PitchBelief before = PitchBelief::Constant(0.5F);
    const std::vector<PitchBelief> likelihoods = random_likelihoods(states.size());
    const auto loss_with = [&](std::size_t frame, int point, float change) {
        std::vector<PitchBelief> changed = likelihoods;
        changed[frame][point] *= std::exp(change);
        const Hindsight hindsight(before, changed);
        double loss = 0;
        for (std::size_t t = 0; t < states.size(); ++t)
            loss -= std::log(hindsight.belief(t)[states[t]]);
        return loss;
    };
    const std::vector<PitchBelief> gradients = Hindsight(before, likelihoods).gradients(targets);
    for (std::size_t frame = 0; frame < states.size(); ++frame) {
        for (const int point : {10, 40, 41, 42, 43}) {
            const double slope =
                (loss_with(frame, point, 0.02F) - loss_with(frame, point, -0.02F)) / 0.04;
            EXPECT_NEAR(gradients[frame][point], slope, 2e-3) << frame << ", " << point;
        }
    }
}

}  // namespace
}  // namespace blanch::test
