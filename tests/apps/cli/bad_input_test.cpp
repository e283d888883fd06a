#include <limits>

#include "apps/cli/fixture.hpp"

namespace blanch::test {
namespace {

INSTANTIATE_TEST_SUITE_P(Command, EachSubcommand,
                         testing::Values(Subcommand{"whiten", "out.wav"},
                                         Subcommand{"enhance", "out.wav"},
                                         Subcommand{"noise", "out.csv"},
                                         Subcommand{"detect", "out.csv"},
                                         Subcommand{"pitch", "out.csv"}));

#ifdef BLANCH_TEST_SANITIZED  // The sanitizers reserve terabytes of address space.
const std::string capped = "ulimit -t 5; ";
#else
const std::string capped = "ulimit -t 1; ulimit -d 150000; ";
#endif

TEST_P(EachSubcommand, RefusesWhatIsNotAudio) {
    write_bytes(output(), "an older result");
    write_bytes("text.wav", std::string(500, 'x'));
    write_bytes("text.au", std::string(500, 'x'));
    write_bytes("nothing.wav", "");
    write_bytes("cut.wav", read_bytes("in.wav").substr(0, 20));
    EXPECT_EQ(refuses(line("missing.wav"), "missing.wav: cannot read: No such file"), 1);
    refuses(line("'two\nlines.wav'"), "two?lines.wav");
    refuses(line("."), ".: is a folder");
    refuses(line("-"), "standard input: cannot read as audio");
    for (const std::string name : {"text.wav", "text.au", "nothing.wav", "cut.wav"}) {
        refuses(line(name), name + ": cannot read as audio");
    }
}

TEST_P(EachSubcommand, RefusesAudioThatCannotBeDecodedFromHalfwayOn) {
    write_audio("long.wav", {{noisy_speech(200'000)}});
    ffmpeg("-i long.wav -movflags +faststart bad.m4a");
    std::string bytes = read_bytes("bad.m4a");
    std::fill(bytes.begin() + std::ssize(bytes) / 2, bytes.end(), '\0');
    write_bytes("bad.m4a", bytes);
    write_bytes(output(), "an older result");
    refuses(line("bad.m4a") + " --plot out.png", "bad.m4a: damaged audio");
}

TEST_P(EachSubcommand, RefusesBadOptions) {
    refuses(line("in.wav") + " --method best", "--method");
    refuses(line("in.wav") + " --method oracle", "--method");
    refuses(line("in.wav") + " --preset slow", "--preset");
    refuses(line("in.wav") + " --threads 0", "--threads");
    refuses(line("in.wav") + " --frobnicate", "--frobnicate");
    refuses(line("in.wav") + " --plot picture.jpg", "picture.jpg");
    refuses(line("in.wav", ""), "OUT");
    refuses(line("in.wav", "''"), "empty");
}

TEST_P(EachSubcommand, RefusesAMissingOrDamagedModel) {
    write_bytes("cut.json", R"({"format_version": 1, "codebooks": [)");
    write_bytes("other.json", R"({"name": "something else"})");
    for (const std::string name : {"missing.json", "cut.json", "other.json", "in.wav"}) {
        refuses(line("in.wav") + " --model " + name, name);
    }
}

TEST_P(EachSubcommand, RefusesAModelThatTheMethodWouldNotRead) {
    rejects(line("in.wav") + " --method mmse --model room.json", "--model needs --method parnmf");
}

TEST_P(EachSubcommand, KnowsTheDefaultPresetByItsNameInTheLibrary) {
    EXPECT_TRUE(succeeds(line("in.wav", "-") + " --preset standard") ==
                succeeds(line("in.wav", "-")));
}

TEST_P(EachSubcommand, RefusesInputBeyondTheLimitsAtOnceAndInLittleMemory) {
    const std::string samples = random_bytes(40'000);
    write_bytes("slow.au", au_header(7999, 1) + samples);
    write_bytes("fast.au", au_header(2'000'000'000, 1) + samples);
    write_bytes("wide.au", au_header(192'000, 1000) + samples);
    refuses(capped + line("slow.au"), "slow.au: the sample rate is 7999, but must be from 8000");
    refuses(capped + line("fast.au"), "to 192000");
    refuses(capped + line("wide.au"), "the channel count is 1000, but must be from 1 to 256");
}

TEST_P(EachSubcommand, ReadsInvalidSamplesAsZeroAndSaysSo) {
    std::vector<float> samples = speech;
    samples[3000] = samples[3001] = samples[9000] = 0;
    write_audio("in.wav", {{samples}});
    succeeds(line("in.wav"));
    const std::string expected = read_bytes(output());
    samples[3000] = std::numeric_limits<float>::quiet_NaN();
    samples[3001] = -std::numeric_limits<float>::infinity();
    samples[9000] = 1e30F;
    write_audio("in.wav", {{samples}});
    warns(line("in.wav"), "in.wav: 3 NaN, infinite or huge samples");
    EXPECT_TRUE(read_bytes(output()) == expected);
}

TEST_P(EachSubcommand, WarnsOfAnEmptyRecordingAndStillDrawsIt) {
    write_audio("empty.wav", {{{}}});
    warns(line("empty.wav") + " --plot out.png", "empty.wav: holds no samples");
    EXPECT_TRUE(std::filesystem::exists(output()));
    EXPECT_THAT(read_bytes("out.png"), testing::StartsWith("\x89PNG"));
}

TEST_F(Command, RefusesValuesOutOfRange) {
    rejects(capped + "blanch whiten in.wav out.wav --order 2000000000", "--order");
    rejects("blanch whiten in.wav out.wav --order 0", "--order: 0 is not a number from 1 to 256");
    rejects("blanch whiten in.wav out.wav --order 2.5", "--order");
    rejects("blanch whiten in.wav out.wav --order 256", "order is 256, but must be from 1 to 255");
    rejects("blanch whiten in.wav out.wav --noise-dbfs 20", "--noise-dbfs");
    rejects("blanch pitch in.wav out.csv --min-hz 1200", "--min-hz, which is 1200");
    rejects("blanch whiten in.wav out.wav --bits 12", "--bits");
    rejects("blanch enhance in.wav out.wav --max-attenuation-db -3", "--max-attenuation-db");
    rejects("blanch enhance in.wav out.wav --max-attenuation-db nan", "--max-attenuation-db");
}

TEST_F(Command, WholeNumbersAreDecimal) {
    const std::string whiten = "blanch whiten in.wav - --method mmse ";
    EXPECT_TRUE(succeeds(whiten + "--order 010 --bits 016 --threads 08") ==
                succeeds(whiten + "--order 10 --bits 16"));
    rejects(whiten + "--order 0x10", "--order: 0x10 is not a whole number");
}

TEST_F(Command, ExplainsItself) {
    rejects("blanch", "--help");
    rejects("blanch whitten a b", "whitten is not a subcommand; choose from whiten, noise, detect");
    EXPECT_THAT(succeeds("blanch --version"), testing::StartsWith("blanch 0."));
    const std::string help = succeeds("blanch --help");
    for (const std::string name :
         {"whiten", "noise", "detect", "pitch", "enhance", "train", "evaluate"}) {
        EXPECT_THAT(help, HasSubstr("\n  " + name));
        EXPECT_THAT(succeeds("blanch " + name + " --help"), HasSubstr("Usage: blanch " + name));
    }
}

}  // namespace
}  // namespace blanch::test
