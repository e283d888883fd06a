#include <numeric>

#include "apps/cli/fixture.hpp"

namespace blanch::test {

// Levels are compared, since a busy machine may drop a block.
TEST_F(Command, TheManualsPipeWireChainDenoisesAMicrophoneAndTakesAControl) {
#ifdef BLANCH_TEST_SANITIZED
    GTEST_SKIP() << "PipeWire cannot load a sanitized plug-in";
#endif
    if (run("command -v pipewire pw-cat").status != 0) GTEST_SKIP() << "PipeWire is not installed";
    const auto energy_db = [](const std::string& path) {
        const std::vector<float> samples = read_samples(path);
        return 10 *
               std::log10(std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.0));
    };
    write_audio("hiss.wav", {{coloured_noise<float>(96000, 3, 0.02)}, 48000});
    const std::string chain = "LV2_PATH='" BLANCH_LV2_BUNDLE "/..' timeout 100 '" BLANCH_TESTS_DIR
                              "/apps/lv2/through_pipewire' hiss.wav heard.wav";
    succeeds(chain);
    EXPECT_LT(energy_db("heard.wav"), energy_db("hiss.wav") - 12);
    succeeds(chain + " 6");
    EXPECT_NEAR(energy_db("heard.wav"), energy_db("hiss.wav") - 6, 2);
}

}  // namespace blanch::test
