#include <fmt/core.h>

#include "apps/cli/fixture.hpp"
#include "blanch/metrics/flatness.hpp"
#include "blanch/metrics/segmental_snr.hpp"
#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/whitener.hpp"

namespace blanch::test {
namespace {

std::vector<float> whitened_by_mmse(const std::vector<float>& signal,
                                    const WhitenerConfig& config) {
    Whitener whitener(MmseTracker<float>(Framing::for_rate(16000)), config);
    return run_aligned(whitener, signal);
}

TEST_F(Command, WhitenGivesWhatTheLibraryGives) {
    const std::vector<float> signal = noisy_speech(150'001);  // Several of the reader's blocks
    write_audio("in.wav", {{signal}});
    const std::map<std::string, WhitenerConfig> configs{
        {"", {}},
        {"--preset paper", {.preset = Preset::paper}},
        {"--order 4", {.order = 4}},
        {"--zero-latency", {.zero_latency = true}}};
    for (const auto& [options, config] : configs) {
        succeeds("blanch whiten in.wav out.wav --method mmse " + options);
        EXPECT_LT(largest_difference(read_samples("out.wav"), whitened_by_mmse(signal, config)),
                  1e-5)
            << options;
    }
}

TEST_F(Command, EachMethodWhitensColouredNoise) {
    write_audio("in.wav", {{coloured_noise<float>(48000, 1, 0.02)}});
    ASSERT_LT(flatness<float>(read_samples("in.wav"), 16000), 0.2);
    for (const std::string method :
         {"parnmf", "adaptive-nmf", "fixed-nmf", "mmse", "minstat", "imcra"}) {
        for (const std::string preset : {"default", "paper"}) {
            succeeds(fmt::format("blanch whiten in.wav out.wav --method {} --preset {}", method,
                                 preset));
            EXPECT_GT(flatness<float>(read_samples("out.wav"), 16000), 0.4) << method << preset;
        }
    }
}

TEST_F(Command, EachFormOfEnhanceRaisesTheSnr) {
    std::vector<float> clean = scaled(syllables<float>(48000, 16000), 0.05);
    clean.insert(clean.begin(), 16000, 0);
    const std::vector<float> noisy = mixed(clean, white_noise<float>(clean.size()), 0.03);
    write_audio("in.wav", {{noisy}});
    const auto gain_db = [&](const std::string& options) {
        succeeds("blanch enhance in.wav out.wav " + options);
        const Framing framing = Framing::for_rate(16000);
        return segmental_snr_db<float>(clean, read_samples("out.wav"), framing) -
               segmental_snr_db<float>(clean, noisy, framing);
    };
    EXPECT_GT(gain_db(""), 5);
    EXPECT_GT(gain_db("--method mmse --preset paper"), 3);
    EXPECT_GT(gain_db("--method mmse --conventional"), 3);
    EXPECT_THAT(gain_db("--max-attenuation-db 2"),
                testing::AllOf(testing::Gt(1), testing::Lt(2.1)));
}

TEST_F(Command, AudioKeepsItsRateAndLengthHoweverShort) {
    for (const std::string command :
         {"whiten", "whiten --method adaptive-nmf --preset paper", "enhance"}) {
        for (const auto& [rate_hz, length] : std::map<int, std::size_t>{
                 {8000, 0}, {11025, 1}, {16000, 511}, {44100, 20'001}, {192000, 7000}}) {
            write_audio("in.wav", {{noisy_speech(length)}, rate_hz});
            ASSERT_EQ(run("blanch " + command + " in.wav out.wav").status, 0);
            const Audio audio = read_audio("out.wav");
            EXPECT_EQ(audio.rate_hz, rate_hz);
            EXPECT_EQ(audio.channels[0].size(), length) << command;
        }
    }
}

TEST_F(Command, SixChannelsAreIndependentOnAnyNumberOfThreads) {
    Audio six{{std::vector<float>(70'000)}};
    while (six.channels.size() < 6)
        six.channels.push_back(noisy_speech(70'000, six.channels.size()));
    write_audio("six.wav", six);
    write_audio("fifth.wav", {{six.channels[4]}});
    for (const std::string command : {"blanch whiten ", "blanch enhance --independent "}) {
        succeeds(command + "six.wav one.wav --threads 1");
        succeeds(command + "six.wav many.wav --threads 4");
        succeeds(command + "fifth.wav alone.wav");
        const Audio result = read_audio("many.wav");
        ASSERT_EQ(result.channels.size(), 6);
        EXPECT_TRUE(result.channels == read_audio("one.wav").channels);
        EXPECT_TRUE(result.channels[0] == six.channels[0]) << "silence gives silence";
        EXPECT_TRUE(result.channels[4] == read_samples("alone.wav"));
    }
}

TEST_F(Command, EnhanceGivesAllChannelsOneGain) {
    const std::vector<float> other = white_noise<float>(speech.size(), 7, 0.02);
    write_audio("three.wav", {{speech, other, mixed(speech, other)}});
    for (const std::string options : {"", "--preset paper", "--method mmse --conventional"}) {
        succeeds("blanch enhance three.wav out.wav " + options);
        const auto out = read_audio("out.wav").channels;
        EXPECT_LT(largest_difference(mixed(out[0], out[1]), out[2]), 1e-5) << options;
        EXPECT_LT(mean_power<float>(out[1]), 0.5 * mean_power<float>(other)) << options;
    }
}

TEST_F(Command, LinkedChannelsShareOneLinearFilter) {
    const std::vector<float> other = white_noise<float>(speech.size(), 7, 0.02);
    write_audio("three.wav", {{speech, other, mixed(speech, other)}});
    succeeds("blanch whiten three.wav out.wav --link && blanch whiten in.wav first.wav");
    const auto channels = read_audio("out.wav").channels;
    EXPECT_EQ(channels[0], read_samples("first.wav"));
    EXPECT_LT(largest_difference(mixed(channels[0], channels[1]), channels[2]), 1e-6);
}

TEST_F(Command, LinkWarnsOfASilentFirstChannel) {
    write_audio("stereo.wav", {{std::vector<float>(speech.size()), speech}});
    warns("blanch whiten stereo.wav out.wav --link", "the first channel is silent");
}

TEST_F(Command, WhitenHoldsTheNoiseAtTheLevelAskedFor) {
    const auto level_db = [](std::span<const float> samples) {
        double energy = 0;
        for (const float sample : samples) energy += static_cast<double>(sample * sample);
        return decibels(energy / static_cast<double>(samples.size()));
    };
    for (const double level : {1e-4, 0.02}) {
        write_audio("in.wav", {std::vector(2, coloured_noise<float>(48000, 1, level))});
        for (const std::string options : {"", " --link"}) {
            succeeds("blanch whiten in.wav out.wav --noise-dbfs -30" + options);
            const std::vector<float> result = read_audio("out.wav").channels[1];
            EXPECT_NEAR(level_db(result), -30, 1.5) << level << options;
            EXPECT_NEAR(level_db(std::span(result).last(256)), -30, 4) << "the flushed tail";
        }
    }
}

}  // namespace
}  // namespace blanch::test
