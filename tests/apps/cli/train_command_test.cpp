#include "apps/cli/fixture.hpp"
#include "train/combiner_sounds.hpp"

namespace blanch::test {
namespace {

/// Adds three seconds each of speech and of noise, in folders of those names.
class TrainCommand : public Command {
protected:
    void SetUp() override {
        Command::SetUp();
        std::filesystem::create_directories("speech/more");
        std::filesystem::create_directory("noise");
        write_audio("speech/a.wav", {{noisy_speech(24000, 1)}});
        write_audio("speech/more/b.wav", {{noisy_speech(24000, 2)}});
        write_audio("noise/a.wav", {{coloured_noise<float>(48000, 3, 0.02)}});
    }

    static bool model_has(const std::string& text) {
        return read_bytes("model.json").find(text) != std::string::npos;
    }

    /// On small codebooks and bases, which are then not trained.
    const std::string quick_combiner =
        "blanch train model.json --combiner --preset fast --noise noise --start " BLANCH_TESTS_DIR
        "/models/fixtures/format_1.json ";
};

TEST_F(TrainCommand, MakesAModelThatTheOtherSubcommandsUse) {
    succeeds("blanch train model.json --speech speech --noise noise/a.wav");
    EXPECT_NE(succeeds("blanch noise in.wav - --preset paper --model model.json"),
              succeeds("blanch noise in.wav - --preset paper"));
}

TEST_F(TrainCommand, GivesTheSameFileOnAnyNumberOfThreads) {
    succeeds("blanch train model.json --speech speech --threads 1");
    EXPECT_TRUE(succeeds("blanch train - --speech speech --threads 3") == read_bytes("model.json"));
}

TEST_F(TrainCommand, KeepsTheBuiltinNoiseWhenGivenOnlySpeech) {
    succeeds("blanch train model.json --speech speech");
    EXPECT_TRUE(succeeds("blanch noise in.wav - --preset paper --model model.json") ==
                succeeds("blanch noise in.wav - --preset paper"));
}

TEST_F(TrainCommand, TrainsNoHigherThanItsRecordingsUnlessTold) {
    const auto has_noise_rate = [](const std::string& rate) {
        return model_has(R"("noise_basis":{"sample_rate_hz":)" + rate);
    };
    write_audio("phone.wav", {{coloured_noise<float>(16000, 4, 0.02)}, 8000});
    succeeds("blanch train model.json --noise phone.wav");
    EXPECT_TRUE(has_noise_rate("8000"));
    warns("blanch train model.json --noise noise phone.wav", "phone.wav: recorded at 8000 Hz");
    EXPECT_TRUE(has_noise_rate("8000"));
    warns("blanch train model.json --noise phone.wav --rate 22050", "upper band is empty");
    EXPECT_TRUE(has_noise_rate("22050"));
}

TEST_F(TrainCommand, RefusesBadRequestsAndKeepsAnOlderModel) {
    write_bytes("model.json", "older");
    write_audio("silence.wav", {{std::vector<float>(48000)}});
    refuses("blanch train model.json", "--speech, --noise or both");
    refuses("blanch train model.json --speech speech --noise in.wav",
            "noise: too little training data");
    refuses("blanch train model.json --speech silence.wav", "speech: too little training data");
    refuses("blanch train model.json --noise missing", "missing");
    refuses("blanch train model.json --noise noise --rate 100", "--rate");
    refuses("blanch train noise/a.wav --noise noise", "noise/a.wav");
    refuses("blanch train in.wav --noise noise", "in.wav: is a recording");
    refuses("blanch train nowhere/model.json --noise noise", "nowhere/model.json");
    write_bytes("noise/b.wav", "not audio");
    refuses("blanch train model.json --noise noise", "noise/b.wav");
}

TEST_F(TrainCommand, RecordsTheSignalThatItWasToldOrThatSpeechImplies) {
    succeeds("blanch train model.json --noise noise");
    EXPECT_TRUE(model_has(R"("signal":null)"));
    succeeds("blanch train model.json --speech speech");
    EXPECT_TRUE(model_has(R"("signal":"speech")"));
    succeeds("blanch train model.json --noise noise --signal anything");
    EXPECT_TRUE(model_has(R"("signal":"anything")"));
}

TEST_F(TrainCommand, TeachesACombinerAnEventWithoutSpeech) {
    write_audio("click.wav", {{white_noise<float>(800, 4, 0.1)}, 8000});
    write_audio("silence.wav", {{std::vector<float>(48000)}});
    const Outcome outcome =
        run(quick_combiner + "--signal anything --events click.wav silence.wav --combiner-steps 2");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("silence.wav: silent"));
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("click.wav")));
    EXPECT_THAT(outcome.notes, HasSubstr("step 2 of 2, loss "));
    EXPECT_THAT(outcome.notes, HasSubstr("held out, after step 2: loss "));
    EXPECT_TRUE(model_has(R"("noise_lsf":[[0.6,1.8]])"));
    succeeds("blanch whiten in.wav out.wav --model model.json");
    refuses("blanch whiten in.wav out.wav --model model.json --signal speech", "signal anything");
}

