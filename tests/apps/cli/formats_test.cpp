#include "apps/cli/fixture.hpp"

namespace blanch::test {
namespace {

TEST_F(Command, ReadsEachFormatAsItsDecodedSamples) {
    const std::map<std::string, int> formats{
        {"8.wav", SF_FORMAT_WAV | SF_FORMAT_PCM_U8},
        {"16.wav", pcm_wav},
        {"24.wav", SF_FORMAT_WAV | SF_FORMAT_PCM_24},
        {"32.wav", SF_FORMAT_WAV | SF_FORMAT_PCM_32},
        {"double.wav", SF_FORMAT_WAV | SF_FORMAT_DOUBLE},
        {"mu-law.wav", SF_FORMAT_WAV | SF_FORMAT_ULAW},
        {"extensible.wav", SF_FORMAT_WAVEX | SF_FORMAT_PCM_24},
        {"rf64.wav", SF_FORMAT_RF64 | SF_FORMAT_PCM_16},
        {"a.flac", SF_FORMAT_FLAC | SF_FORMAT_PCM_16},
        {"a.ogg", SF_FORMAT_OGG | SF_FORMAT_VORBIS},
        {"a.mp3", SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III},
        {"flac-by-another-name.wav", SF_FORMAT_FLAC | SF_FORMAT_PCM_24}};
    for (const auto& [name, format] : formats) {
        SCOPED_TRACE(name);
        write_audio(name, {{speech}, 16000, format});
        write_audio("decoded.wav", {{read_samples(name)}});
        succeeds("blanch whiten " + name + " out.wav && blanch whiten decoded.wav expected.wav");
        EXPECT_EQ(read_audio("out.wav").format, float_wav);
        EXPECT_EQ(read_samples("out.wav").size(), speech.size());
        // Decoders of a lossy format may differ, for MP3 by this much.
        succeeds("blanch enhance --max-attenuation-db 0 " + name + " copy.wav");
        EXPECT_LE(largest_difference(read_samples("copy.wav"), read_samples(name)), 0x1p-14F);
        if (name == "a.ogg" || name == "a.mp3") continue;
        EXPECT_EQ(read_samples("out.wav"), read_samples("expected.wav"));
    }
}

TEST_F(Command, TheExtensionAndBitsChooseTheOutputFormat) {
    struct Case {
        std::string name;
        std::string options;
        int format;
        float tolerance;
    };
    succeeds("blanch whiten in.wav expected.wav");
    for (const Case& each :
         std::vector<Case>{{"a.wav", " --bits 8", SF_FORMAT_WAV | SF_FORMAT_PCM_U8, 0x1p-8F},
                           {"a.WAV", " --bits 16", pcm_wav, 0x1p-16F},
                           {"a.wav", " --bits 24", SF_FORMAT_WAV | SF_FORMAT_PCM_24, 0x1p-23F},
                           {"a.wav", " --bits 32", SF_FORMAT_WAV | SF_FORMAT_PCM_32, 0x1p-23F},
                           {"a.rf64", "", SF_FORMAT_RF64 | SF_FORMAT_FLOAT, 0},
                           {"a.aiff", "", SF_FORMAT_AIFF | SF_FORMAT_FLOAT, 0},
                           {"a.caf", "", SF_FORMAT_CAF | SF_FORMAT_FLOAT, 0},
                           {"a.w64", "", SF_FORMAT_W64 | SF_FORMAT_FLOAT, 0},
                           {"a.flac", "", SF_FORMAT_FLAC | SF_FORMAT_PCM_24, 0x1p-23F},
                           {"a.ogg", "", SF_FORMAT_OGG | SF_FORMAT_VORBIS, 0.05F},
                           {"a.mp3", "", SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III, 0.08F}}) {
        SCOPED_TRACE(each.name + each.options);
        ASSERT_EQ(run("blanch whiten in.wav " + each.name + each.options).status, 0);
        const Audio audio = read_audio(each.name);
        EXPECT_EQ(audio.format, each.format);
        EXPECT_LE(largest_difference(audio.channels[0], read_samples("expected.wav")),
                  each.tolerance);
    }
}

TEST_F(Command, RefusesAnOutputFormatThatCannotHoldTheResult) {
    write_audio("six.wav", {std::vector(6, speech)});
    refuses("blanch whiten in.wav out.txt", "out.txt: the extension must name an audio format");
    refuses("blanch whiten in.wav out.ogg --bits 16", "--bits 16 does not apply to .ogg");
    refuses("blanch whiten in.wav out.flac --bits 32", "--bits 32 does not apply to .flac");
    refuses("blanch whiten six.wav out.mp3", "out.mp3: cannot write 6 channel(s)");
    refuses("blanch noise in.wav out.wav", "name it .csv or .npy");
    refuses("blanch noise in.wav out.png", "name it .csv or .npy");
}

TEST_F(Command, IntegerOutputIsClippedAndNeverWraps) {
    write_audio("loud.wav", {{scaled(speech, 40)}});
    succeeds("blanch whiten loud.wav float.wav");
    std::vector<float> expected = read_samples("float.wav");
    const auto overs = std::ranges::count_if(expected, [](float x) { return std::abs(x) > 1; });
    ASSERT_GT(overs, 100);
    for (float& sample : expected) sample = std::clamp(sample, -1.0F, 1.0F);
    for (const std::string output : {"a.wav --bits 8", "a.wav --bits 16", "a.wav --bits 24",
                                     "a.wav --bits 32", "a.flac --bits 16", "a.flac"}) {
        warns("blanch whiten loud.wav " + output, std::to_string(overs) + " samples were clipped");
        const std::string name = output.substr(0, output.find(' '));
        EXPECT_LE(largest_difference(read_samples(name), expected), 0x1p-7F) << output;
    }
}

TEST_F(Command, IntegerOutputIsRoundedToTheNearestStep) {
    write_audio("16.wav", {{speech, noisy_speech(speech.size(), 2)}, 16000, pcm_wav});
    for (const std::string name : {"a.wav", "a.aiff", "a.au", "a.caf", "a.w64", "a.flac"}) {
        succeeds("blanch enhance 16.wav " + name + " --bits 16 --max-attenuation-db 0");
        EXPECT_TRUE(read_audio(name).channels == read_audio("16.wav").channels) << name;
    }
}

TEST_F(Command, WarnsOfAResultTooQuietForItsIntegers) {
    write_audio("quiet.wav", {{scaled(speech, 0.01)}});
    write_audio("stereo.wav", {{speech, scaled(speech, 0.01)}});
    warns("blanch whiten quiet.wav a.flac --bits 8",
          "a.flac: rounding to 8 bits leaves only zeros");
    warns("blanch whiten quiet.wav a.wav --bits 16", "--noise-dbfs");
    warns("blanch enhance stereo.wav a.wav --bits 16", "quietest channel; write float WAV");
    succeeds("blanch whiten quiet.wav a.wav --bits 16 --noise-dbfs -40");
    succeeds("blanch whiten quiet.wav a.flac");
}

TEST_F(Command, ReadsFromAPipeWhatItReadsFromAFile) {
    for (const std::string name :
         {"a.flac", "a.caf", "a.aiff", "a.w64", "a.mp3", "a.ogg", "a.webm", "-rf64 always a.wav"}) {
        ffmpeg("-i in.wav " + name + " && mv a.* audio");
        succeeds("cat audio | blanch whiten - out.wav && blanch whiten - expected.wav <audio");
        EXPECT_EQ(read_samples("out.wav"), read_samples("expected.wav")) << name;
    }
    write_audio("long.wav", {{noisy_speech(400'000)}});
    ffmpeg("-i long.wav a.m4a");
    refuses("cat a.m4a | blanch whiten - out.wav", "has its index at the end; read it from a file");
}

TEST_F(Command, TheShortestRecordingsKeepTheirLengthInEachFormat) {
    for (const std::size_t length : {0U, 1U}) {
        write_audio("in.wav", {{noisy_speech(length)}});
        for (const std::string name :
             {"a.wav", "a.flac", "a.ogg", "a.aiff", "a.caf", "a.au", "a.w64"}) {
            ASSERT_EQ(run("blanch whiten in.wav " + name).status, 0);
            EXPECT_EQ(read_samples(name).size(), length) << name;
        }
    }
}

TEST_F(Command, WorksInAPipeline) {
    succeeds("blanch whiten in.wav white.wav && blanch enhance white.wav expected.wav");
    succeeds("cat in.wav | blanch whiten - - | blanch enhance - - | cat >out.au");
    EXPECT_EQ(read_samples("out.au"), read_samples("expected.wav"));
}

TEST_F(Command, AWavOfUnknownLengthIsPlainRiffIfItStaysSmall) {
    succeeds("cat in.wav | blanch whiten - out.wav");
    EXPECT_THAT(read_bytes("out.wav"), testing::StartsWith("RIFF"));
    EXPECT_THAT(read_bytes("out.wav").substr(0, 200), testing::Not(HasSubstr("PEAK")));
}

TEST_P(EachSubcommand, GivesTheSameBytesEachTimeAndUnderAnyName) {
    std::filesystem::copy_file("in.wav", "größe 雑音.wav");
    succeeds(line("in.wav"));
    succeeds(line("'größe 雑音.wav'", "'белый " + output() + "'"));
    EXPECT_TRUE(read_bytes("белый " + output()) == read_bytes(output()));
    EXPECT_THAT(read_bytes(output()).substr(0, 200), testing::Not(HasSubstr("PEAK")));
}

}  // namespace
}  // namespace blanch::test
