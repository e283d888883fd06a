#include <gtest/gtest.h>

#include "blanch/noise/oracle_estimator.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

static_assert(NoiseEstimator<OracleEstimator<float>>);

TEST(Oracle, SmoothsThePeriodogramOfTheNoiseFromItsFirstFrame) {
    const Framing framing = Framing::for_rate(8000);
    const auto noise = coloured_noise<double>(1000);
    const Matrix<double> frames = spectrogram<double>(noise, framing);
    const Spectrum<double> ignored = Spectrum<double>::Ones(framing.bins());
    OracleEstimator<double> oracle(framing, noise);
    for (int pass = 0; pass < 2; ++pass) {
        EXPECT_TRUE(oracle.noise_psd().isZero(0));
        Spectrum<double> expected = frames.col(0);
        for (Index t = 0; t < frames.cols() + 2; ++t) {
            EXPECT_EQ(oracle.ended(), t >= frames.cols());
            if (t < frames.cols()) expected = 0.8 * expected + 0.2 * frames.col(t).array();
            oracle.update(ignored);
            EXPECT_TRUE(oracle.noise_psd().isApprox(expected, 1e-12)) << "frame " << t;
        }
        oracle.reset();
    }
}

}  // namespace
}  // namespace blanch::test
