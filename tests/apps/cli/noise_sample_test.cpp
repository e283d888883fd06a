#include <numbers>

#include "apps/cli/fixture.hpp"
#include "blanch/runtime/streams/sample_audio.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

class NoiseSampleOption : public Command {
protected:
    void SetUp() override {
        Command::SetUp();
        write_audio("hiss.wav", {{white_noise<float>(16000, 7, 0.01)}});
    }
};

TEST_F(NoiseSampleOption, EveryVerbTakesASampleOrAPauseAndSavesIt) {
    for (const std::string verb : {"whiten", "noise", "detect", "enhance"}) {
        const std::string line = "blanch " + verb + " in.wav - ";
        const std::string taught = succeeds(line + "--noise-sample hiss.wav --save-model m.json");
        EXPECT_TRUE(taught != succeeds(line)) << verb;
        EXPECT_TRUE(succeeds(line + "--pause 0:0.05") != succeeds(line)) << verb;
        if (verb == "whiten" || verb == "enhance") {
            EXPECT_TRUE(taught == succeeds(line + "--model m.json")) << verb;
        }
    }
}

TEST_F(NoiseSampleOption, TheSampleMayHaveAnotherRateAndChannels) {
    ffmpeg("-i hiss.wav -ar 44100 -ac 2 wide.wav");
    ffmpeg("-i hiss.wav -ar 8000 narrow.wav");
    for (const std::string sample : {"wide.wav", "narrow.wav"}) {
        succeeds("blanch enhance in.wav out.wav --noise-sample " + sample);
        succeeds("blanch noise in.wav out.npy --preset paper --noise-sample " + sample);
    }
}

TEST(SampleAudio, KeepsItsTimingAndLengthAtAnotherRate) {
    const auto tone = [](double rate_hz) {
        std::vector<float> samples(static_cast<std::size_t>(rate_hz / 10));
        for (std::size_t i = 0; i < samples.size(); ++i) {
            const double time_s = static_cast<double>(i) / rate_hz;
            samples[i] = static_cast<float>(std::sin(10 * std::numbers::pi * time_s) *
                                            std::sin(5000 * time_s));
        }
        return samples;
    };
    const SampleAudio sample{{tone(44100), tone(44100)}, 44100};
    EXPECT_EQ(sample.at_rate(44100).channels, sample.channels);
    for (const double rate_hz : {8000, 96000}) {
        EXPECT_LT(largest_difference(sample.at_rate(rate_hz).channels[1], tone(rate_hz)), 0.01);
    }
}

TEST_F(NoiseSampleOption, EnhanceSaysWhenTheSampleChangesWhatItKeeps) {
    const std::string line = "blanch enhance in.wav out.wav --noise-sample hiss.wav";
    EXPECT_THAT(run(line).notes, HasSubstr("--signal speech"));
    EXPECT_EQ(run(line + " --signal anything").notes, "");
    EXPECT_EQ(run(line + " --signal speech").notes, "");
    const Outcome batch = run("blanch enhance in.wav absent.wav --out-dir clean --pause 0:0.05");
    EXPECT_EQ(batch.status, 1);
    EXPECT_THAT(batch.notes, HasSubstr("--signal speech"));
}

TEST_F(NoiseSampleOption, PlainEnhanceSaysWhenItFindsNoVoice) {
    write_audio("in.wav", {{white_noise<float>(48000, 1, 0.1)}});
    const std::string line = "blanch enhance in.wav out.wav";
    warns(line, "give --noise-sample or --pause, and --signal anything\n");
    warns(line + " --method fixed-nmf", "anything, without the method fixed-nmf\n");
    warns(line + " --method fixed-nmf --preset fast", "fixed-nmf or the fast preset\n");
    succeeds("blanch enhance in.wav out.wav --signal speech");
}

TEST_F(NoiseSampleOption, PlainEnhanceWarnsOfChordsButNotOfFaintOrRareSpeech) {
    const auto notes_for = [](const std::vector<float>& samples) {
        write_audio("in.wav", {{scaled(samples, 0.02)}});
        return run("blanch enhance in.wav out.wav").err;
    };
    std::vector<float> chords(96000);
    for (std::size_t i = 0; i < chords.size(); ++i) {
        const double time_s = static_cast<double>(i) / 16000;
        const double root_hz = 110 * std::exp2(std::fmod(5 * std::floor(time_s), 12) / 12);
        for (const double pitch_hz : {root_hz, 1.26 * root_hz, 1.498 * root_hz}) {
            for (int k = 1; k <= 8; ++k) {
                chords[i] +=
                    static_cast<float>(std::sin(2 * std::numbers::pi * k * pitch_hz * time_s) / k);
            }
        }
    }
    EXPECT_THAT(notes_for(chords), HasSubstr("next to no voice"));

    const std::vector<float> noise = white_noise<float>(320000);
    EXPECT_EQ(notes_for(mixed(syllables<float>(64000, 16000), noise, 2)), "");
    std::vector<float> rare(noise.size());
    std::ranges::copy(syllables<float>(19200, 16000), rare.begin() + 160000);
    EXPECT_EQ(notes_for(mixed(rare, noise, 0.5)), "");
}

TEST_F(NoiseSampleOption, AUselessSampleIsRefused) {
    write_audio("silent.wav", {{std::vector<float>(8000)}});
    write_audio("short.wav", {{white_noise<float>(600, 1, 0.01)}});
    write_audio("loud.wav", {{white_noise<float>(8000, 1, 30)}});
    const std::string line = "blanch enhance in.wav out.wav --noise-sample ";
    refuses(line + "silent.wav", "silent.wav: the noise sample is silent");
    refuses(line + "short.wav", "too short");
    refuses(line + "loud.wav --save-model m.json", "louder than the whole input");
    refuses("blanch enhance in.wav hiss.wav --noise-sample hiss.wav", "same file");
    rejects(line + "hiss.wav --pause 0:1", "excludes");
    rejects(line + "hiss.wav --method mmse", "need --method");
    rejects(line + "hiss.wav --preset fast", "--preset fast");
    rejects("blanch whiten in.wav out.wav --noise-sample hiss.wav --preset paper", "adaptive-nmf");
    rejects("blanch whiten in.wav out.wav --save-model m.json", "--save-model needs");
}

}  // namespace
}  // namespace blanch::test
