#include <gmock/gmock.h>

#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/spatial/array_stream.hpp"
#include "blanch/spatial/noise_covariance_tracker.hpp"
#include "support/array_scene.hpp"
#include "support/delayed_tracker.hpp"
#include "support/failure.hpp"

namespace blanch::test {
namespace {

class NoiseCovariance : public testing::Test {
protected:
    static constexpr Index channels = 3;

    /// Feeds the tracker. From `start_s` on, sums up each bin's whitened frames.
    void track(const ArrayScene<double>& scene, double start_s) {
        ArrayStream stream(MmseTracker<double>(framing), channels);
        stream.process(scene.spans(), [&](const ArrayFrame<double>& frame) {
            for (Index k = 10; frame.time_s > start_s && k < 200; ++k) {
                const Eigen::Vector3cd white =
                    tracker.whitening(k).lazyProduct(frame.spectra.col(k));
                sum += white.lazyProduct(white.adjoint());
                ++count;
            }
            tracker.update(frame);
        });
    }

    /// The whitened covariance is the identity, up to the estimator's error in level.
    void expect_white() const {
        const double level = sum.trace().real() / channels;
        EXPECT_NEAR(decibels(level / count), 0, 2);
        EXPECT_LT((sum / level - Eigen::Matrix3cd::Identity()).cwiseAbs().maxCoeff(), 0.2);
    }

    /// The hiss keeps each eigenvalue well above the shrinkage.
    static ArrayScene<double> fan(double duration_s, double azimuth_deg = 200) {
        return ArrayScene<double>({ring(channels)}, duration_s, 0.3).add_fan(azimuth_deg);
    }

    Framing framing = Framing::for_rate(16000);
    NoiseCovarianceTracker<double> tracker{framing, channels};
    Eigen::Matrix3cd sum = Eigen::Matrix3cd::Zero();
    double count = 0;
};

TEST_F(NoiseCovariance, WhitensANoiseSource) {
    track(fan(4), 3);
    expect_white();
    for (const Index k : {0, 40, 256}) {
        const Eigen::Matrix3cd w = tracker.whitening(k);
        const Eigen::Matrix3cd r = tracker.covariance(k);
        EXPECT_LT((w * r * w.adjoint() - Eigen::Matrix3cd::Identity()).norm(), 1e-9);
        EXPECT_EQ(r, r.adjoint());
    }
}

TEST_F(NoiseCovariance, LearnsNothingWhereTheSignalIsPresent) {
    const ComplexMatrix<double> spectra = ComplexMatrix<double>::Ones(channels, framing.bins());
    const Spectrum<double> psd = Spectrum<double>::Constant(framing.bins(), 4);
    Spectrum<double> presence = Spectrum<double>::Ones(framing.bins());
    presence[7] = 0;
    for (int frame = 0; frame < 64; ++frame) tracker.update({0, spectra, psd, presence});
    EXPECT_EQ(tracker.frames_learnt(8), 0);
    EXPECT_EQ(tracker.whitening(8), 0.5 * Eigen::Matrix3cd::Identity());
    EXPECT_GT(tracker.frames_learnt(7), 40);
    EXPECT_NEAR(tracker.covariance(7)(0, 2).real(), 4, 0.04);
}

TEST_F(NoiseCovariance, KnowsASampleFromTheStartAndKeepsIt) {
    tracker.adapt_to(fan(2).spans());
    const Eigen::Matrix3cd learnt = tracker.covariance(40);
    track(ArrayScene<double>({ring(channels)}, 1, 0.3).add_fan(200, 1, 7), 0.5);
    expect_white();
    track(fan(0.5, 20), 0);
    tracker.reset();
    EXPECT_TRUE(tracker.is_adapted());
    EXPECT_EQ(tracker.covariance(40), learnt);
}

TEST_F(NoiseCovariance, RefusesAUselessSample) {
    EXPECT_FAILS_WITH(tracker.adapt_to(fan(0.2).spans()), "too short");
    EXPECT_FAILS_WITH(tracker.adapt_to(ArrayScene<double>({ring(2)}, 1).spans()), "3 channels");
    EXPECT_FAILS_WITH(tracker.adapt_to(ArrayScene<double>({ring(3)}, 1, 0).spans()), "silent");
    EXPECT_FAILS_WITH(NoiseCovarianceTracker<double>(framing, 17), "channels is 17");
}

TEST(ArrayStream, GivesALateEstimateWithItsOwnFrame) {
    const Framing framing = Framing::for_rate(16000);
    const auto scene = ArrayScene<double>({ring(2)}, 0.2).add_fan(30);
    const auto results_of = [&](auto stream) {
        std::vector<double> results;
        const auto keep = [&](const ArrayFrame<double>& frame) {
            results.insert(results.end(), {std::norm(frame.spectra(1, 9)), frame.time_s,
                                           frame.noise_psd[9], frame.presence[9]});
        };
        stream.process(scene.spans(), keep);
        stream.flush(keep);
        return results;
    };
    const std::vector<double> prompt = results_of(ArrayStream(MmseTracker<double>(framing), 2));
    EXPECT_EQ(results_of(ArrayStream(DelayedTracker<double>(framing, 5), 2)), prompt);
    ASSERT_EQ(prompt.size(), 4 * 12);
    EXPECT_NEAR(prompt[0] / spectrogram<double>(scene.channels[1], framing)(9, 0), 1, 1e-9);
}

}  // namespace
}  // namespace blanch::test