TEST_F(TrainCommand, ResumesAnInterruptedCombinerAndNeverOverwritesItsState) {
    const std::string line = quick_combiner + "--speech speech --from-scratch --save-every 0 ";
    refuses(line + "--resume", "model.json.state: cannot resume");
    run(line +
        "--combiner-steps 100 & until [ -e model.json.state ] || ! kill -0 $!; do sleep 0.01; "
        "done; kill $!; wait");
    ASSERT_FALSE(std::filesystem::exists("model.json"));
    refuses(line, "add --resume");
    refuses(line + "--resume",
            "repeat its options: --signal speech --preset fast --combiner-steps 100");

    // Skips to the last step but one.
    std::string state = read_bytes("model.json.state");
    const std::size_t step = state.find(R"("step":)");
    state.replace(step, state.find(',', step) - step, R"("step":98)");
    write_bytes("model.json.state", state.substr(0, state.size() / 2));
    refuses(line + "--combiner-steps 100 --resume", "model.json.state: not valid JSON");
    write_bytes("model.json.state", state);
    EXPECT_THAT(run(line + "--combiner-steps 100 --resume").notes, HasSubstr("before step 99"));
    EXPECT_TRUE(model_has(R"("network":3)"));
    EXPECT_FALSE(std::filesystem::exists("model.json.state"));
}

TEST_F(TrainCommand, RefusesCombinerOptionsThatDoNotGoTogether) {
    rejects("blanch train model.json --noise noise --events in.wav", "requires --combiner");
    rejects("blanch train model.json --noise noise --combiner --preset paper", "--preset");
    rejects(quick_combiner + "--events in.wav", "unless --signal is anything");
    rejects(quick_combiner + "--signal anything", "--events or --speech");
    rejects(quick_combiner + "--speech speech --rate 8000", "excludes");
    rejects("blanch train - --combiner --speech speech --noise noise --resume", "needs a file");
}

TEST_F(TrainCommand, LoadsTheUpperBandOnlyOfARecordingThatHasOne) {
    write_audio("wide.wav", {{white_noise<float>(44100, 4, 0.1)}, 44100});
    ffmpeg("-i in.wav narrow.opus");
    const auto sounds =
        cli::load_combiner_sounds({.speech = {"narrow.opus"}, .noise = {"wide.wav"}});
    ASSERT_EQ(sounds.size(), 2U);
    EXPECT_EQ(sounds[0].wide.size(), 0U);
    EXPECT_EQ(sounds[1].narrow.size(), 16000U);
    EXPECT_EQ(sounds[1].wide.size(), 48000U);
}

TEST_F(TrainCommand, CutsLongRecordingsAndThinsManyToFitInMemory) {
    constexpr std::size_t second = 16000;
    write_audio("long.wav", {{white_noise<float>(60 * second, 4, 0.1)}});
    const cli::Corpus corpus{.speech = std::vector<std::string>(30, "long.wav"),
                             .noise = {"in.wav"}};
    for (const std::size_t most : {600 * second, 100 * second}) {
        const auto sounds = cli::load_combiner_sounds(corpus, most);
        std::size_t total = 0;
        for (const cli::CombinerSound& sound : sounds) total += sound.narrow.size();
        EXPECT_GT(total, most / 2);
        EXPECT_LE(total, most + 10 * second);
        EXPECT_EQ(sounds.size() == 31, most == 600 * second);
        EXPECT_EQ(sounds.at(1).narrow.size(), second);
    }
}

}  // namespace
}  // namespace blanch::test
