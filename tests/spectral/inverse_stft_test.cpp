#include "blanch/spectral/inverse_stft.hpp"

#include <gmock/gmock.h>

#include "support/differences.hpp"
#include "support/instruction_sets.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

template <class T>
class InverseStftTest : public testing::Test {};
TYPED_TEST_SUITE(InverseStftTest, Precisions);

TYPED_TEST(InverseStftTest, ReconstructsEverySampleFromFirstToLast) {
    using T = TypeParam;
    const auto check = [](const Framing& framing, Window window, std::size_t length) {
        const std::vector<T> signal = white_noise<T>(length);
        const auto ones = [&](const auto& /*frame*/) { return Spectrum<T>::Ones(framing.bins()); };
        EXPECT_LT(largest_difference(filter_frames<T>(signal, framing, ones, window), signal),
                  sizeof(T) == 4 ? 5e-6 : 1e-13)
            << framing.frame_size << " by " << framing.hop_size << ", " << length << " samples";
    };
    on_every_instruction_set([&] {
        for (const std::size_t length : {0U, 1U, 127U, 128U, 1001U}) {
            check({8000, 256, 128}, Window::hann, length);
            check({8000, 256, 64}, Window::hamming, length);
            check({8000, 90, 7}, Window::sqrt_hann, length);
            check({8000, 18, 18}, Window::rectangular, length);
        }
    });
}

TYPED_TEST(InverseStftTest, GivesEachBinItsOwnGain) {
    using T = TypeParam;
    const Framing framing = Framing::for_rate(8000);
    const Spectrum<T> gains = Spectrum<T>::LinSpaced(129, 0, 1);
    const std::vector<T> signal = white_noise<T>(256);
    FrameAnalyzer<T> frame(framing);
    frame.analyze(signal);
    std::vector<std::complex<T>> weighted(frame.dft().begin(), frame.dft().end());
    for (Index k = 0; k < gains.size(); ++k) weighted[detail::to_size(k)] *= gains[k];

    on_every_instruction_set([&] {
        std::vector<T> expected(128);
        std::vector<T> actual(128);
        InverseStft<T>(framing).add(weighted, expected);
        InverseStft<T>(framing).add(frame.dft(), gains, actual);
        EXPECT_GT(mean_power<T>(expected), 0.01);
        EXPECT_EQ(actual, expected);
    });
}

TEST(InverseStft, RefusesFramesThatLoseSamples) {
    EXPECT_THAT(
        [] {
            InverseStft<float>({8000, 256, 256});
        },
        testing::ThrowsMessage<Error>(testing::HasSubstr("hop_size is 256")));
}

}  // namespace
}  // namespace blanch::test
