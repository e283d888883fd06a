#include "apps/cli/fixture.hpp"

namespace blanch::test {
namespace {

class Detect : public Command {
protected:
    /// Speech from 1 to 2.05 s of three, 20 dB above the noise over the whole.
    void SetUp() override {
        Command::SetUp();
        std::vector<float> talk(48000);
        std::ranges::copy(scaled(syllables<float>(19200, 16000), 0.1), talk.begin() + 16000);
        noise = white_noise<float>(talk.size(), 1, 0.1 * std::sqrt(mean_power<float>(talk)));
        noisy = mixed(talk, noise);
        write_audio("in.wav", {{noisy}});
    }

    std::vector<float> noise;
    std::vector<float> noisy;
};

TEST_F(Detect, WritesEachFrameAndPrintsTheSnr) {
    const std::string printed = succeeds("blanch detect in.wav out.csv --plot out.png");
    ASSERT_THAT(printed, testing::StartsWith("SNR: "));
    EXPECT_NEAR(std::stod(printed.substr(5)), 20, 2);
    const auto rows = read_csv("out.csv");
    ASSERT_EQ(rows.size(), 1 + 187);
    EXPECT_EQ(rows[0], CsvRow({"time_s", "presence", "snr_db"}));
    EXPECT_EQ(rows[40][0], "0.64");
    EXPECT_LT(std::stod(rows[40][1]), 0.2);
    EXPECT_GT(std::stod(rows[70][1]), 0.9);
    EXPECT_THAT(read_bytes("out.png"), testing::StartsWith("\x89PNG"));
}

TEST_F(Detect, KeepsTheSnrOutOfATableOnStandardOutput) {
    succeeds("blanch detect in.wav out.csv");
    for (const std::string name : {"-", "/dev/stdout"}) {
        const Outcome outcome = run("blanch detect in.wav " + name + " | cat");
        EXPECT_EQ(outcome.out, read_bytes("out.csv"));
        EXPECT_THAT(outcome.notes, HasSubstr("SNR: "));
    }
}

TEST_F(Detect, LabelsSpeechInAnyChannel) {
    write_audio("in.wav", {{scaled(noise, 0), noisy}});
    EXPECT_THAT(succeeds("blanch detect in.wav out.txt"), HasSubstr("SNR of channel 0: none"));
    std::istringstream labels(read_bytes("out.txt"));
    double start_s = 0;
    double end_s = 0;
    std::string word;
    labels >> start_s >> end_s >> word;
    EXPECT_NEAR(start_s, 1, 0.1);
    EXPECT_NEAR(end_s, 2.15, 0.2);
    EXPECT_EQ(word, "speech");
    EXPECT_FALSE(labels >> word);
}

TEST_F(Detect, FindsAnyEventWhenAsked) {
    for (std::size_t i = 24000; i < 25000; ++i) noise[i] *= 10;
    write_audio("in.wav", {{noise}});
    succeeds("blanch detect in.wav out.txt --signal anything");
    EXPECT_THAT(read_bytes("out.txt"),
                testing::MatchesRegex("1\\.[45][0-9]+\t1\\.[0-9]+\tevent\n"));
}

TEST_F(Detect, NoiseWritesPresenceInTheLayoutOfThePsd) {
    for (const std::string method : {"adaptive-nmf", "adaptive-nmf --preset paper", "mmse"}) {
        succeeds("blanch noise in.wav psd.csv --presence out.csv --method " + method);
        const auto psd = read_csv("psd.csv");
        const auto presence = read_csv("out.csv");
        ASSERT_EQ(presence.size(), psd.size());
        EXPECT_EQ(presence[0], psd[0]);
        const auto low_band = [&](std::size_t row) {
            double total = 0;
            for (std::size_t bin = 10; bin < 30; ++bin) total += std::stod(presence[row][bin]);
            return total / 20;
        };
        EXPECT_GT(low_band(70), low_band(40) + 0.3) << method;
    }
    refuses("blanch noise in.wav psd.csv --presence psd.csv", "two outputs");
    refuses("blanch noise in.wav psd.csv --presence in.wav", "same file as the input");
}

}  // namespace
}  // namespace blanch::test
