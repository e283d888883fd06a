#include "blanch/spectral/stft.hpp"

#include <gmock/gmock.h>

#include "support/golden.hpp"
#include "support/signals.hpp"

namespace blanch::test {

TEST(Framing, IsTheFriendlySizeNearest32Milliseconds) {
    EXPECT_EQ(Framing::for_rate(8000).frame_size, 256);
    EXPECT_EQ(Framing::for_rate(44100).frame_size, 1440);
    EXPECT_EQ(Framing::for_rate(192000).frame_size, 6144);
}

TEST(Framing, NamesTheFieldItsValueAndItsRange) {
    EXPECT_THAT(
        [] { Framing::for_rate(4000); },
        testing::ThrowsMessage<Error>("sample_rate_hz is 4000, but must be from 8000 to 192000"));
    EXPECT_TRUE(Framing::rate_problem(std::nan("")));
}

template <class T>
class StftTest : public testing::Test {};
TYPED_TEST_SUITE(StftTest, Precisions, );

TYPED_TEST(StftTest, WhiteNoiseReadsTwiceItsVarianceOverTheRate) {
    const auto noise = white_noise<TypeParam>(200'000, 1, 0.5);
    const auto periodograms = spectrogram<TypeParam>(noise, Framing::for_rate(44100));
    EXPECT_NEAR(periodograms.mean() / (2 * 0.25 / 44100), 1, 0.01);
}

TYPED_TEST(StftTest, ReplacesAndCountsInvalidSamples) {
    using T = TypeParam;
    auto noise = white_noise<T>(1001);
    noise[3] = std::numeric_limits<T>::quiet_NaN();
    noise[300] = -std::numeric_limits<T>::infinity();
    noise[1000] = T(1e30);
    Stft<T> stft(Framing::for_rate(8000));
    int finite_frames = 0;
    const auto count = [&](const auto& frame) {
        finite_frames += frame.periodogram().allFinite() ? 1 : 0;
    };
    stft.process(noise, count);
    stft.flush(count);
    stft.flush(count);
    EXPECT_EQ(finite_frames, 7);
    EXPECT_EQ(stft.invalid_samples(), 3U);
}

TEST(StftGolden, PeriodogramMatches) {
    SKIP_WITHOUT_SHARED_FILES();
    const Matrix<double> density = spectrogram<double>(
        golden_samples("input.wav"), Framing::for_rate(8000), Window::rectangular);
    EXPECT_LT(largest_relative_error(density * 4000, golden_columns("periodogram.csv")), 1e-6);
}

}  // namespace blanch::test
