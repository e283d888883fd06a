#include "apps/cli/fixture.hpp"
#include "support/recordings.hpp"

namespace blanch::test {
namespace {

TEST_F(Command, TheDemoMeasuresTheBandThatTheRecordingOccupies) {
    write_audio("in.wav", {{coloured_noise<float>(48000, 1, 0.02)}});
    write_audio("wide.wav", {{cli::load_recording("in.wav", 48000)}, 48000});
    const std::string report = succeeds("demo wide.wav");
    const auto number_after = [&](const std::string& label) {
        return std::stod(report.substr(report.find(label) + label.size()));
    };
    EXPECT_NEAR(number_after(" to "), 8000, 500) << report;
    EXPECT_LT(number_after("before:"), 0.2) << report;
    EXPECT_GT(number_after("after:"), 0.4) << report;
}

}  // namespace
}  // namespace blanch::test
