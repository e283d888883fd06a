#include "blanch/enhance/wiener_gain.hpp"

#include <gtest/gtest.h>

#include "support/instruction_sets.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

template <class T>
class WienerGainTest : public testing::Test {
public:
    /// The gain of bin 64 after some frames of this periodogram, in steady noise of power one.
    static T gain_after(int frames, const Spectrum<T>& periodogram, T quick = 1) {
        WienerGain<T> gain(Framing::for_rate(8000));
        const Spectrum<T> noise = Spectrum<T>::Ones(129);
        for (int t = 0; t < frames; ++t) gain.update(periodogram, noise, noise * quick);
        return gain.gains()[64];
    }
};
TYPED_TEST_SUITE(WienerGainTest, Precisions);

TYPED_TEST(WienerGainTest, OpensWithinTheFirstFrameOfSpeechAndClosesOnNoise) {
    const Spectrum<TypeParam> noise = Spectrum<TypeParam>::Ones(129);
    on_every_instruction_set([&] {
        EXPECT_GT(this->gain_after(1, 100 * noise), 0.97);
        EXPECT_NEAR(2 * decibels(this->gain_after(20, noise)), -25, 1e-4);
    });
}

TYPED_TEST(WienerGainTest, KeepsAWeakPeakOnlyAmongStrongOnes) {
    Spectrum<TypeParam> periodogram = Spectrum<TypeParam>::Ones(129);
    periodogram[64] = 4;
    EXPECT_LT(this->gain_after(1, periodogram), 0.25);
    for (const Index harmonic : {56, 60, 68, 72}) periodogram.segment(harmonic, 2) = 1000;
    EXPECT_GT(this->gain_after(1, periodogram), 0.35);
}

TYPED_TEST(WienerGainTest, RemovesABurstThatTheQuickPsdCallsNoise) {
    const Spectrum<TypeParam> burst = Spectrum<TypeParam>::Constant(129, 100);
    EXPECT_NEAR(2 * decibels(this->gain_after(1, burst, 100)), -25, 1e-4);
}

}  // namespace
}  // namespace blanch::test
