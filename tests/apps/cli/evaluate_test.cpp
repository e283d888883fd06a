#include "apps/cli/fixture.hpp"
#include "apps/cli/scores.hpp"
#include "evaluate/results.hpp"
#include "support/recordings.hpp"

namespace blanch::test {
namespace {

class Evaluate : public Command {
protected:
    void SetUp() override {
        Command::SetUp();
        for (const char* folder : {"speech", "noise", "empty"}) {
            std::filesystem::create_directory(folder);
        }
        write_audio("speech/a.wav", {{scaled(syllables<float>(64000, 16000), 0.1)}});
        write_audio("noise/white.wav", {{white_noise<float>(160'000, 2, 0.1)}});
        write_audio("noise/red.wav", {{coloured_noise<float>(160'000, 3, 0.01)}});
        write_bytes("noise/README.txt", "not a recording");
    }

    static std::string line(const std::string& task, const std::string& options) {
        return "blanch evaluate " + task + " --speech speech --noise noise " + options;
    }
};

TEST_F(Evaluate, PrintsTablesAndWritesARowForEachMixture) {
    const std::string tables =
        succeeds(line("whiten", "--method none oracle --snr 5 -5 --csv out.csv --plot out.png"));
    for (const char* part :
         {"8000 Hz", "4 mixture", "the 2 noises", " ± ", "  red ", "  white ", "SNR -5 dB"}) {
        EXPECT_THAT(tables, HasSubstr(part));
    }
    const auto rows = read_csv("out.csv");
    ASSERT_EQ(rows.size(), 1 + 2 * 2 * 2);
    EXPECT_EQ(rows[0],
              CsvRow({"method", "preset", "noise", "snr_db", "flatness", "averaged_flatness",
                      "log_error_db", "spectral_distance_db", "signal_loss_db", "detected_pct"}));
    EXPECT_THAT(rows[3], testing::ElementsAre("none", "default", "\"white\"", "-5",
                                              testing::StartsWith("0.5"), testing::_, "", "",
                                              testing::_, testing::_));
    EXPECT_GT(mean_of("oracle", "flatness"), 0.56);
    EXPECT_EQ(mean_of("oracle", "log_error_db"), 0);
    EXPECT_THAT(read_bytes("out.png"), testing::StartsWith("\x89PNG"));
}

TEST_F(Evaluate, WhiteningIsScoredByWhatItDoesToTheSignal) {
    std::filesystem::remove("noise/white.wav");
    write_audio("noise/red.wav", {{coloured_noise<float>(160'000, 3, 0.001, -0.995, 0)}});
    succeeds(
        line("whiten",
             "--method none mmse parnmf --preset fast --signal speech --snr -5 --csv out.csv"));
    EXPECT_EQ(mean_of("none", "signal_loss_db"), 0);
    EXPECT_LT(mean_of("parnmf", "signal_loss_db"), 3);
    EXPECT_GT(mean_of("mmse", "detected_pct"), mean_of("none", "detected_pct") + 30);
}

TEST_F(Evaluate, EachTaskRunsWithItsDefaultsOnAnyNumberOfThreads) {
    for (const std::string task : {"whiten", "noise", "enhance"}) {
        const std::string one = succeeds(line(task, "--snr 0 --csv - --threads 1"));
        EXPECT_THAT(one, testing::StartsWith("method,"));
        EXPECT_EQ(succeeds(line(task, "--snr 0 --csv - --threads 5")), one);
    }
}

TEST_F(Evaluate, MixesAtTheStatedSnr) {
    write_audio("speech/a.wav", {{white_noise<float>(16000, 9, 0.3)}});
    succeeds(line("enhance", "--method none oracle --snr 12 --csv out.csv"));
    EXPECT_NEAR(mean_of("none", "segmental_snr_db"), 12 + decibels(30 / 29.5), 0.15);
    EXPECT_EQ(mean_of("none", "segmental_snr_gain_db"), 0);
}

TEST_F(Evaluate, ScoresFoldersOfPairs) {
    const std::vector<float> clean = read_samples("speech/a.wav");
    const double deviation = 0.1 * std::sqrt(mean_power<float>(clean));
    std::vector<float> noisy = mixed(clean, white_noise<float>(clean.size()), deviation);
    std::filesystem::create_directory("noisy");
    write_audio("noisy/a.aiff", {{noisy}, 16000, SF_FORMAT_AIFF | SF_FORMAT_FLOAT});
    const std::string pairs = "blanch evaluate enhance --clean speech --noisy noisy ";
    EXPECT_THAT(succeeds(pairs + "--method none oracle --csv out.csv"), HasSubstr("1 pair"));
    EXPECT_EQ(read_csv("out.csv")[0], CsvRow({"method", "preset", "pair", "segmental_snr_gain_db",
                                              "segmental_snr_db", "si_sdr_db", "stoi"}));
    EXPECT_NEAR(mean_of("none", "si_sdr_db"), 20, 0.1);
    EXPECT_GT(mean_of("oracle", "si_sdr_db"), 23);
    EXPECT_THAT(mean_of("none", "stoi"), testing::AllOf(testing::Gt(0.5), testing::Lt(1)));

    rejects(pairs + "--snr 5", "--snr");
    rejects("blanch evaluate noise --clean speech --noisy noisy", "only to `evaluate enhance`");
    noisy.resize(48000);
    write_audio("noisy/b.wav", {{noisy}});
    refuses(pairs, "b.wav: speech has no recording of this name");
    refuses("blanch evaluate enhance --clean speech/a.wav --noisy noisy/b.wav", "1.000 s shorter");
}

TEST_F(Evaluate, ScoresALateEstimatorAgainstTheRightFrames) {
    // Noise whose level changes by 20 dB every second.
    std::vector<float> noise = coloured_noise<float>(480'000, 4, 0.01);
    for (std::size_t i = 0; i < noise.size(); ++i) noise[i] *= i / 16000 % 2 == 0 ? 1.0F : 10.0F;
    std::filesystem::remove("noise/white.wav");
    write_audio("noise/red.wav", {{noise}});
    succeeds(line("noise", "--method adaptive-nmf --preset paper --snr -30 --csv out.csv"));
    EXPECT_LT(mean_of("adaptive-nmf", "log_error_db"), 7);
}

TEST_F(Evaluate, FileNamesStayTextInTheCsv) {
    std::filesystem::rename("noise/red.wav", "noise/=1+2,\"x\".wav");
    EXPECT_THAT(succeeds(line("whiten", "--method none --snr 0 --csv -")),
                HasSubstr("none,default,\"'=1+2,\"\"x\"\"\",0,"));
}

TEST_F(Evaluate, LeavesOutANoiseRecordedAtALowerRate) {
    write_audio("noise/red.wav", {{coloured_noise<float>(8000)}, 8000});
    warns(line("noise", "--method mmse --snr 0 --csv out.csv"), "noise/red.wav: left out");
    EXPECT_EQ(read_csv("out.csv").size(), 2);
    refuses(line("noise", "--rate 48000"), "every recording is below --rate 48000");
}

TEST_F(Evaluate, RefusesBadOptionsAndData) {
    refuses("blanch evaluate whiten --speech speech", "--noise");
    refuses("blanch evaluate whiten --speech empty --noise noise", "empty: the folder holds no");
    refuses("blanch evaluate whiten --speech speech --noise lost", "lost: cannot read");
    refuses(line("bleach", ""), "bleach");
    refuses(line("whiten", "--snr nan"), "--snr");
    refuses(line("whiten", "--rate 1000000"), "--rate");
    rejects(line("noise", "--order 10"), "--order");
    rejects(line("whiten", "--order 200"), "--order: at 8000 Hz");
    rejects(line("whiten", "--method mmse oracle --model lost.json"), "--model needs");
    refuses(line("whiten", "--method mmse parnmf --model lost.json"), "lost.json");
    refuses(line("whiten", "--conventional"), "--conventional");
    refuses(line("whiten", "--csv noise/red.wav"), "same file as the input");
    refuses(line("noise", "--method none --csv out.csv"), "--method none");
    write_audio("noise/red.wav", {{std::vector<float>(100)}});
    refuses(line("whiten", "--csv out.csv"), "noise/red.wav: the noise is silent");
    write_bytes("noise/red.wav", "not audio at all");
    refuses(line("whiten", "--csv out.csv"), "noise/red.wav: cannot read as audio");
}

TEST_F(Evaluate, ListsFoldersInNameOrderWithoutHiddenFiles) {
    write_bytes("noise/._red.wav", "metadata");
    std::filesystem::create_directory("noise/sub");
    std::filesystem::copy_file("in.wav", "noise/sub/A.WAV");
    EXPECT_THAT(
        cli::list_recordings({"noise", "in.wav"}),
        testing::ElementsAre("noise/red.wav", "noise/sub/A.WAV", "noise/white.wav", "in.wav"));
}

TEST_F(Evaluate, TakesEveryAudioFileOfAFolderAndSaysWhatItLeft) {
    std::filesystem::create_directory("noise/.Trashes");
    ffmpeg("-i in.wav noise/.Trashes/old.flac noise/a.aifc noise/b.oga -f wav noise/take.3");
    ffmpeg("-f lavfi -i color=s=16x16:d=0.1 noise/silent.avi");
    write_audio("noise/c.sph", {{speech}, 16000, SF_FORMAT_NIST | SF_FORMAT_PCM_16});
    std::filesystem::create_directory_symlink("../speech", "noise/linked");
    std::filesystem::create_directory_symlink(".", "noise/loop");
    const Outcome outcome = run(line("whiten", "--method none --snr 0 --csv out.csv"));
    EXPECT_THAT(
        outcome.notes,
        HasSubstr("noise: took 7 recording(s); left out 2 without audio (README.txt, "
                  "silent.avi); left out 1 hidden (.Trashes); left out 1 reached twice (loop)"));
    EXPECT_EQ(read_csv("out.csv").size(), 1 + 7);
}

TEST_F(Evaluate, SaysWhenSpeechIsLeftOver) {
    write_audio("speech/0.wav", {{noisy_speech(500'000)}});
    EXPECT_THAT(run("blanch evaluate whiten --speech speech --noise in.wav --method none").notes,
                HasSubstr("room for the first 1 of 2 recordings"));
}

TEST_F(Evaluate, ANameInBracketsIsOneName) {
    std::filesystem::rename("speech", "[a,b]");
    const Outcome outcome =
        run("blanch evaluate whiten --speech '[a,b]' --noise in.wav noise/red.wav --noise "
            "noise/white.wav "
            "--method none --snr 0 --csv out.csv");
    EXPECT_THAT(outcome.notes, HasSubstr("[a,b]: took 1 recording(s)"));
    EXPECT_EQ(read_csv("out.csv").size(), 1 + 3);
}

TEST_F(Evaluate, ResamplingKeepsLengthAndAlignment) {
    const auto tone = [](std::size_t rate_hz) {
        std::vector<float> samples(3 * rate_hz);
        for (std::size_t i = 0; i < samples.size(); ++i) {
            const double time_s = static_cast<double>(i) / static_cast<double>(rate_hz);
            samples[i] = static_cast<float>(std::sin(std::numbers::pi * time_s / 3) *
                                            std::sin(5000 * time_s));
        }
        return samples;
    };
    write_audio("tone.wav", {{tone(44100)}, 44100});
    EXPECT_LT(largest_difference(cli::load_recording("tone.wav", 8000), tone(8000)), 1e-3);
    EXPECT_LT(largest_difference(cli::load_recording("tone.wav", 96000), tone(96000)), 1e-3);
    EXPECT_EQ(cli::load_recording("tone.wav", 8000, 0.5).size(), 4000);
}

TEST(Summary, AnIntervalCountsEachNoiseOnce) {
    cli::Results results{.task = "pitch", .preset = "default", .noise_recordings = 2};
    // Two noises, each under two speakers and at two SNRs.
    for (std::size_t scene = 0; scene < 4; ++scene) {
        const double level = scene % 2 == 0 ? 1 : 3;
        results.trials.push_back({0, scene, 0, {level - 5}});
        results.trials.push_back({0, scene, 1, {level + 5}});
    }
    const cli::Summary all = results.summary(0, {}).value();
    EXPECT_EQ(all.mean, 2);
    EXPECT_NEAR(all.margin.value(), 12.706, 1e-3);
    results.noise_recordings = 1;
    EXPECT_FALSE(results.summary(0, {}).value().margin);
}

TEST(Summary, IntervalsFollowStudentsT) {
    EXPECT_FALSE(cli::summarise({}));
    EXPECT_FALSE(cli::summarise(std::array{3.0}).value().margin);
    EXPECT_NEAR(cli::summarise(std::array{1.0, 3.0}).value().margin.value(), 12.706, 1e-3);
    const auto seven = cli::summarise(std::array{1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0}).value();
    EXPECT_EQ(seven.mean, 4);
    EXPECT_NEAR(seven.margin.value(), 2.4469 * std::sqrt(28.0 / 6 / 7), 2e-3);
}

}  // namespace
}  // namespace blanch::test
