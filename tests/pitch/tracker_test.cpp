#include <gmock/gmock.h>

#include <limits>

#include "blanch/metrics/pitch_errors.hpp"
#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/pitch/par_nmf_pitch_tracker.hpp"
#include "harmonic_signals.hpp"
#include "support/allocations.hpp"
#include "support/instruction_sets.hpp"

namespace blanch::test {
namespace {

using Track = std::vector<PitchFrame>;

template <Sample T>
Track unwhitened_track(const std::vector<T>& signal, const PitchConfig& config) {
    return PitchTracker(NoWhitening<T>(), config).run(signal);
}

/// The pitch of `syllables`, or -1 near the faint ends of each.
double syllable_pitch_hz(double time_s) {
    const double syllable = std::floor(time_s / 0.4);
    const double progress = (time_s - 0.4 * syllable) / 0.25;
    if (progress > 1.15 && progress < 1.45) return 0;
    if (progress < 0.2 || progress > 0.8) return -1;
    return 150 + 40 * std::sin(2.1 * syllable) - 30 * progress;
}

PitchErrorMeter syllable_errors(const Track& track) {
    PitchErrorMeter errors;
    for (const PitchFrame& frame : track) errors.add(frame.f0_hz, syllable_pitch_hz(frame.time_s));
    return errors;
}

template <Sample T>
std::vector<T> noisy_syllables(double seconds, double rate_hz) {
    const auto count = static_cast<std::size_t>(seconds * rate_hz);
    return mixed(syllables<T>(count, rate_hz), coloured_noise<T>(count), 0.1);
}

void expect_close(const Track& actual, const Track& expected) {
    ASSERT_EQ(actual.size(), expected.size());
    int different = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) {
        different += std::abs(actual[i].f0_hz - expected[i].f0_hz) > 0.05 ||
                     std::abs(actual[i].voicing - expected[i].voicing) > 0.05;
    }
    EXPECT_LE(different, 1);
}

class EachPreset : public testing::TestWithParam<Preset> {
protected:
    static PitchConfig at(double rate_hz) { return {rate_hz, GetParam()}; }
};
INSTANTIATE_TEST_SUITE_P(PitchTracker, EachPreset,
                         testing::Values(Preset::standard, Preset::paper));

TEST_P(EachPreset, FollowsAGlideInStepAtAnyRate) {
    for (const double rate_hz : {8000.0, 11025.0, 44100.0, 192000.0}) {
        const auto count = static_cast<std::size_t>(1.2 * rate_hz);
        const auto signal =
            mixed(syllables<float>(count, rate_hz), white_noise<float>(count), 0.03);
        double error_hz = 0;
        int frames = 0;
        for (const PitchFrame& frame : ParNmfPitchTracker<float>(at(rate_hz)).run(signal)) {
            const double truth_hz = syllable_pitch_hz(frame.time_s);
            if (truth_hz <= 0 || frame.time_s < 0.4) continue;
            ASSERT_NEAR(frame.f0_hz, truth_hz, 1.5) << rate_hz << " Hz, at " << frame.time_s;
            error_hz += frame.f0_hz - truth_hz;
            ++frames;
        }
        // The pitch falls by 0.12 Hz in a millisecond.
        EXPECT_NEAR(error_hz / frames, 0, 0.12) << rate_hz;
    }
}

TEST_P(EachPreset, GivesAFrameEveryTenMillisecondsUpToTheEnd) {
    ParNmfPitchTracker<float> tracker(at(44100));
    for (const std::size_t count : {0U, 1U, 441U, 442U, 3087U, 13230U}) {
        const Track track = tracker.run(white_noise<float>(count));
        ASSERT_EQ(track.size(), (count + 440) / 441);
        for (std::size_t i = 0; i < track.size(); ++i) {
            EXPECT_EQ(track[i].time_s, static_cast<double>(i) / 100);
        }
    }
}

TEST_P(EachPreset, AnswersAsLateAsItSays) {
    for (const double rate_hz : {8000.0, 22050.0, 48000.0}) {
        for (const double min_hz : {25.0, 60.0}) {
            ParNmfPitchTracker<float> tracker({rate_hz, GetParam(), min_hz});
            double longest = 0;
            double fed = 0;
            for (const float sample : white_noise<float>(static_cast<std::size_t>(rate_hz / 5))) {
                ++fed;
                tracker.process({&sample, 1}, [&](const PitchFrame& frame) {
                    longest = std::max(longest, fed - frame.time_s * rate_hz);
                });
            }
            const auto stated = static_cast<double>(tracker.latency());
            EXPECT_LE(longest, stated + 1e-6) << rate_hz;
            EXPECT_GE(longest, stated - rate_hz / 8000 - 1) << rate_hz;
            EXPECT_LE(stated / rate_hz, 0.135);
        }
    }
}

TEST_P(EachPreset, DoesNotDependOnBlocksCopiesOrEarlierStreams) {
    for (const double rate_hz : {8000.0, 44100.0}) {
        const auto signal = noisy_syllables<float>(0.8, rate_hz);
        ParNmfPitchTracker<float> tracker(at(rate_hz));
        const Track whole = tracker.run(signal);
        Track cut;
        const auto keep = [&](const PitchFrame& frame) { cut.push_back(frame); };
        Random random(3);
        for (std::span<const float> rest = signal; !rest.empty();) {
            const std::size_t count = std::min(rest.size(), random.below(std::size_t{700}));
            ParNmfPitchTracker<float> copy = tracker;
            copy.process(rest.first(count), keep);
            tracker = copy;
            rest = rest.subspan(count);
        }
        tracker.flush(keep);
        tracker.flush(keep);
        EXPECT_EQ(cut, whole);
    }
}

TEST_P(EachPreset, DoesNotDependOnLevel) {
    const auto signal = noisy_syllables<float>(1.2, 16000);
    ParNmfPitchTracker<float> tracker(at(16000));
    const Track expected = tracker.run(signal);
    for (const double gain : {1e-6, 32768.0, 1e8}) {
        expect_close(tracker.run(scaled(signal, gain)), expected);
    }
}

TEST_P(EachPreset, DoesNotDependOnPrecisionOrInstructionSet) {
    const Track expected = unwhitened_track(noisy_syllables<double>(0.8, 16000), at(16000));
    on_every_instruction_set([&] {
        expect_close(unwhitened_track(noisy_syllables<float>(0.8, 16000), at(16000)), expected);
        expect_close(unwhitened_track(noisy_syllables<double>(0.8, 16000), at(16000)), expected);
    });
}

TEST_P(EachPreset, CallsSilenceUnvoiced) {
    for (const PitchFrame& frame :
         ParNmfPitchTracker<float>(at(16000)).run(std::vector<float>(8000))) {
        EXPECT_EQ(frame.f0_hz, 0);
        EXPECT_LT(frame.voicing, 1e-9);
    }
}

TEST_P(EachPreset, RecoversFromInvalidSamplesAndMutes) {
    auto signal = noisy_syllables<float>(2.4, 16000);
    signal[2000] = std::numeric_limits<float>::quiet_NaN();
    signal[4000] = std::numeric_limits<float>::infinity();
    signal[4001] = 1e30F;
    std::fill_n(&signal[6000], 4000, 0.0F);
    ParNmfPitchTracker<float> tracker(at(16000));
    const Track track = tracker.run(signal);
    EXPECT_EQ(tracker.invalid_samples(), 3U);
    for (const PitchFrame& frame : track) {
        EXPECT_TRUE(frame.voicing >= 0 && frame.voicing <= 1) << frame.time_s;
        EXPECT_TRUE(frame.f0_hz == 0 ||
                    (frame.f0_hz >= at(0).min_hz && frame.f0_hz <= at(0).max_hz))
            << frame.time_s;
    }
    EXPECT_LT(syllable_errors({track.begin() + 120, track.end()}).voiced_errors().value(), 10);
}

TEST_P(EachPreset, DoesNotAllocate) {
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    const auto signal = noisy_syllables<float>(0.5, 44100);
    ParNmfPitchTracker<float> tracker(at(44100));
    const auto ignore = [](const PitchFrame&) noexcept {};
    static_assert(noexcept(tracker.process(signal, ignore)));
    EXPECT_EQ(allocations_during([&] {
                  tracker.process(signal, ignore);
                  tracker.flush(ignore);
                  tracker.reset();
              }),
              0U);
}

TEST_P(EachPreset, NearsTheCramerRaoBound) {
    double squared_error = 0;
    int frames = 0;
    for (const double pitch_hz : {117.3, 201.1, 333.7}) {
        const auto note = noisy_harmonics<float>(16000, pitch_hz, 8000, 20);
        // The published whitener takes a held note for noise, and nothing makes up for it.
        const Track track = GetParam() == Preset::paper
                                ? unwhitened_track(note, at(8000))
                                : ParNmfPitchTracker<float>(at(8000)).run(note);
        for (const PitchFrame& frame : std::span(track).subspan(2, 196)) {
            squared_error += std::pow(frame.f0_hz - pitch_hz, 2);
            ++frames;
        }
    }
    EXPECT_NEAR(std::sqrt(squared_error / frames) / cramer_rao_hz(240, 8000, 20), 1, 0.3);
}

TEST_P(EachPreset, SearchesAnyRangeWithinTheLimits) {
    struct Case {
        double min_hz, max_hz, pitch_hz;
    };
    for (const Case& range : {Case{25, 2000, 31}, Case{25, 2000, 440}, Case{25, 2000, 1900},
                              Case{25, 26.5, 26}, Case{1900, 2000, 1950}, Case{80, 1100, 880},
                              Case{200, 210, 205}, Case{50, 467, 455}, Case{60, 380, 61}}) {
        const Track track =
            unwhitened_track(noisy_harmonics<float>(4800, range.pitch_hz, 16000, 20),
                             {16000, GetParam(), range.min_hz, range.max_hz});
        EXPECT_NEAR(track[15].f0_hz / range.pitch_hz, 1, 0.005)
            << range.pitch_hz << " in " << range.min_hz << " to " << range.max_hz;
    }
}

TEST(PitchTracker, WhiteningAndSmoothingEachLowerTheErrors) {
    const auto signal =
        mixed(syllables<float>(48000, 8000), coloured_noise<float>(48000, 1, 0.1, -1.8, 0.83));
    const auto errors = [](const Track& track) {
        return syllable_errors(track).frame_errors().value();
    };
    const double plain = errors(unwhitened_track(signal, {8000, Preset::paper}));
    const double whitened = errors(ParNmfPitchTracker<float>({8000, Preset::paper}).run(signal));
    const double tracked = errors(ParNmfPitchTracker<float>({8000}).run(signal));
    EXPECT_LT(whitened, plain / 2);
    EXPECT_LT(tracked, whitened);
    EXPECT_LT(tracked, 3);
}

TEST(PitchTracker, CallsNoiseUnvoiced) {
    const Track track = ParNmfPitchTracker<float>({8000}).run(coloured_noise<float>(80000));
    EXPECT_LT(std::ranges::count_if(track, [](const PitchFrame& frame) { return frame.f0_hz > 0; }),
              20);
}

TEST(PitchTracker, HoldsALongNoteAndLeapsByOctaves) {
    const std::vector<double> notes_hz{110, 220, 110, 330, 165};
    std::vector<float> signal;
    for (const double pitch_hz : notes_hz) {
        const auto note = noisy_harmonics<float>(32000, pitch_hz, 8000, 20, signal.size());
        signal.insert(signal.end(), note.begin(), note.end());
    }
    PitchErrorMeter errors;
    for (const PitchFrame& frame : ParNmfPitchTracker<float>({8000}).run(signal)) {
        errors.add(frame.f0_hz, notes_hz[static_cast<std::size_t>(frame.time_s / 4)]);
    }
    EXPECT_LT(errors.voiced_errors().value(), 2);
}

TEST(PitchTracker, TakesNoCleanNoteForItsSubharmonic) {
    ParNmfPitchTracker<float> tracker({8000});
    for (int step = 0; step < 50; ++step) {
        const double pitch_hz = 62 * std::pow(1.037, step);
        const Track track = tracker.run(noisy_harmonics<float>(8000, pitch_hz, 8000, 40));
        EXPECT_NEAR(track[90].f0_hz, pitch_hz, 0.5);
    }
}

TEST(PitchTracker, NamesWhatIsWrongWithItsConfiguration) {
    const auto refusal = [](const PitchConfig& config, double whitener_rate_hz = pitch_rate_hz) {
        try {
            PitchTracker(pitch_whitener(MmseTracker<float>(Framing::for_rate(whitener_rate_hz))),
                         config);
        } catch (const Error& error) {
            return std::string(error.what());
        }
        return std::string();
    };
    using testing::HasSubstr;
    EXPECT_EQ(refusal({16000}), "");
    EXPECT_THAT(refusal({}), HasSubstr("sample_rate_hz is 0"));
    EXPECT_THAT(refusal({.sample_rate_hz = 8000, .min_hz = 1100}), HasSubstr("above min_hz"));
    EXPECT_THAT(refusal({.sample_rate_hz = 8000, .min_hz = 1}), HasSubstr("min_hz is 1"));
    EXPECT_THAT(refusal({16000}, 16000), HasSubstr("the whitener runs at 16000 Hz"));
}

}  // namespace
}  // namespace blanch::test
