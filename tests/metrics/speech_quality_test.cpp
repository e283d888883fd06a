#include <gmock/gmock.h>

#include "blanch/metrics/si_sdr.hpp"
#include "blanch/metrics/stoi.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

TEST(SiSdr, IsTheSnrOfAddedNoiseAtAnyScale) {
    const std::vector<float> clean = white_noise<float>(20000, 1);
    const std::vector<float> noisy = mixed(clean, white_noise<float>(clean.size(), 2), 0.1);
    for (const double gain : {1.0, -1e-4}) {
        EXPECT_NEAR(si_sdr_db<float>(clean, scaled(noisy, gain)), 20, 0.2);
    }
    EXPECT_NEAR(si_sdr_db<float>(clean, clean), 150, 1e-9);
    EXPECT_NEAR(si_sdr_db<float>(clean, scaled(clean, 0)), -150, 1e-9);
    EXPECT_THROW(si_sdr_db<float>(scaled(clean, 0), noisy), Error);
    EXPECT_THROW(si_sdr_db<float>(clean, std::span(noisy).first(9)), Error);
}

TEST(Stoi, FallsWithTheSnrAtAnyRateAndLevel) {
    for (const double rate_hz : {8000, 44100}) {
        const auto clean = syllables<double>(static_cast<std::size_t>(1.2 * rate_hz), rate_hz);
        const auto noise = white_noise<double>(clean.size(), 1, std::sqrt(rate_hz / 8000));
        const auto score = [&](double noise_gain, double gain = 1) {
            return stoi<double>(clean, scaled(mixed(clean, noise, noise_gain), gain), rate_hz)
                .value_or(-1);
        };
        EXPECT_NEAR(score(0), 1, 1e-9);
        EXPECT_GT(score(0.1), score(1));
        EXPECT_GT(score(1), score(10));
        EXPECT_NEAR(score(1, 1e-3), score(1), 1e-9);
        EXPECT_EQ(score(1, 0), 0);
    }
}

TEST(Stoi, NeedsAWholeSegmentOfSpeech) {
    for (const std::vector<float>& clean :
         {std::vector<float>(), std::vector<float>(16000), white_noise<float>(5000)}) {
        EXPECT_FALSE(stoi<float>(clean, clean, 16000));
    }
}

}  // namespace
}  // namespace blanch::test
