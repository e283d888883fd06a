#include "blanch/lpc/lattice_filter.hpp"

#include <gtest/gtest.h>

#include <functional>

#include "support/differences.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

/// Filters `signal`, with a fade to `model_at(block)` at the start of each block.
template <class Filter, Sample T>
std::vector<T> through_lattice(std::vector<T> signal, int fade_samples, std::size_t block,
                               const std::function<ArModel(std::size_t)>& model_at) {
    Filter filter(model_at(0).order(), fade_samples);
    for (std::size_t first = 0; first < signal.size(); first += block) {
        const auto part = std::span(signal).subspan(first, std::min(block, signal.size() - first));
        filter.fade_to(model_at(first / block));
        filter.process(part, part);
    }
    return signal;
}

/// Reflection coefficients of random sign, each `decline` times the size of the one before.
ArModel random_model(std::size_t seed, int order, double largest, double decline) {
    Random random(seed);
    ArModel model(order);
    for (double& reflection : model.reflections) {
        reflection = random.chance(0.5) ? largest : -largest;
        largest *= decline;
    }
    return model;
}

TEST(LatticeFilter, WhitensAKnownProcessAndKeepsItsPower) {
    // 1 - 1.2/z + 0.5/z² has reflection coefficients -0.8 and 0.5.
    ArModel model(2);
    model.reflections << -0.8, 0.5;
    LatticeWhiteningFilter<double> filter(4, 16);
    filter.fade_to(model);
    filter.finish_fade();
    std::vector<double> signal = coloured_noise<double>(1000);
    filter.process(signal, signal);
    std::vector<double> expected = scaled(white_noise<double>(1000), 1 / std::sqrt(0.36 * 0.75));
    expected[1] = signal[1];  // The process has no feedback in its first two samples.
    EXPECT_LT(largest_difference(signal, expected), 1e-12);
}

template <class T>
class LatticeInverse : public testing::Test {};
TYPED_TEST_SUITE(LatticeInverse, Precisions);

TYPED_TEST(LatticeInverse, ReturnsTheInputThroughAbruptExtremeChanges) {
    using T = TypeParam;
    const std::vector<T> signal = white_noise<T>(8000);
    const auto model_at = [](std::size_t block) { return random_model(block, 30, 0.999, 0.8); };
    for (const int fade : {1, 16, 128}) {
        for (const std::size_t block : {3U, 128U}) {
            const auto white =
                through_lattice<LatticeWhiteningFilter<T>>(signal, fade, block, model_at);
            const auto back =
                through_lattice<InverseWhiteningFilter<T>>(white, fade, block, model_at);
            EXPECT_GT(largest_difference(white, signal), 0.1);
            EXPECT_LT(largest_difference(back, signal), sizeof(T) == 4 ? 1e-3 : 1e-9)
                << "fade " << fade << ", block " << block;
        }
    }
}

TYPED_TEST(LatticeInverse, NeverAmplifiesAnImpulseHoweverItChanges) {
    using T = TypeParam;
    std::vector<T> impulse(20'000);
    impulse[300] = 1;
    for (const double largest : {0.5, 0.99, 1.0}) {
        const auto model_at = [=](std::size_t block) {
            return random_model(block, 30, largest, 1);
        };
        for (const int fade : {1, 128}) {
            const auto response = through_lattice<InverseWhiteningFilter<T>>(
                impulse, fade, detail::to_size(fade + 1), model_at);
            EXPECT_LE(largest_difference(response, scaled(impulse, 0)), 1);
        }
    }
}

TYPED_TEST(LatticeInverse, RecoversFromNanAndInfinity) {
    using T = TypeParam;
    const auto model_at = [](std::size_t block) { return random_model(block, 8, 0.9, 0.7); };
    std::vector<T> signal = white_noise<T>(500);
    signal[100] = signal[200] = 0;
    const auto expected = through_lattice<InverseWhiteningFilter<T>>(signal, 16, 50, model_at);
    signal[100] = std::numeric_limits<T>::quiet_NaN();
    signal[200] = std::numeric_limits<T>::infinity();
    EXPECT_EQ(through_lattice<InverseWhiteningFilter<T>>(signal, 16, 50, model_at), expected);
}

}  // namespace
}  // namespace blanch::test
