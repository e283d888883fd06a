#include <cstring>

#include "apps/cli/fixture.hpp"

namespace blanch::test {
namespace {

TEST_F(Command, NoiseNamesEachBinAndTimesEachFrameAtItsCentre) {
    for (const std::string options : {"", "--preset paper", "--method parnmf"}) {
        succeeds("blanch noise in.wav out.csv " + options);
        const auto rows = read_csv("out.csv");
        ASSERT_EQ(rows.size(), 1 + 62) << options;
        for (const CsvRow& row : rows) ASSERT_EQ(row.size(), 1 + 257);
        EXPECT_EQ(CsvRow(rows[0].begin(), rows[0].begin() + 3), CsvRow({"time_s", "0", "31.25"}));
        EXPECT_EQ(rows[0].back(), "8000");
        EXPECT_EQ(rows[1][0], "0.016");
        EXPECT_EQ(rows[62][0], "0.992");
        EXPECT_TRUE(succeeds("blanch noise in.wav - " + options) == read_bytes("out.csv"));
    }
}

TEST_F(Command, NoiseIsInPowerPerHertz) {
    write_audio("in.wav", {{white_noise<float>(4 * std::size_t{44100}, 1, 0.1)}, 44100});
    succeeds("blanch noise in.wav out.csv");
    const CsvRow row = read_csv("out.csv").at(200);
    double total = 0;
    for (std::size_t i = 1; i < row.size(); ++i) total += std::stod(row[i]);
    const double mean = total / static_cast<double>(row.size() - 1);
    EXPECT_NEAR(decibels(mean / (2 * 0.01 / 44100)), 0, 1);
}

TEST_F(Command, NoisePutsTheChannelFirstAndKeepsTimeInOrder) {
    const std::vector<float> second = noisy_speech(70'000, 2);
    write_audio("stereo.wav", {{noisy_speech(70'000), second}});
    write_audio("second.wav", {{second}});
    succeeds("blanch noise stereo.wav stereo.csv && blanch noise second.wav second.csv");
    const auto stereo = read_csv("stereo.csv");
    auto expected = read_csv("second.csv");
    ASSERT_EQ(stereo.size(), 2 * expected.size() - 1);
    for (std::size_t i = 0; i < expected.size(); ++i) {
        expected[i].insert(expected[i].begin(), i == 0 ? "channel" : "1");
        ASSERT_EQ(stereo[2 * i], expected[i]);
    }
    EXPECT_EQ(stereo[1][0], "0");
}

TEST_F(Command, NpyHoldsTheNumbersOfTheCsv) {
    write_audio("stereo.wav", {{speech, noisy_speech(speech.size(), 2)}});
    for (const auto& [input, shape] : std::map<std::string, std::string>{
             {"in.wav", "(62, 258)"}, {"stereo.wav", "(124, 259)"}}) {
        succeeds("blanch noise " + input + " out.csv");
        succeeds("blanch noise " + input + " out.npy");
        const std::string npy = read_bytes("out.npy");
        EXPECT_EQ(npy.substr(0, 10), std::string("\x93NUMPY\x01\x00\x76\x00", 10));
        EXPECT_THAT(
            npy.substr(10, 118),
            testing::StartsWith("{'descr': '<f4', 'fortran_order': False, 'shape': " + shape));
        EXPECT_EQ(npy[127], '\n');
        std::vector<float> array((npy.size() - 128) / sizeof(float));
        std::memcpy(array.data(), &npy[128], npy.size() - 128);
        std::vector<float> expected;
        const auto rows = read_csv("out.csv");
        for (const CsvRow& row : std::span(rows).subspan(1)) {
            for (const std::string& field : row) expected.push_back(std::stof(field));
        }
        EXPECT_TRUE(array == expected);
    }
}

/// A second of white noise, then two of a narrow noise that no trained basis holds.
std::vector<float> hiss_then_whistle() {
    std::vector<float> samples = white_noise<float>(16000, 1, 0.01);
    const auto whistle = coloured_noise<float>(32000, 2, 0.01, 0.9, 0.99);
    samples.insert(samples.end(), whistle.begin(), whistle.end());
    return samples;
}

/// The estimate at the whistle's frequency, half a second into it, in dB.
double whistle_db(const std::string& table) {
    return decibels(std::stod(read_csv(table).at(94).at(1 + 166)));
}

TEST_F(Command, NoiseAdaptsOnThePauseThatIsNamed) {
    write_audio("in.wav", {{hiss_then_whistle()}});
    succeeds("blanch noise in.wav first.csv --preset paper");
    succeeds("blanch noise in.wav named.csv --preset paper --pause 2:3");
    EXPECT_GT(whistle_db("named.csv"), whistle_db("first.csv") + 6);
    for (const std::string preset : {"paper", "default"}) {
        const std::string options = " - --pause 2:3 --preset " + preset;
        const std::string table = succeeds("blanch noise in.wav" + options);
        EXPECT_TRUE(table == succeeds("cat in.wav | blanch noise -" + options));
        EXPECT_FALSE(table == succeeds("blanch noise in.wav - --preset " + preset));
    }
}

TEST_F(Command, ASavedModelCarriesTheAdaptedBasis) {
    write_audio("in.wav", {{hiss_then_whistle()}});
    succeeds("blanch noise in.wav adapted.csv --preset paper --pause 2:3 --save-model room.json");
    succeeds("blanch noise in.wav again.csv --preset paper --method fixed-nmf --model room.json");
    EXPECT_NEAR(whistle_db("again.csv"), whistle_db("adapted.csv"), 0.5);
    const std::string first = read_bytes("room.json");
    refuses("blanch noise in.wav out.npy --model room.json --save-model room.json", "same file");
    succeeds("blanch noise in.wav out.npy --model room.json --save-model later.json");
    EXPECT_FALSE(read_bytes("later.json") == first);
    succeeds("blanch whiten in.wav out.wav --method adaptive-nmf --model room.json");
}

TEST_F(Command, NoiseRefusesAPauseThatItCannotUse) {
    const std::string noise = "blanch noise in.wav out.csv ";
    for (const char* pause : {"0.5", "a:b", "0:nan", "-1:1", "0:1:2", "0.8:0.2", "0.5:0.51"}) {
        rejects(noise + "--pause=" + pause, "--pause");
    }
    rejects(noise + "--pause 2-3", "2-3 is not START:END");
    refuses(noise + "--pause 5:6", "in.wav: --pause 5:6 reaches past the end");
    refuses(noise + "--pause 0.5:1.5", "past the end");
    refuses("cat in.wav | blanch noise - out.csv --pause 0.5:1.5", "past the end");
    refuses("cat in.wav | blanch noise - out.csv --pause 60:61", "in a pipe; use a file");
    refuses(noise + "--pause 0:1 --method mmse", "need --method parnmf or adaptive-nmf");
    refuses(noise + "--save-model in.wav", "same file as the input");
    refuses(noise + "--save-model other.wav", "must end in .json");

    std::vector<float> late = speech;
    std::fill_n(late.begin(), 10'000, 0.0F);
    write_audio("in.wav", {{late}});
    refuses(noise + "--pause 0:0.5", "--pause 0:0.5 is silent");
    warns(noise + "--preset paper", "did not adapt");
}

TEST_F(Command, NoiseNamesTheChannelsThatDidNotAdapt) {
    const std::vector<float> silence(speech.size());
    write_audio("three.wav", {{silence, speech, silence}});
    warns("blanch noise three.wav out.csv", "only silence in channel 0, 2 and");
}

TEST_F(Command, NoiseDoesNotCallAShortRecordingSilent) {
    for (const std::size_t length : {1U, 800U}) {
        write_audio("in.wav", {{noisy_speech(length)}});
        succeeds("blanch noise in.wav out.csv && blanch noise in.wav out.csv --preset paper");
    }
    write_audio("in.wav", {{noisy_speech(1)}});
    warns("blanch noise in.wav out.csv --save-model room.json", "too short to adapt on");
}

}  // namespace
}  // namespace blanch::test
