#include "apps/cli/fixture.hpp"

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
        return read_bytes("model.json").find(R"("noise_basis":{"sample_rate_hz":)" + rate) !=
               std::string::npos;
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

}  // namespace
}  // namespace blanch::test
