#include <gtest/gtest.h>

#include "blanch/pitch/par_nmf_pitch_tracker.hpp"
#include "harmonic_signals.hpp"
#include "support/allocations.hpp"
#include "support/instruction_sets.hpp"

namespace blanch::test {
namespace {

constexpr std::size_t one_second = 8000;

/// A sawtooth of 15 harmonics at a power of 0.8, with hiss 30 dB below it.
template <Sample T = float>
std::vector<T> buzz(std::size_t seconds, double pitch_hz) {
    std::vector<T> samples = white_noise<T>(seconds * one_second, 5, 0.028);
    for (int harmonic = 1; harmonic <= 15; ++harmonic) {
        const double step = 2 * std::numbers::pi * harmonic * pitch_hz / pitch_rate_hz;
        if (step >= std::numbers::pi) break;
        double phase = 0;
        for (T& sample : samples) sample += static_cast<T>(std::sin(phase += step) / harmonic);
    }
    return samples;
}

template <Sample T>
std::vector<T> without_mains(const std::vector<T>& signal) {
    std::vector<T> out(signal.size());
    detail::MainsCanceller<T>().process(signal, out);
    return out;
}

template <Sample T>
double last_second_db(const std::vector<T>& signal) {
    return decibels(mean_power<T>(std::span(signal).last(one_second)));
}

double voiced_share(std::span<const PitchFrame> track) {
    const auto voiced = std::ranges::count_if(track, [](auto& frame) { return frame.f0_hz > 0; });
    return static_cast<double>(voiced) / static_cast<double>(track.size());
}

TEST(Mains, HumIsCancelledDownToTheHissDespiteDrift) {
    on_every_instruction_set([] {
        for (const double mains_hz : {49.95, 50.0, 50.05, 59.95, 60.0, 60.05}) {
            EXPECT_LT(last_second_db(without_mains(buzz<float>(4, mains_hz))), -29) << mains_hz;
            EXPECT_LT(last_second_db(without_mains(buzz<double>(4, mains_hz))), -29) << mains_hz;
        }
    });
}

TEST(Mains, NeitherLevelNorAnOffsetMatters) {
    const std::vector<float> hum = buzz(3, 50.03);
    const std::vector<float> expected = without_mains(hum);
    for (const double gain : {1e-6, 32768.0, 1e8}) {
        const std::vector<float> out = without_mains(scaled(hum, gain));
        EXPECT_LT(last_second_db(mixed(expected, out, -1 / gain)), -70) << gain;
    }
    const std::vector<float> offset(hum.size(), 10);
    EXPECT_LT(last_second_db(mixed(without_mains(mixed(hum, offset)), offset, -1)), -29);
}

TEST(Mains, NotesSpeechAndNoisePassUnchanged) {
    for (const double pitch_hz : {62, 75, 100, 110, 120, 150, 180, 200, 220, 240, 250, 300, 350}) {
        for (const std::vector<float>& note :
             {buzz(2, pitch_hz), noisy_harmonics<float>(2 * one_second, pitch_hz, 8000, 5)}) {
            EXPECT_TRUE(without_mains(note) == note) << pitch_hz;
        }
    }
    const auto talk =
        mixed(syllables<float>(4 * one_second, 8000), coloured_noise<float>(4 * one_second), 0.1);
    EXPECT_TRUE(without_mains(talk) == talk);
}

TEST(Mains, HumWithOneStrongHarmonicIsNoNote) {
    for (const double mains_hz : {50.02, 59.97}) {
        for (const int harmonic : {2, 3}) {
            const auto hum = mixed(buzz(4, harmonic * mains_hz), buzz(4, mains_hz), 0.2);
            // These reach 2.7 kHz, where the comb cancels little.
            EXPECT_LT(last_second_db(without_mains(hum)), -20) << harmonic * mains_hz;
        }
    }
}

TEST(Mains, TwoNotesOnItsHarmonicsAreNoHum) {
    for (const auto& [first_hz, second_hz] : {std::pair(120, 180), {150, 200}, {300, 350}}) {
        std::vector<float> notes = buzz(2, first_hz);
        std::ranges::copy(buzz(3, second_hz), std::back_inserter(notes));
        EXPECT_TRUE(without_mains(notes) == notes) << first_hz;
    }
}

TEST(Mains, CancellingGoesOnAfterAMute) {
    std::vector<float> hum = buzz(4, 60.02);
    std::fill_n(&hum[3 * one_second - 800], 400, 0.0F);
    EXPECT_LT(last_second_db(without_mains(hum)), -25);
}

TEST(Mains, HumMayStartAndStop) {
    const std::vector<float> hiss = white_noise<float>(2 * one_second, 2, 0.028);
    std::vector<float> signal = hiss;
    std::ranges::copy(buzz(5, 60.02), std::back_inserter(signal));
    EXPECT_LT(last_second_db(without_mains(signal)), -28);

    // The prediction must not outlive the hum, and turn into hum itself.
    for (const std::vector<float>& after : {hiss, std::vector<float>(hiss.size())}) {
        std::vector<float> stopping = signal;
        std::ranges::copy(after, std::back_inserter(stopping));
        const std::vector<float> out = without_mains(stopping);
        const std::size_t tail = after.size() - 300;
        EXPECT_LE(mean_power<float>(std::span(out).last(tail)),
                  1.1 * mean_power<float>(std::span(after).last(tail)));
    }
}

TEST(Mains, HumAloneIsUnvoicedUnlessNothingWhitens) {
    for (const double mains_hz : {49.97, 60.0}) {
        const auto track = ParNmfPitchTracker<float>({8000}).run(buzz(4, mains_hz));
        EXPECT_LT(voiced_share(std::span(track).subspan(150)), 0.02) << mains_hz;
    }
    EXPECT_GT(voiced_share(PitchTracker(NoWhitening<float>(), {8000}).run(buzz(2, 60))), 0.95);
}

TEST(Mains, TheSettingOverridesEitherDefault) {
    const std::vector<float> hum = buzz(3, 60);
    const auto kept =
        ParNmfPitchTracker<float>({.sample_rate_hz = 8000, .cancel_hum = false}).run(hum);
    const auto cancelled =
        PitchTracker(NoWhitening<float>(), {.sample_rate_hz = 8000, .cancel_hum = true}).run(hum);
    EXPECT_GT(voiced_share(std::span(kept).subspan(150)), 0.5);
    EXPECT_LT(voiced_share(std::span(cancelled).subspan(150)), 0.5);
}

TEST(Mains, AVoiceIsTrackedAsIfThereWereNoHum) {
    const std::vector<float> voice = syllables<float>(5 * one_second, 8000);
    ParNmfPitchTracker<float> tracker({8000});
    const auto expected = tracker.run(mixed(voice, white_noise<float>(voice.size(), 5, 0.028)));
    for (const double mains_hz : {50.04, 59.96}) {
        const auto track = tracker.run(mixed(voice, buzz(5, mains_hz)));
        int different = 0;
        for (std::size_t i = 200; i < track.size(); ++i) {
            different += std::abs(track[i].f0_hz - expected[i].f0_hz) > 3;
        }
        EXPECT_LT(different, 15) << mains_hz;
    }
}

TEST(Mains, TrackingInHumDoesNotDependOnBlocksOrEarlierStreamsNorAllocate) {
    const auto signal = mixed(syllables<float>(2 * one_second, 8000), buzz(2, 50.02), 0.3);
    ParNmfPitchTracker<float> tracker({8000});
    const std::vector<PitchFrame> whole = tracker.run(signal);
    std::vector<PitchFrame> cut;
    cut.reserve(whole.size());
    const auto keep = [&](const PitchFrame& frame) { cut.push_back(frame); };
    const auto allocations = allocations_during([&] {
        for (std::size_t at = 0; at < signal.size(); at += 25) {
            tracker.process(std::span(signal).subspan(at, 25), keep);
        }
        tracker.flush(keep);
    });
    EXPECT_EQ(cut, whole);
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    EXPECT_EQ(allocations, 0U);
}

}  // namespace
}  // namespace blanch::test
