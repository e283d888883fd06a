// The default tracker on sounds other than adult speech.

#include <gtest/gtest.h>

#include "blanch/metrics/pitch_errors.hpp"
#include "blanch/noise/noise_sample.hpp"
#include "blanch/pitch/par_nmf_pitch_tracker.hpp"
#include "harmonic_signals.hpp"

namespace blanch::test {
namespace {

/// Harmonics that fall as in a sawtooth, at 8 kHz; silence where `pitch_hz(time_s)` is zero.
template <class Pitch>
std::vector<float> played(double seconds, int harmonics, const Pitch& pitch_hz) {
    std::vector<float> samples(static_cast<std::size_t>(seconds * pitch_rate_hz));
    double phase = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const double hz = pitch_hz(static_cast<double>(i) / pitch_rate_hz);
        phase += 2 * std::numbers::pi * hz / pitch_rate_hz;
        for (int k = 1; hz > 0 && k <= harmonics && k * hz < 3900; ++k) {
            samples[i] += static_cast<float>(std::sin(k * phase + k * k) / k);
        }
    }
    return samples;
}

std::vector<float> steady(double seconds, int harmonics, double hz) {
    return played(seconds, harmonics, [=](double /*time_s*/) { return hz; });
}

std::vector<float> above(const std::vector<float>& signal, const std::vector<float>& noise,
                         double snr_db) {
    const double gain = std::sqrt(mean_power<float>(signal) / mean_power<float>(noise));
    return mixed(signal, noise, gain * std::pow(10, -snr_db / 20));
}

/// Of the frames from `first` on, but for the last few, in percent.
template <class Pitch>
double wrong_frames(const std::vector<PitchFrame>& track, const Pitch& pitch_hz,
                    std::size_t first = 10) {
    PitchErrorMeter errors;
    for (std::size_t i = first; i + 5 < track.size(); ++i) {
        errors.add(track[i].f0_hz, pitch_hz(track[i].time_s));
    }
    return errors.frame_errors().value();
}

double no_voice(double /*time_s*/) { return 0; }

TEST(PitchTrackerRange, FollowsThePreset) {
    const PitchConfig standard{8000};
    const PitchConfig paper{8000, Preset::paper};
    EXPECT_EQ(std::pair(standard.min_hz, standard.max_hz), std::pair(50.0, 1100.0));
    EXPECT_EQ(std::pair(paper.min_hz, paper.max_hz), std::pair(60.0, 380.0));
}

TEST(PitchTrackerRange, AClearPitchOutsideItIsUnvoiced) {
    ParNmfPitchTracker<float> tracker({.sample_rate_hz = 8000, .min_hz = 140, .max_hz = 400});
    for (const double hz : {40.0, 75.0, 110.0, 133.0, 420.0, 587.0, 880.0, 1480.0, 2800.0}) {
        for (const int harmonics : {1, 20}) {
            const auto note = above(steady(0.7, harmonics, hz), white_noise<float>(5600), 30);
            EXPECT_LT(wrong_frames(tracker.run(note), no_voice), 3) << hz << ", " << harmonics;
        }
    }
}

TEST(PitchTrackerVoices, ASineOnItsOwnIsAPitchEvenAtAMultipleOfTheMains) {
    ParNmfPitchTracker<float> tracker({8000});
    for (const double hz :
         {52, 55, 57, 63, 82, 100, 120, 150, 261, 440, 700, 850, 1000, 1020, 1100}) {
        const auto track = tracker.run(steady(1.2, 1, hz));
        EXPECT_LT(wrong_frames(track, [=](double) { return hz; }), 2) << hz;
        EXPECT_NEAR(track[100].f0_hz / hz, 1, 0.001) << hz;
    }
}

TEST(PitchTrackerVoices, AHeldNoteOutlastsTheWhitenersMemory) {
    for (const double hz : {98.0, 659.0}) {
        const auto note = above(steady(8, 6, hz), coloured_noise<float>(64000), 10);
        const auto track = ParNmfPitchTracker<float>({8000}).run(note);
        EXPECT_LT(wrong_frames(track, [=](double) { return hz; }), 3) << hz;
    }
}

TEST(PitchTrackerVoices, AHeldNoteIsFoundFarBeneathARumble) {
    const auto rumble = coloured_noise<float>(16000, 1, 1, -1.92, 0.926);
    const auto note = above(noisy_harmonics<float>(16000, 330, 8000, 30), rumble, -14);
    const auto track = ParNmfPitchTracker<float>({8000}).run(note);
    EXPECT_LT(wrong_frames(
                  track, [](double) { return 330; }, 40),
              3);
}

TEST(PitchTrackerVoices, ALowNoteIsFoundBeneathARumble) {
    const auto rumble = coloured_noise<float>(16000, 1, 1, -1.92, 0.926);
    for (const double hz : {55.0, 73.0, 98.0}) {
        const auto track =
            ParNmfPitchTracker<float>({8000}).run(above(steady(2, 30, hz), rumble, -10));
        EXPECT_LT(wrong_frames(
                      track, [=](double) { return hz; }, 30),
                  12)
            << hz;
    }
}

TEST(PitchTrackerVoices, AHighNoteTakesOverFromAnEngineAtOnce) {
    auto note = steady(2, 1, 1040);
    std::fill_n(note.begin(), 4000, 0.0F);
    const auto engine = above(steady(2, 4, 52), coloured_noise<float>(16000), 15);
    const auto track = ParNmfPitchTracker<float>({8000}).run(above(note, engine, 8));
    EXPECT_LT(wrong_frames(
                  track, [](double) { return 1040; }, 55),
              4);
}

TEST(PitchTrackerVoices, ABassLineIsFollowedDownFromHigherNotes) {
    constexpr std::array notes_hz{147.0, 110.0, 55.0, 41.2, 110.0, 30.9};
    const auto pitch_hz = [&](double time_s) {
        return notes_hz.at(static_cast<std::size_t>(time_s));
    };
    const auto line = above(played(6, 30, pitch_hz), coloured_noise<float>(48000), 5);
    ParNmfPitchTracker<float> tracker({.sample_rate_hz = 8000, .min_hz = 25});
    // This leaves a tenth of a second for each change.
    EXPECT_LT(wrong_frames(tracker.run(line), pitch_hz), 9);
}

TEST(PitchTrackerVoices, SungNotesKeepTheirOctaveLegatoOrDetached) {
    constexpr std::array notes_hz{262.0, 523.0, 392.0, 784.0, 1047.0, 523.0, 175.0, 698.0};
    for (const double held_s : {0.5, 0.35}) {
        const auto pitch_hz = [&](double time_s) {
            const double vibrato = 1 + 0.02 * std::sin(2 * std::numbers::pi * 6 * time_s);
            const bool rests = std::fmod(time_s, 0.5) > held_s;
            return rests ? 0 : vibrato * notes_hz.at(static_cast<std::size_t>(2 * time_s));
        };
        const auto song = above(played(4, 8, pitch_hz), coloured_noise<float>(32000), 15);
        // This leaves two frames for each start and end.
        EXPECT_LT(wrong_frames(ParNmfPitchTracker<float>({8000}).run(song), pitch_hz), 8) << held_s;
    }
}

/// Adds a stiff string with a weak fundamental, whose high partials die first.
void pluck(std::span<float> samples, double hz) {
    for (int k = 1; k <= 12 && k * hz < 3700; ++k) {
        const double step = 2 * std::numbers::pi * k * hz * std::sqrt(1 + 2e-4 * k * k);
        const double amplitude = (k == 1 ? 0.3 : 1) * std::sin(0.55 * k) / k;
        for (std::size_t i = 0; i < samples.size(); ++i) {
            const double time_s = static_cast<double>(i) / pitch_rate_hz;
            samples[i] += static_cast<float>(amplitude * std::exp(-(1 + 0.25 * k) * time_s) *
                                             std::sin(step * time_s + k * k));
        }
    }
}

TEST(PitchTrackerVoices, APluckedNoteTakesOverFromThoseThatStillRing) {
    constexpr std::array semitones{0, 5, 10, 15, 19, 12, 7, 14, 9, 2, 6, 11, 16, 4, 9, 0};
    for (const double lowest_hz : {82.4, 131.0, 220.0}) {
        const auto hz_of = [&](std::size_t note) {
            return lowest_hz * std::exp2(semitones.at(note) / 12.0);
        };
        std::vector<float> tune(4000 * semitones.size());
        for (std::size_t note = 0; note < semitones.size(); ++note) {
            pluck(std::span(tune).subspan(4000 * note), hz_of(note));
        }
        const auto pitch_hz = [&](double time_s) {
            const bool is_changing = std::abs(std::remainder(time_s, 0.5)) < 0.035;
            return is_changing ? -1 : hz_of(static_cast<std::size_t>(2 * time_s));
        };
        const auto track =
            ParNmfPitchTracker<float>({8000}).run(above(tune, coloured_noise<float>(64000), 30));
        EXPECT_LT(wrong_frames(track, pitch_hz), 3) << lowest_hz;
    }
}

TEST(PitchTrackerVoices, ABuzzBeneathAVoiceIsNoiseAlsoInALongPause) {
    std::vector<float> talk = syllables<float>(16000, 8000);
    talk.resize(56000);
    for (const double hz : {100.0, 120.0, 150.0, 180.0, 240.0}) {
        const auto signal =
            above(above(talk, steady(7, 15, hz), 12), white_noise<float>(56000), 35);
        EXPECT_LT(wrong_frames(ParNmfPitchTracker<float>({8000}).run(signal), no_voice, 210), 3)
            << hz;
    }
}

TEST(PitchTrackerVoices, AFaintVoiceIsTrackedAfterALoudOne) {
    const auto faint = above(syllables<float>(32000, 8000), white_noise<float>(32000), 30);
    std::vector<float> both = scaled(faint, 100);
    both.insert(both.end(), faint.begin(), faint.end());
    const auto track = ParNmfPitchTracker<float>({8000}).run(both);
    const auto as_when_loud = [&](double time_s) {
        return track[static_cast<std::size_t>(std::lround(100 * time_s)) - 400].f0_hz;
    };
    EXPECT_LT(wrong_frames(track, as_when_loud, 520), 6);
}

TEST(PitchTrackerVoices, AToneInTheNoiseSampleIsNoPitchButAnotherIs) {
    const auto machine = above(steady(2, 10, 137), white_noise<float>(16000), 25);
    ParNmfPitchTracker<float> tracker(
        {8000}, with_noise_print(nullptr, learn_noise_print<float>(machine, 8000)));
    EXPECT_LT(wrong_frames(tracker.run(machine), no_voice), 3);
    for (const double hz : {330.0, 620.0}) {
        const auto track = tracker.run(above(steady(2, 6, hz), machine, 3));
        EXPECT_LT(wrong_frames(track, [=](double) { return hz; }), 5) << hz;
    }
    EXPECT_LT(
        wrong_frames(ParNmfPitchTracker<float>({8000}).run(machine), [](double) { return 137; }),
        3);
}

}  // namespace
}  // namespace blanch::test
