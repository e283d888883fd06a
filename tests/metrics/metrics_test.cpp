#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "blanch/metrics/flatness.hpp"
#include "blanch/metrics/psd_error.hpp"
#include "blanch/metrics/segmental_snr.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

template <class T>
class Metrics : public testing::Test {
protected:
    const Framing framing = Framing::for_rate(8000);
    const Spectrum<T> ones = Spectrum<T>::Ones(framing.bins());
};
TYPED_TEST_SUITE(Metrics, Precisions);

TYPED_TEST(Metrics, TheBandRunsFromAboveDcToNineTenthsOfNyquist) {
    const Spectrum<TypeParam> bins = Spectrum<TypeParam>::LinSpaced(129, 0, 128);
    EXPECT_EQ(scored_band(bins).front(), 1);
    EXPECT_EQ(scored_band(bins).back(), 115);
}

TYPED_TEST(Metrics, FlatnessIsTheGeometricOverTheArithmeticMean) {
    Spectrum<TypeParam> spectrum = this->ones;
    spectrum.segment(1, 23) = 32;  // A fifth of the band
    spectrum(0) = spectrum(116) = 1e6;
    FlatnessMeter<TypeParam> meter(this->framing);
    EXPECT_EQ(meter.mean(), 0);
    meter.add(spectrum);
    EXPECT_NEAR(meter.mean(), 2 / 7.2, 1e-6);
    meter.add(this->ones * 0);
    meter.add(this->ones);
    EXPECT_NEAR(meter.mean(), (2 / 7.2 + 1) / 2, 1e-6);
}

TYPED_TEST(Metrics, WhiteNoiseHasTheFlatnessOfAnExponentialVariableAtAnyLevel) {
    for (const double level : {1e-6, 1.0, 32768.0}) {
        const auto noise = white_noise<TypeParam>(160'000, 1, level);
        EXPECT_NEAR(flatness<TypeParam>(noise, 16000), std::exp(-std::numbers::egamma), 0.005);
        EXPECT_NEAR(flatness<TypeParam>(noise, 16000, 0.5), 0.983, 0.005);
    }
}

TYPED_TEST(Metrics, AveragedFlatnessOfAnArProcessIsItsPredictionGain) {
    // The mean of 1 / |1 - 0.5/z|² and the mean of its logarithm, over the band.
    double mean = 0;
    double mean_log = 0;
    for (int bin = 1; bin <= 115; ++bin) {
        const double power = 1 / (1.25 - std::cos(std::numbers::pi * bin / 128));
        mean += power / 115;
        mean_log += std::log(power) / 115;
    }
    const auto noise = coloured_noise<TypeParam>(400'000, 1, 1, -0.5, 0);
    EXPECT_NEAR(flatness<TypeParam>(noise, 8000, 10), std::exp(mean_log) / mean, 0.005);
}

TYPED_TEST(Metrics, PsdErrorsAreTheMeanAndTheRootMeanSquareInDecibels) {
    Spectrum<TypeParam> estimate = this->ones;
    estimate.segment(1, 23) = 100;
    estimate.segment(24, 23) = TypeParam(0.1);
    estimate(0) = estimate(116) = 1e6;
    PsdErrorMeter<TypeParam> meter(this->framing);
    meter.add(estimate, this->ones);
    meter.add(this->ones, this->ones);
    meter.add(estimate, this->ones * 0);
    EXPECT_NEAR(meter.log_error_db(), 6.0 / 2, 1e-5);
    EXPECT_NEAR(meter.distance_db(), 10.0 / 2, 1e-5);
}

TYPED_TEST(Metrics, AZeroEstimateHasALargeFiniteError) {
    PsdErrorMeter<TypeParam> meter(this->framing);
    meter.add(this->ones * 0, this->ones);
    EXPECT_NEAR(meter.log_error_db(), 150, 1e-3);
}

TYPED_TEST(Metrics, SegmentalSnrIsClipped) {
    const auto clean = white_noise<TypeParam>(8000);
    const auto snr_at = [&](double gain) {
        return segmental_snr_db<TypeParam>(clean, scaled(clean, gain), this->framing);
    };
    EXPECT_NEAR(snr_at(1.1), 20, 1e-3);
    EXPECT_NEAR(snr_at(0), 0, 1e-6);
    EXPECT_EQ(snr_at(1), 35);
    EXPECT_EQ(snr_at(100), -10);
}

TYPED_TEST(Metrics, SegmentalSnrLeavesOutThePauses) {
    auto clean = white_noise<TypeParam>(8000);
    clean.resize(16000, TypeParam(0.005));
    auto signal = scaled(clean, 1.1);
    std::fill(signal.begin() + 9000, signal.end(), TypeParam(1));
    EXPECT_NEAR(segmental_snr_db<TypeParam>(clean, signal, this->framing), 20, 1e-3);
}

TYPED_TEST(Metrics, SegmentalSnrRefusesSilenceAndUnequalLengths) {
    const std::vector<TypeParam> silence(1000);
    const auto noise = white_noise<TypeParam>(999);
    EXPECT_THROW(segmental_snr_db<TypeParam>(silence, silence, this->framing), Error);
    EXPECT_THROW(segmental_snr_db<TypeParam>(noise, silence, this->framing), Error);
}

}  // namespace
}  // namespace blanch::test
