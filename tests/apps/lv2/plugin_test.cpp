#include <limits>

#include "apps/lv2/each_plugin.hpp"

namespace blanch::test {

INSTANTIATE_TEST_SUITE_P(Lv2, EachPlugin,
                         testing::Values(PluginCase{"urn:blanch:whiten", "whiten", 1},
                                         PluginCase{"urn:blanch:denoise", "enhance", 1},
                                         PluginCase{"urn:blanch:whiten-stereo", "whiten", 2},
                                         PluginCase{"urn:blanch:denoise-stereo", "enhance", 2}));

constexpr float rounding = 1e-6F;

TEST_P(EachPlugin, GivesTheCommandsOutputAfterItsReportedLatencyInBlocksOfAnyLength) {
    for (const int at_hz : {16000, 44100}) {
        Host host(uri(), at_hz);
        const Channels expected = by_command(talk, "", at_hz, host.latency());
        for (const std::size_t block : {1U, 441U, 16000U}) {
            host.restart();
            EXPECT_LT(largest_difference(host.play(talk, block), expected), rounding) << block;
        }
    }
}

TEST_P(EachPlugin, RunsUnderLv2applyWithItsControls) {
#ifdef BLANCH_TEST_SANITIZED
    GTEST_SKIP() << "lv2apply cannot load a sanitized plug-in";
#endif
    const Channels expected = by_command(talk, "--signal speech");
    const std::string path = "LV2_PATH='" BLANCH_LV2_BUNDLE "/..' ";
    succeeds(path + "lv2apply -i host.wav -o applied.wav -c signal 1 " + uri());
    EXPECT_LT(largest_difference(read_audio("applied.wav").channels, expected), rounding);
    EXPECT_THAT(run(path + "lv2info " + uri()).out, HasSubstr("yes, reported by port 2"));
}

TEST_P(EachPlugin, NeedsNoFeatureAndNoPortButTheAudio) {
    const Host host(uri(), rate_hz);
    const LV2_Descriptor& plugin = *lilv_instance_get_descriptor(host.instance());
    const LV2_Feature* no_features = nullptr;
    const std::unique_ptr<void, void (*)(LV2_Handle)> bare(
        plugin.instantiate(&plugin, rate_hz, "", &no_features), plugin.cleanup);
    Channels audio = talk;
    // The first three ports have had these numbers since release 0.1.
    for (const auto port : {0U, 1U}) plugin.connect_port(bare.get(), port, audio.front().data());
    for (const auto port : {10U, 11U}) plugin.connect_port(bare.get(), port, audio.back().data());
    plugin.activate(bare.get());
    plugin.run(bare.get(), 16000);
    EXPECT_LT(largest_difference(audio, by_command(talk)), rounding);
}

TEST_P(EachPlugin, DeclinesARateBeyondTheLimits) {
    EXPECT_THAT([] { Host(uri(), 384000); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr("declines")));
}

TEST_P(EachPlugin, AnOutputMayBeTheOtherChannelsInput) {
    Host host(uri(), rate_hz);
    const Channels expected = host.play(talk);
    Channels audio = talk;
    host.restart();
    host.run(std::array{audio.front().data(), audio.back().data()},
             std::array{audio.back().data(), audio.front().data()}, 16000);
    std::ranges::reverse(audio);
    EXPECT_EQ(audio, expected);
}

TEST_P(EachPlugin, StrengthActsFromTheNextFrameOn) {
    Host host(uri(), rate_hz);
    const Channels usual = host.play(talk);
    host["strength"] = 6;
    host.restart();
    const Channels gentle = host.play(talk);
    EXPECT_GT(largest_difference(gentle, usual), 1e-3F);
    if (!whitens()) {
        EXPECT_LT(largest_difference(gentle, by_command(talk, "--max-attenuation-db 6")), rounding);
    }
    host["strength"] = std::numeric_limits<float>::quiet_NaN();
    host.restart();
    EXPECT_EQ(host.play(part(talk, 0, 8000)), part(usual, 0, 8000));
    host["strength"] = 6;
    EXPECT_LT(largest_difference(part(host.play(part(talk, 8000)), 2 * frame),
                                 part(gentle, 8000 + 2 * frame)),
              rounding);
}

TEST_P(EachPlugin, TheBypassFadesToTheInputWithTheSameLatencyAndBack) {
    Host host(uri(), rate_hz);
    const Channels wet = host.play(talk);
    host.restart();
    host.play(part(talk, 0, 4000));
    host["enabled"] = 0;
    const Channels bypassed = host.play(part(talk, 4000, 8000), 77);
    EXPECT_EQ(part(bypassed, fade), part(talk, 4000 + fade - frame, 8000 - frame));
    for (std::size_t i = 0; i < fade; ++i) {
        const float share = static_cast<float>(i + 1) / fade;
        ASSERT_NEAR(bypassed[0][i], std::lerp(wet[0][4000 + i], talk[0][4000 + i - frame], share),
                    rounding);
    }
    host["enabled"] = 1;
    EXPECT_EQ(part(host.play(part(talk, 8000)), fade), part(wet, 8000 + fade));

    host["enabled"] = 0;
    host.restart();
    EXPECT_EQ(part(host.play(talk), frame), part(talk, 0, 16000 - frame));
}

TEST_P(EachPlugin, AChangeOfSignalLeavesNoGap) {
    Host host(uri(), rate_hz, Worker::absent);
    host.play(talk);
    const Channels unchanged = host.play(talk);
    host.restart();
    host.play(talk);
    host["signal"] = whitens() ? keep_speech : keep_anything;
    const Channels changed = host.play(talk);
    EXPECT_EQ(part(changed, 0, handover - fade), part(unchanged, 0, handover - fade));
    // Until it has learnt a noise, the denoiser cannot tell any sound from it, and keeps all.
    const Channels expected =
        by_command(talk, whitens() ? "--signal speech" : "--max-attenuation-db 0");
    EXPECT_LT(largest_difference(part(changed, handover), part(expected, handover)), rounding);
}

TEST_P(EachPlugin, InvalidSamplesCountAsZeroEvenInTheBypass) {
    Channels spoilt = talk;
    Channels zeroed = talk;
    spoilt.back()[3000] = std::numeric_limits<float>::infinity();
    zeroed.back()[3000] = 0;
    for (const float enabled : {0.0F, 1.0F}) {
        Host host(uri(), rate_hz);
        host["enabled"] = enabled;
        const Channels expected = host.play(zeroed);
        host.restart();
        EXPECT_EQ(host.play(spoilt), expected);
    }
}

TEST_P(EachPlugin, TheMeterShowsWhatTheCommandDetects) {
    // For any event, `detect` reports each frame's probability as it is.
    const std::string method = whitens() ? "parnmf" : "adaptive-nmf";
    succeeds("blanch detect in.wav found.csv --signal anything --method " + method);
    const std::vector<CsvRow> found = read_csv("found.csv");
    Host host(uri(), rate_hz);
    host["signal"] = keep_anything;
    const Channels same = for_each_channel(speech, speech);
    host.play(part(same, 0, frame / 2));
    std::vector<float> shown;
    for (std::size_t row = 1; (row + 1) * frame / 2 <= speech.size(); ++row) {
        host.play(part(same, row * frame / 2, (row + 1) * frame / 2));
        shown.push_back(host["presence"]);
        ASSERT_NEAR(shown.back(), std::stof(found[row][1]), 1e-4) << row;
    }
    EXPECT_GT(std::ranges::max(shown) - std::ranges::min(shown), 0.3F);
}

}  // namespace blanch::test
