#include "blanch/train/frame_sampler.hpp"

#include "support/signals.hpp"

namespace blanch::test {
namespace {

/// The share of frames with most of their power in the lowest quarter of the band.
double share_of_low_frames(const TrainingFrames& frames) {
    const Matrix<float>& power = frames.periodograms;
    const Eigen::RowVectorXf low = power.topRows(power.rows() / 4).colwise().sum();
    return (low.array() > 0.5F * static_cast<float>(power.rows())).cast<double>().mean();
}

TEST(FrameSampler, KeepsABoundedAndFairSampleWhateverTheLevels) {
    FrameSampler sampler({.sample_rate_hz = 8000, .max_frames = 400});
    sampler.add(coloured_noise<float>(100'000, 1, 1e-6), 0);
    sampler.add(white_noise<float>(300'000, 2, 32768), 1);
    const TrainingFrames frames = sampler.frames();
    ASSERT_EQ(frames.periodograms.cols(), 400);
    EXPECT_NEAR(share_of_low_frames(frames), 0.25, 0.06);
    EXPECT_TRUE(frames.periodograms.colwise().mean().isOnes(1e-4F));
}

TEST(FrameSampler, DoesNotDependOnOrderOrOnHowTheInputIsCut) {
    const FrameSamplerConfig config{.sample_rate_hz = 8000, .skip_pauses = true, .max_frames = 100};
    const auto first = syllables<float>(90'000, 8000);
    const auto second = white_noise<float>(20'000);
    FrameSampler whole(config);
    whole.add(first, 0);
    whole.add(second, 1);
    FrameSampler cut(config);
    cut.add(second, 1);
    FrameSampler::Recording recording(cut, 0);
    for (std::size_t i = 0; i < first.size(); i += 45) recording.process({&first[i], 45});
    recording.flush();
    EXPECT_EQ(whole.frames().periodograms, cut.frames().periodograms);
}

TEST(FrameSampler, SkipsSilenceAlwaysAndPausesOnRequest) {
    auto recording = mixed(syllables<float>(32'000, 8000), white_noise<float>(32'000), 0.01);
    recording.resize(64'000);
    FrameSampler everything({.sample_rate_hz = 8000});
    FrameSampler speech({.sample_rate_hz = 8000, .skip_pauses = true});
    everything.add(recording, 0);
    speech.add(recording, 0);
    EXPECT_EQ(everything.frames().periodograms.cols(), 250);
    EXPECT_LT(share_of_low_frames(everything.frames()), 0.75);
    EXPECT_GT(share_of_low_frames(speech.frames()), 0.98);
    EXPECT_GT(speech.frames().periodograms.cols(), 140);
}

}  // namespace
}  // namespace blanch::test
