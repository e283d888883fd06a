// Signals that recordings hold and formulas do not expect.

#include <bit>
#include <numbers>

#include "reliability/fixture.hpp"

namespace blanch::test {

class Signals : public SubjectTest {};
INSTANTIATE_TEST_SUITE_P(Every, Signals, testing::ValuesIn(subjects()));

TEST_P(Signals, SilenceGivesZeros) {
    const auto processor = fresh();
    const Values out = processor->run(Values(samples_in(1)));
    EXPECT_TRUE(!out.empty() && all_finite(out));
    EXPECT_LE(peak(out), gives(Result::pitch) ? 1e-12 : 0) << "only voicing is never quite zero";
    EXPECT_TRUE(processor->noise_psd().isZero(0));
}

TEST_P(Signals, AMuteIsPassedOnAsSilence) {
    if (gives(Result::psd)) GTEST_SKIP() << "an estimate outlasts a mute";
    const Values out = fresh()->run(joined({talk(samples_in(1)), Values(samples_in(1))}));
    ASSERT_TRUE(all_finite(out));
    EXPECT_LT(peak(std::span(out).last(gives(Result::audio) ? samples_in(0.5) : 100)), 1e-12);
}

// Silence starts and ends anywhere in a frame; the frames at its edges hold almost nothing.
TEST_P(Signals, NoiseAfterSilenceIsNotTakenForSpeech) {
    const Values before = room_noise(samples_in(1), 1);
    const Values after = room_noise(samples_in(0.5), 2);
    const Values long_after = room_noise(samples_in(2), 2);
    const Spectrum<double> expected = estimate_after(joined({before, after}));
    const Spectrum<double> expected_later = estimate_after(long_after);
    for (const std::size_t edge : {8U, 100U}) {
        const Values sliver = room_noise(edge, 3);
        const Values mute(samples_in(1) - edge);
        const Values in_mid_stream = joined({before, sliver, mute, mute, sliver, after});
        EXPECT_NEAR(offset_db(estimate_after(in_mid_stream), expected), 0, 3) << edge;
        // Minimum statistics, as published, holds such a first frame for its whole window.
        const Values at_the_start = joined({mute, sliver, long_after});
        EXPECT_NEAR(offset_db(estimate_after(at_the_start), expected_later), 0, 3) << edge;
    }
}

TEST_P(Signals, InvalidSamplesAreCountedAndReadAsZero) {
    Values clean = talk(samples_in(1));
    Values broken = clean;
    const auto nan = std::bit_cast<double>(0x7ff8ULL << 48U);
    const auto minus_infinity = std::bit_cast<double>(0xfff0ULL << 48U);
    for (const auto& [at, value] : {std::pair{0U, nan}, {4001U, minus_infinity}, {9000U, 1e30}}) {
        clean[at] = 0;
        broken[at] = value;
    }
    const auto processor = fresh();
    EXPECT_EQ(processor->run(broken), fresh()->run(clean));
    EXPECT_EQ(processor->invalid_samples(), 3U);
    processor->reset();
    EXPECT_EQ(processor->invalid_samples(), 0U);
}

TEST_P(Signals, DegenerateSpectraGiveAStableFilterAndBoundedOutput) {
    const auto tone = [](double hz, double i) {
        return std::cos(2 * std::numbers::pi * hz * i / test_rate_hz);
    };
    const std::vector<std::pair<std::string, std::function<double(double)>>> shapes{
        {"DC", [](double) { return 1; }},
        {"tone on a bin", [=](double i) { return tone(1000, i); }},
        {"tone between bins", [=](double i) { return tone(441, i); }},
        {"tone at Nyquist", [=](double i) { return tone(test_rate_hz / 2, i); }},
        {"clipped tone", [=](double i) { return std::clamp(50 * tone(220, i), -1.0, 1.0); }},
        {"clicks", [](double i) { return std::fmod(i, 1500) == 0 ? 1 : 0; }}};
    // The published method does, on a tone with no noise at all.
    const bool rings = GetParam().name.ends_with("whitened_enhancer");
    for (const auto& [name, shape] : shapes) {
        Values signal(samples_in(1));
        for (std::size_t i = 0; i < signal.size(); ++i) signal[i] = shape(static_cast<double>(i));
        const auto processor = fresh();
        const Values out = processor->run(signal);
        EXPECT_TRUE(all_finite(out) && is_sound(*processor)) << name;
        if (gives(Result::audio) && !rings) {
            EXPECT_LT(decibels(1e-30 + mean_power<double>(out) / mean_power<double>(signal)), 10)
                << name;
        }
    }
}

TEST_P(Signals, TheEstimateFollowsAJumpWithinFourSecondsUnderSpeech) {
    const auto after_jump = [speech = talk(samples_in(4))](double jump_db) {
        const Values before = scaled(room_noise(samples_in(1), 2), std::pow(10, -jump_db / 20));
        return estimate_after(joined({before, speech}));
    };
    const Spectrum<double> expected = after_jump(0);
    for (const double jump_db : {-20, 20, 50}) {
        EXPECT_NEAR(offset_db(after_jump(jump_db), expected), 0, 3) << jump_db;
    }
}

TEST_P(Signals, ShortInputIsAnsweredInFull) {
    const auto processor = fresh();
    for (const std::size_t count : {0U, 1U, 100U, 511U, 513U}) {
        processor->reset();
        const Values out = processor->run(room_noise(count));
        EXPECT_TRUE(all_finite(out)) << count;
        if (gives(Result::audio)) {
            EXPECT_TRUE(count > 0 || peak(out) == 0);
            EXPECT_EQ(out.size(), count + processor->latency());
        } else {
            EXPECT_EQ(out.empty(), count == 0) << count;
        }
    }
}

}  // namespace blanch::test
