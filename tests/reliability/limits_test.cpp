// The limits in docs/integration.md: reachable, and refused before anything large is allocated.

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <bit>
#include <climits>

#include "blanch/nmf/batch_nmf.hpp"
#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/whitener.hpp"
#include "reliability/fixture.hpp"
#include "support/sanitizers.hpp"

namespace blanch::test {

/// Expects an `Error` that names `field`, while the process may hold no more than 64 MiB.
void expect_refusal(const std::string& field, const std::function<void()>& construct) {
    rlimit before{};
    ASSERT_EQ(getrlimit(RLIMIT_DATA, &before), 0);
#ifndef BLANCH_TEST_SANITIZED
    const rlimit cap{std::min<rlim_t>(64 << 20, before.rlim_max), before.rlim_max};
    ASSERT_EQ(setrlimit(RLIMIT_DATA, &cap), 0);
#endif
    EXPECT_THAT(construct, testing::ThrowsMessage<Error>(testing::HasSubstr(field + " is ")));
    setrlimit(RLIMIT_DATA, &before);
}

class Rates : public SubjectTest {};
INSTANTIATE_TEST_SUITE_P(Every, Rates, testing::ValuesIn(subjects()));

TEST_P(Rates, FromTheLowestToTheHighestWork) {
    for (const double rate_hz :
         {limits::min_sample_rate_hz, 11025.0, 16001.0, 47999.5, limits::max_sample_rate_hz}) {
        const auto processor = fresh(rate_hz);
        const Values out = processor->run(talk(static_cast<std::size_t>(rate_hz / 8), 1, rate_hz));
        EXPECT_TRUE(all_finite(out) && is_sound(*processor)) << rate_hz;
        EXPECT_GT(processor->noise_psd().minCoeff(), 0) << rate_hz;
    }
}

TEST_P(Rates, BeyondTheLimitsAreRefused) {
    const auto nan = std::bit_cast<double>(0x7ff8ULL << 48U);
    for (const double rate_hz : {-16000.0, 0.0, 7999.0, 192001.0, 1e12, 1e300, nan}) {
        expect_refusal("sample_rate_hz", [=] { fresh(rate_hz); });
    }
}

Whitener<MmseTracker<float>> whitener_of(int frame_size, const WhitenerConfig& config) {
    return Whitener(MmseTracker<float>({48000, frame_size, frame_size / 2}), config);
}

TEST(Limits, TheSmallestAndTheLargestWhitenerWork) {
    for (const auto& [frame_size, order] :
         {std::pair{limits::min_frame_size, 2}, {limits::max_frame_size, limits::max_order}}) {
        auto whitener = whitener_of(frame_size, {.order = order});
        const std::vector<float> noise = coloured_noise<float>(100'000);
        const double gain_db =
            decibels(mean_power<float>(run_aligned(whitener, noise)) / mean_power<float>(noise));
        EXPECT_NEAR(gain_db, -5.7, 1) << "the noise's prediction gain; frames of " << frame_size;
    }
}

TEST(Limits, EachOfTheMostChannelsIsFiltered) {
    auto whitener = whitener_of(512, {.channels = limits::max_channels});
    std::vector channels(limits::max_channels, coloured_noise<float>(2000));
    const std::vector<std::span<const float>> in(channels.begin(), channels.end());
    const std::vector<std::span<float>> out(channels.begin(), channels.end());
    whitener.process(in, out);
    EXPECT_NE(channels[0], coloured_noise<float>(2000));
    EXPECT_EQ(channels, std::vector(limits::max_channels, channels[0]));
}

TEST(Limits, SizesBeyondThemAreRefused) {
    const auto each_bad_value = [](const std::string& field, int limit, const auto& construct) {
        for (const int value : {INT_MIN, 0, limit + 2, INT_MAX - 1, INT_MAX}) {
            SCOPED_TRACE(value);
            expect_refusal(field, [&] { construct(value); });
        }
    };
    each_bad_value("frame_size", limits::max_frame_size, [](int n) { whitener_of(n, {}); });
    each_bad_value("order", limits::max_order, [](int n) { whitener_of(2048, {.order = n}); });
    each_bad_value("channels", limits::max_channels,
                   [](int n) { whitener_of(2048, {.channels = n}); });
    each_bad_value("FFT size", limits::max_fft_size, [](int n) { return RealFft<float>(n); });
    each_bad_value("atoms", limits::max_atoms, [](int n) {
        return BatchNmf<float, Divergence::kullback_leibler>(
            {.bins = 257, .atoms = n, .max_frames = 300});
    });
}

}  // namespace blanch::test
