#include "apps/cli/fixture.hpp"
#include "support/array_scene.hpp"
#include "support/microphone_file.hpp"

namespace blanch::test {
namespace {

class DirectionCommand : public Command {
protected:
    /// A talker at 71 degrees from 1 s, 6 dB below a fan at 200.
    void SetUp() override {
        Command::SetUp();
        scene.add_talker(71, 1, 0.05).add_fan(200, 0.1);
        write_audio("in.wav", {scene.channels});
        write_bytes("mics.csv", "x_m,y_m,z_m\n0.06,0,0\n0,0.06,0\n-0.06,0,0\n0,-0.06,0\n");
    }

    /// Of the rows from this time on, the share that is strong and has this azimuth.
    static double share_at(double azimuth_deg, double from_s = 1) {
        const auto rows = read_csv("out.csv");
        double hits = 0;
        double count = 0;
        for (const CsvRow& row : std::span(rows).subspan(1)) {
            if (std::stod(row[0]) < from_s) continue;
            ++count;
            if (degrees_apart(std::stod(row[1]), azimuth_deg) <= 5 && std::stod(row[2]) > 0.5)
                ++hits;
        }
        return hits / count;
    }

    const std::string line = "blanch direction in.wav out.csv --mics mics.csv";
    ArrayScene<float> scene{{ring(4)}, 2.5, 0.002};
};

TEST_F(DirectionCommand, WritesEachBlockAndAPlot) {
    for (const std::string options :
         {" --plot out.png", " --signal speech", " --no-tracking", " --pause 0:1"}) {
        succeeds(line + options);
        EXPECT_GT(share_at(71), 0.5) << options;
    }
    const auto rows = read_csv("out.csv");
    ASSERT_EQ(rows.size(), 1 + 20);
    EXPECT_EQ(rows[0], CsvRow({"time_s", "azimuth_deg", "strength"}));
    EXPECT_EQ(rows[2][0], "0.192");
    EXPECT_THAT(read_bytes("out.png"), testing::StartsWith("\x89PNG"));
}

TEST_F(DirectionCommand, TakesAFolderAndReportsARecordingOfAnotherArray) {
    std::filesystem::create_directory("takes");
    std::filesystem::copy("in.wav", "takes/four.wav");
    write_audio("takes/two.wav", {{speech, speech}});
    const Outcome outcome = run("blanch direction takes --out-dir found --mics mics.csv");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, testing::StartsWith("blanch: takes/two.wav: does not match mics.csv"));
    succeeds(line);
    EXPECT_EQ(read_bytes("found/four.csv"), read_bytes("out.csv"));
}

TEST_F(DirectionCommand, FindsNoSourceInAFanAlone) {
    write_audio("in.wav", {ArrayScene<float>({ring(4)}, 3, 0.002).add_fan(200, 0.1).channels});
    succeeds(line);
    const auto rows = read_csv("out.csv");
    for (const CsvRow& row : std::span(rows).subspan(9)) {
        EXPECT_NEAR(std::stod(row[1]), 200, 5);
        EXPECT_LT(std::stod(row[2]), 0.5);
    }
}

TEST_F(DirectionCommand, TakesTheElevation) {
    write_audio("in.wav",
                {ArrayScene<float>({ring(4), 60}, 2.5, 0.002).add_talker(71, 1, 0.05).channels});
    succeeds(line + " --elevation-deg 60");
    EXPECT_GT(share_at(71), 0.5);
    rejects(line + " --elevation-deg 90", "-89 to 89");
}

TEST_F(DirectionCommand, FindsASteadySourceGivenASample) {
    write_audio(
        "in.wav",
        {ArrayScene<float>({ring(4)}, 2, 0.002).add_fan(200, 0.1).add_fan(71, 0.05, 2).channels});
    write_audio("fan.wav", {ArrayScene<float>({ring(4)}, 2, 0.002).add_fan(200, 0.1, 3).channels});
    ffmpeg("-i fan.wav -ar 48000 fan48.wav");
    for (const std::string sample : {"fan.wav", "fan48.wav"}) {
        succeeds(line + " --noise-sample " + sample);
        EXPECT_GT(share_at(71, 0), 0.9) << sample;
    }
    write_audio("mono.wav", {{scene.channels[0]}});
    refuses(line + " --noise-sample mono.wav", "mono.wav: the noise sample must have 4 channels");
    write_audio("narrow.wav", {scene.channels, 8000});
    refuses(line + " --noise-sample narrow.wav", "lacks the upper band");
    refuses(line + " --pause 0:0.1", "must last 0.25 s");
}

TEST_F(DirectionCommand, SaysThatALineHasOneSide) {
    // The pair on the x axis, turned by 90 degrees.
    write_audio("in.wav", {{scene.channels[0], scene.channels[2]}});
    write_bytes("mics.csv", "0 0.06 0\n0 -0.06 0\n");
    EXPECT_THAT(run(line).notes, HasSubstr("half-plane from 90 to 270 degrees"));
    EXPECT_GT(share_at(161), 0.5);
}

TEST_F(DirectionCommand, NamesFaultyChannels) {
    scene.channels[2] = scene.channels[1];
    write_audio("in.wav", {scene.channels});
    warns(line, "channel 2 is a copy");
    scene.channels[2] = scaled(scene.channels[2], 0);
    write_audio("in.wav", {scene.channels});
    warns(line, "channel 2 is dead");
    EXPECT_GT(share_at(71), 0.5);
    write_audio("in.wav", {std::vector(4, scene.channels[0])});
    refuses(line, "fewer than two microphones work");
}

TEST_F(DirectionCommand, RefusesAGeometryThatCannotBeRight) {
    rejects("blanch direction in.wav out.csv", "--mics");
    refuses("blanch direction in.wav mics.csv --mics mics.csv", "mics.csv");
    for (const auto& [text, cause] : std::map<std::string, std::string>{
             {"0,0,0\n0.1,0,0\n0,0.1,0\n", "has 3 microphones, but the audio has 4 channels"},
             {"6,0,0\n0,6,0\n-6,0,0\n0,-6,0\n", "mics.csv: the microphones span 12 m"},
             {"x (cm),y (cm),z (cm)\n1,0,0\n0,1,0\n-1,0,0\n0,-1,0\n", "must be in metres"},
             {"0,0,0\n0.1,0\n", "line 2: expected 3 columns, with x_m, y_m and z_m, but found 2"},
             {"0,0,0\n0.1,left,0\n", "line 2: y_m is \"left\", not a number"},
             {"", "no rows"}}) {
        write_bytes("mics.csv", text);
        refuses(line, cause);
    }
}

TEST(MicrophoneFile, IsReadAsPeopleSaveIt) {
    const std::vector<Microphone> expected{{0.05, 0, 0}, {-0.05, 0.1, 1}};
    for (const std::string text : {
             "0.05,0,0\n-0.05,0.1,1",
             "\xef\xbb\xbfx_m;y_m;z_m\r\n0,05;0;0\r\n-0,05;0,1;1\r\n;;\r\n",
             "My array\n\n# x y z\n 5e-2  0  0\n-5e-2 .1 +1\n",
             "name\tZ (m)\tY (m)\tX (m)\nleft\t0\t0\t0.05\nright\t1\t0.1\t-0.05\n",
             "y,x,z\n0,0.05,0\n0.1,−0.05,1\n",
         }) {
        EXPECT_EQ(cli::parse_microphones(text, "mics.csv"), expected) << text;
    }
}

}  // namespace
}  // namespace blanch::test
