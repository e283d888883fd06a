#include <dlfcn.h>
#include <lv2/core/lv2.h>

#include "apps/cli/fixture.hpp"
#include "support/allocations.hpp"

namespace blanch::test {

struct PluginCase {
    std::uint32_t index;
    std::string subcommand;

    friend std::ostream& operator<<(std::ostream& stream, const PluginCase& plugin) {
        return stream << plugin.subcommand;
    }
};

/// Loads the plug-in as a host does.
class Lv2Plugin : public Command, public testing::WithParamInterface<PluginCase> {
protected:
    using Instance = std::unique_ptr<void, void (*)(LV2_Handle)>;

    void SetUp() override {
        Command::SetUp();
        void* library = dlopen(BLANCH_LV2_FILE, RTLD_NOW);
        ASSERT_NE(library, nullptr) << dlerror();
        const auto entry =
            reinterpret_cast<LV2_Descriptor_Function>(dlsym(library, "lv2_descriptor"));
        ASSERT_NE(entry, nullptr);
        ASSERT_EQ(entry(2), nullptr);
        plugin = entry(GetParam().index);
    }

    [[nodiscard]] Instance instance_at(double rate_hz) const {
        const LV2_Feature* no_features = nullptr;
        return {plugin->instantiate(plugin, rate_hz, "", &no_features), plugin->cleanup};
    }

    /// Processes in place from a fresh start, and returns the latency that the plug-in reports.
    std::size_t play(const Instance& instance, std::vector<float>& audio) const {
        float latency = 0;
        plugin->connect_port(instance.get(), 0, audio.data());
        plugin->connect_port(instance.get(), 1, audio.data());
        plugin->connect_port(instance.get(), 2, &latency);
        plugin->activate(instance.get());
        plugin->run(instance.get(), static_cast<std::uint32_t>(audio.size()));
        return static_cast<std::size_t>(latency);
    }

    const LV2_Descriptor* plugin = nullptr;
};
INSTANTIATE_TEST_SUITE_P(Each, Lv2Plugin,
                         testing::Values(PluginCase{0, "whiten"}, PluginCase{1, "enhance"}));

TEST_P(Lv2Plugin, UnderLv2applyGivesTheCommandsOutputAfterItsReportedLatency) {
#ifdef BLANCH_TEST_SANITIZED
    GTEST_SKIP() << "lv2apply cannot load a sanitized plug-in";
#endif
    const std::filesystem::path bundle = std::filesystem::path(BLANCH_LV2_FILE).parent_path();
    const std::string host = "LV2_PATH='" + bundle.parent_path().string() + "' ";
    EXPECT_THAT(run(host + "lv2info " + plugin->URI).out, HasSubstr("yes, reported by port 2"));

    for (const int rate_hz : {16000, 44100}) {
        write_audio("in.wav", {{speech}, rate_hz});
        succeeds(host + "lv2apply -i in.wav -o host.wav " + plugin->URI);
        succeeds("blanch " + GetParam().subcommand + " in.wav command.wav");
        std::vector<float> hosted = read_samples("host.wav");
        std::vector<float> expected = read_samples("command.wav");

        // lv2apply neither compensates for latency nor flushes.
        std::vector<float> nothing;
        const std::size_t latency = play(instance_at(rate_hz), nothing);
        hosted.erase(hosted.begin(), hosted.begin() + detail::to_index(latency));
        expected.resize(speech.size() - latency);
        EXPECT_LT(largest_difference(hosted, expected), 1e-6F) << rate_hz;
    }
}

TEST_P(Lv2Plugin, StartsAfreshOnActivationAndNeverReachesMalloc) {
    const Instance instance = instance_at(48000);
    std::vector<float> first = speech;
    std::vector<float> second = speech;
    EXPECT_EQ(allocations_during([&] { play(instance, first); }), 0U);
    play(instance, second);
    EXPECT_NE(first, speech);
    EXPECT_EQ(second, first);
}

TEST_P(Lv2Plugin, DeclinesARateBeyondTheLimits) { EXPECT_EQ(instance_at(384000), nullptr); }

}  // namespace blanch::test
