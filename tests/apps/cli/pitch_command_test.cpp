#include "apps/cli/fixture.hpp"
#include "apps/cli/scores.hpp"
#include "pitch/harmonic_signals.hpp"
#include "support/golden.hpp"

namespace blanch::test {
namespace {

class PitchCommand : public Command {
protected:
    static std::vector<float> note(double pitch_hz) {
        return noisy_harmonics<float>(16000, pitch_hz, 16000, 30);
    }

    static void write_labelled_note(double labelled_hz, int rows = 100) {
        write_audio("note.wav", {{note(200)}});
        std::string text = "time_s,f0_hz\n";
        for (int row = 0; row < rows; ++row) {
            text += std::to_string(0.01 * row) + "," + std::to_string(labelled_hz) + "\n";
        }
        write_bytes("note.f0.csv", text);
    }

    static void evaluate_corpus(const std::string& arguments) {
        const std::string corpus = shared_path("corpus/dev");
        succeeds("blanch evaluate pitch --csv out.csv --speech '" + corpus + "/pitch' --noise '" +
                 corpus + "/noise' " + arguments);
    }

    const std::string evaluate_note =
        "blanch evaluate pitch --speech note.wav --noise in.wav --snr 30 --csv out.csv ";
};

TEST_F(PitchCommand, WritesEachChannelEveryTenMilliseconds) {
    write_audio("two.wav", {{note(420), std::vector<float>(16000)}});
    for (const std::string options : {"--method none", "--method none --preset paper"}) {
        succeeds("blanch pitch two.wav out.csv --max-hz 450 --plot out.png " + options);
        const auto rows = read_csv("out.csv");
        ASSERT_EQ(rows.size(), 201);
        EXPECT_THAT(rows[0], testing::ElementsAre("channel", "time_s", "f0_hz", "voicing"));
        EXPECT_THAT(rows[101], testing::ElementsAre("0", "0.5", testing::_, testing::_));
        EXPECT_GT(std::stod(rows[101][3]), 0.9);
        EXPECT_NEAR(std::stod(rows[101][2]), 420, 0.5);
        EXPECT_THAT(rows[102], testing::ElementsAre("1", "0.5", "0", "0"));
        EXPECT_THAT(read_bytes("out.png"), testing::StartsWith("\x89PNG"));
    }
}

TEST_F(PitchCommand, WhitensByDefault) {
    write_audio("note.wav",
                {{mixed(note(200), coloured_noise<float>(16000, 2, 0.1, -1.96, 0.962))}});
    const auto pitch_with = [](const std::string& options) {
        succeeds("blanch pitch note.wav out.csv " + options);
        return std::stod(read_csv("out.csv").at(51).at(1));
    };
    EXPECT_NEAR(pitch_with(""), 200, 3);
    EXPECT_GT(std::abs(pitch_with("--preset paper --method none") - 200), 20);
}

TEST_F(PitchCommand, WritesTheVoicedFramesAsAPitchTier) {
    write_audio("note.wav", {{note(700)}});
    succeeds("blanch pitch note.wav out.csv && blanch pitch note.wav out.PitchTier");
    std::string points;
    int count = 0;
    for (const auto& row : read_csv("out.csv")) {
        if (row[1] == "f0_hz" || row[1] == "0") continue;
        points += "points [" + std::to_string(++count) + "]:\n    number = " + row[0] +
                  "\n    value = " + row[1] + "\n";
    }
    EXPECT_GT(count, 90);
    EXPECT_EQ(read_bytes("out.PitchTier"),
              "File type = \"ooTextFile\"\nObject class = \"PitchTier\"\n\nxmin = 0\nxmax = 1\n"
              "points: size = " +
                  std::to_string(count) + "\n" + points);

    write_audio("two.wav", {{note(700), std::vector<float>(16000)}});
    succeeds("blanch pitch two.wav --out-dir tiers --format PitchTier");
    const std::string both = read_bytes("tiers/two.PitchTier");
    EXPECT_THAT(both, testing::HasSubstr("\"Collection\"\n\nsize = 2\n"));
    EXPECT_THAT(both, testing::EndsWith("\"channel_1\"\nxmin = 0\nxmax = 1\npoints: size = 0\n"));
}

TEST_F(PitchCommand, WhatTheNoiseSampleHoldsIsNoPitch) {
    write_audio("note.wav", {{note(173)}});
    write_audio("sample.wav", {{noisy_harmonics<float>(16000, 173, 16000, 30, 2)}});
    const auto pitch_with = [](const std::string& options) {
        succeeds("blanch pitch note.wav out.csv " + options);
        return std::stod(read_csv("out.csv").at(51).at(1));
    };
    EXPECT_NEAR(pitch_with(""), 173, 1);
    EXPECT_EQ(pitch_with("--noise-sample sample.wav"), 0);
    EXPECT_EQ(pitch_with("--pause 0:0.4"), 0);
    refuses("blanch pitch note.wav out.csv --noise-sample sample.wav --method none",
            "--method none");
    refuses("blanch pitch note.wav out.csv --noise-sample sample.wav --method mmse",
            "--noise-sample");
}

TEST_F(PitchCommand, RefusesConflictingBounds) {
    refuses("blanch pitch in.wav out.csv --min-hz 1200", "--max-hz is 1100, but");
    refuses("blanch pitch in.wav out.csv --min-hz 400 --preset paper", "--max-hz is 380, but");
    refuses("blanch pitch in.wav out.csv --min-hz 0", "--min-hz is 0");
    refuses("blanch pitch in.wav out.csv --max-hz nan", "--max-hz");
}

TEST_F(PitchCommand, ScoresAgainstTheFileBesideTheRecording) {
    write_labelled_note(200);
    succeeds(evaluate_note + "--method none oracle --rate 16000");
    EXPECT_EQ(mean_of("none", "gross_errors_pct"), 0);
    EXPECT_LT(mean_of("oracle", "frame_errors_pct"), 3);
    write_labelled_note(100);
    succeeds(evaluate_note + "--method none");
    EXPECT_EQ(mean_of("none", "gross_errors_pct"), 100);
    write_labelled_note(200, 50);
    refuses(evaluate_note, "note.f0.csv: line 51: wrong length");
}

TEST_F(PitchCommand, ScoresEverySpeakerThoughThereIsOneNoise) {
    write_labelled_note(100);
    succeeds("mv note.wav low.wav && mv note.f0.csv low.f0.csv");
    write_labelled_note(200);
    succeeds(evaluate_note + "--method none --speech low.wav");
    const auto rows = read_csv("out.csv");
    ASSERT_EQ(rows.size(), 3);
    EXPECT_EQ(rows[1][2], "\"in+note\"");
    EXPECT_EQ(rows[2][2], "\"in+low\"");
    EXPECT_EQ(mean_of("none", "gross_errors_pct"), 50);
}

TEST_F(PitchCommand, TheScoresDoNotReplaceTheReference) {
    write_labelled_note(200);
    refuses("blanch evaluate pitch --speech note.wav --noise in.wav --csv note.f0.csv",
            "same file as the input note.f0.csv");
}

TEST_F(PitchCommand, ScoresAgainstNlsWithoutAFile) {
    write_audio("note.wav", {{note(200)}});
    warns(evaluate_note + "--method none --snr -20", "NLS on the clean speech");
    EXPECT_LT(mean_of("none", "frame_errors_pct", "30"), 3);
    EXPECT_GT(mean_of("none", "frame_errors_pct", "-20"), 50);
}

// The value comes from an independent implementation of the protocol.
TEST_F(PitchCommand, MatchesTheReferenceOnTheCorpusWithoutWhitening) {
    SKIP_WITHOUT_SHARED_FILES();
    evaluate_corpus("--preset paper --method none");
    EXPECT_NEAR(mean_of("none", "gross_errors_pct"), 61, 3);
}

TEST_F(PitchCommand, ThePublishedWhitenerBeatsTheClassicalOnesOnTheCorpus) {
    SKIP_WITHOUT_SHARED_FILES();
    evaluate_corpus("--preset paper --method parnmf");
    EXPECT_LE(mean_of("parnmf", "gross_errors_pct"), 32);
    const double at_2_db = mean_of("parnmf", "gross_errors_pct", "2");
    evaluate_corpus("--preset paper --method minstat imcra mmse --snr 2");
    for (const std::string method : {"minstat", "imcra", "mmse"}) {
        EXPECT_LT(at_2_db, mean_of(method, "gross_errors_pct")) << method;
    }
}

TEST_F(PitchCommand, TheDefaultIsFarBetterOnTheCorpus) {
    SKIP_WITHOUT_SHARED_FILES();
    evaluate_corpus("--method parnmf");
    EXPECT_LE(mean_of("parnmf", "gross_errors_pct"), 4);
    EXPECT_LE(mean_of("parnmf", "voiced_errors_pct"), 23);
    EXPECT_LE(mean_of("parnmf", "frame_errors_pct"), 17.5);
    evaluate_corpus("--method parnmf --snr 60");
    EXPECT_LE(mean_of("parnmf", "gross_errors_pct"), 1.8);
    EXPECT_LE(mean_of("parnmf", "voiced_errors_pct"), 9);
    EXPECT_LE(mean_of("parnmf", "frame_errors_pct"), 5.8);
}

TEST_F(PitchCommand, NineInTenFramesOfTheCorpusWithAVoicingOfNineTenthsAreRight) {
    SKIP_WITHOUT_SHARED_FILES();
    double frames = 0;
    double right = 0;
    for (const std::string name : {"f2", "m1", "m3"}) {
        const std::string stem = shared_path("corpus/dev/pitch/" + name);
        succeeds("blanch pitch '" + stem + ".flac' out.csv");
        const auto track = read_csv("out.csv");
        const auto reference = read_csv(stem + ".f0.csv");
        for (const auto& row : std::span(reference).subspan(1)) {
            const auto& frame =
                track.at(1 + static_cast<std::size_t>(std::lround(100 * std::stod(row[0]))));
            const double truth_hz = std::stod(row[1]);
            if (truth_hz < 0 || std::abs(std::stod(frame[2]) - 0.9) > 0.05) continue;
            ++frames;
            right += std::abs(std::stod(frame[1]) - truth_hz) <= 0.1 * truth_hz ? 1 : 0;
        }
    }
    EXPECT_GT(frames, 100);
    EXPECT_NEAR(right / frames, 0.9, 0.07);
}

}  // namespace
}  // namespace blanch::test
