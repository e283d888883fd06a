#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "blanch/noise/imcra.hpp"
#include "blanch/noise/minimum_statistics.hpp"
#include "blanch/spectral/stft.hpp"
#include "support/allocations.hpp"
#include "support/golden.hpp"
#include "support/instruction_sets.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

/// The estimate after each column of `periodograms`.
template <NoiseEstimator Tracker>
Matrix<double> track(Tracker& tracker, const Matrix<double>& periodograms) {
    using T = typename Tracker::Scalar;
    Matrix<double> estimates(periodograms.rows(), periodograms.cols());
    for (Index t = 0; t < periodograms.cols(); ++t) {
        tracker.update(periodograms.col(t).cast<T>());
        estimates.col(t) = tracker.noise_psd().template cast<double>();
    }
    return estimates;
}

template <NoiseEstimator Tracker>
Matrix<double> track(const Framing& framing, const Matrix<double>& periodograms) {
    Tracker tracker(framing);
    return track(tracker, periodograms);
}

template <class T>
class TrackerGolden : public testing::Test {};
TYPED_TEST_SUITE(TrackerGolden, Precisions);

template <NoiseEstimator Tracker>
void expect_golden_track(const std::string& name, int hop_size) {
    const Matrix<double> periodograms = golden_columns("periodogram.csv");
    const Matrix<double> expected = golden_columns(name);
    const double tolerance = sizeof(typename Tracker::Scalar) == 8 ? 6e-6 : 1e-4;
    on_every_instruction_set([&] {
        EXPECT_LT(
            largest_relative_error(track<Tracker>({8000, 256, hop_size}, periodograms), expected),
            tolerance);
    });
}

TYPED_TEST(TrackerGolden, MinimumStatisticsMatchesVoicebox) {
    SKIP_WITHOUT_SHARED_FILES();
    expect_golden_track<MinimumStatistics<TypeParam>>("noise_minstat.csv", 128);
}

TYPED_TEST(TrackerGolden, ImcraMatchesCohensProgram) {
    SKIP_WITHOUT_SHARED_FILES();
    expect_golden_track<Imcra<TypeParam>>("noise_imcra.csv", 64);
}

template <class Tracker>
class ClassicalTracker : public testing::Test {
protected:
    Framing framing_ = Framing::for_rate(8000);  // NOLINT(readability-identifier-naming)

    [[nodiscard]] Matrix<double> noisy_speech() const {
        return spectrogram<double>(
            mixed(coloured_noise<double>(24000), syllables<double>(24000, 8000), 5), framing_);
    }
};
using ClassicalTrackers = testing::Types<MinimumStatistics<float>, MinimumStatistics<double>,
                                         Imcra<float>, Imcra<double>>;
TYPED_TEST_SUITE(ClassicalTracker, ClassicalTrackers);

TYPED_TEST(ClassicalTracker, ReadsWhiteNoiseAtAnyRate) {
    for (const double rate : {8000, 22050, 48000}) {
        const Framing framing = Framing::for_rate(rate);
        const auto noise = white_noise<double>(static_cast<std::size_t>(4 * rate));
        const Matrix<double> estimates =
            track<TypeParam>(framing, spectrogram<double>(noise, framing));
        EXPECT_NEAR(decibels(estimates.rightCols(100).mean() * rate / 2), 0, 1.5) << rate;
    }
}

TYPED_TEST(ClassicalTracker, FollowsAStepOf20Decibels) {
    Matrix<double> periodograms = spectrogram<double>(white_noise<double>(48000), this->framing_);
    periodograms.rightCols(periodograms.cols() - 125) *= 100;
    const Matrix<double> estimates = track<TypeParam>(this->framing_, periodograms);
    EXPECT_NEAR(decibels(estimates.rightCols(20).mean() * 4000), 20, 2);
}

TYPED_TEST(ClassicalTracker, DoesNotDependOnLevel) {
    const Matrix<double> periodograms = this->noisy_speech();
    const Matrix<double> expected = track<TypeParam>(this->framing_, periodograms);
    for (const double scale : {0x1p-70, 0x1p64}) {
        const Matrix<double> estimates = track<TypeParam>(this->framing_, periodograms * scale);
        EXPECT_LT(largest_relative_error(estimates / scale, expected), 1e-5) << scale;
    }
}

TYPED_TEST(ClassicalTracker, StaysFiniteAndPositiveOnWildInput) {
    Random random(3);
    Matrix<double> periodograms(129, 600);
    for (Index t = 0; t < periodograms.cols(); ++t) {
        const double level = t / 150 % 2 == 0 ? -30 : random.uniform(-30, 19);
        for (double& power : periodograms.col(t)) {
            power = t > 0 && random.chance(0.3) ? 0 : std::pow(10, level - random.uniform(0, 3));
        }
    }
    const Matrix<double> estimates = track<TypeParam>(this->framing_, periodograms);
    EXPECT_TRUE(estimates.allFinite());
    EXPECT_GT(estimates.minCoeff(), 0);
}

TYPED_TEST(ClassicalTracker, SkipsSilentFramesAndStartsAfreshOnReset) {
    const Matrix<double> periodograms = this->noisy_speech();
    const Matrix<double> silence = Matrix<double>::Zero(129, 5);
    TypeParam tracker(this->framing_);
    const Matrix<double> expected = track(tracker, periodograms);

    tracker.reset();
    EXPECT_TRUE(track(tracker, silence).isZero(0));
    track(tracker, periodograms.leftCols(50));
    EXPECT_EQ(track(tracker, silence).col(4), expected.col(49));
    const Index rest = periodograms.cols() - 50;
    EXPECT_TRUE(track(tracker, periodograms.rightCols(rest)) == expected.rightCols(rest));
}

TYPED_TEST(ClassicalTracker, DoesNotAllocate) {
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    using T = typename TypeParam::Scalar;
    TypeParam tracker(this->framing_);
    const Spectrum<T> periodogram = Spectrum<T>::Ones(129);
    const auto work = [&] {
        for (int t = 0; t < 40; ++t) tracker.update(periodogram);
        tracker.reset();
    };
    EXPECT_EQ(allocations_during(work), 0U);
}

TYPED_TEST(ClassicalTracker, RefusesABadFraming) {
    EXPECT_THAT(
        [] {
            TypeParam tracker({8000, 256, 0});
        },
        testing::ThrowsMessage<Error>(testing::HasSubstr("hop_size is 0")));
}

TEST(SpeechSnr, AmplitudeEstimateFollowsTheExponentialIntegral) {
    using P = detail::Pack<double, 1>;
    for (const double v : {1e-9, 1e-3, 0.1, 0.7, 1.9, 3.3, 5.0}) {
        const detail::SpeechSnr<P> snr{.posterior = 2 * v, .prior = 1.0, .wiener = 0.5};
        const double gain = 0.5 * std::exp(-std::expint(-v) / 2);
        EXPECT_NEAR(snr.clean().value / (gain * gain * 2 * v), 1, 1e-8) << v;
    }
}

}  // namespace
}  // namespace blanch::test
