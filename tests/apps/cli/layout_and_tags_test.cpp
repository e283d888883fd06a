#include <fmt/format.h>

#include <complex>

#include "apps/cli/fixture.hpp"

namespace blanch::test {
namespace {

class LayoutAndTags : public Command {
protected:
    static std::string copy(const std::string& from, const std::string& to) {
        return fmt::format("blanch enhance --method mmse --max-attenuation-db 0 {} {}", from, to);
    }

    /// Half a second with a tone in each channel, and no layout.
    static void write_tones(const std::string& name, const std::vector<double>& tones_hz) {
        Audio audio{{}, 48000};
        for (const double tone_hz : tones_hz) {
            double phase = 0;
            for (float& sample : audio.channels.emplace_back(24000)) {
                sample = static_cast<float>(0.1 * std::sin(phase += step_of(tone_hz)));
            }
        }
        write_audio(name, audio);
    }

    static void expect_tones(const std::string& name, const std::vector<double>& tones_hz) {
        ffmpeg("-i " + name + " -c:a pcm_f32le decoded.wav");
        const Audio audio = read_audio("decoded.wav");
        ASSERT_EQ(audio.channels.size(), tones_hz.size());
        for (std::size_t c = 0; c < tones_hz.size(); ++c) {
            std::complex<double> sum;
            for (const float sample : std::span(audio.channels[c]).subspan(6000, 12000)) {
                sum = sum * std::polar(1.0, step_of(tones_hz[c])) + static_cast<double>(sample);
            }
            // Another channel's tone would give 0. Vorbis codes the LFE coarsely.
            EXPECT_NEAR(std::abs(sum) / 6000, 0.1, tones_hz[c] < 100 ? 0.05 : 0.01)
                << name << ", channel " << c;
        }
    }

    static std::string probe(const std::string& entries, const std::string& name) {
        return succeeds("ffprobe -v error -of default=nw=1 -show_entries " + entries + " " + name);
    }

private:
    static double step_of(double tone_hz) { return 2 * std::numbers::pi * tone_hz / 48000; }
};

TEST_F(LayoutAndTags, SurroundKeepsEachSpeaker) {
    const std::vector<double> tones_hz{300, 500, 700, 80, 1100, 1300};
    write_tones("tones.wav", tones_hz);
    ffmpeg("-channel_layout 5.1 -i tones.wav in.ogg in.opus in.m4a");
    ffmpeg("-channel_layout '5.1(side)' -i tones.wav in.flac");
    for (const auto& [from, to] :
         std::vector<std::pair<std::string, std::string>>{{"in.ogg", "a.wav"},
                                                          {"in.opus", "a.flac"},
                                                          {"in.m4a", "a.caf"},
                                                          {"a.wav", "a.ogg"},
                                                          {"in.flac", "a.opus"},
                                                          {"in.flac", "a.m4a"}}) {
        succeeds(copy(from, to));
        expect_tones(to, tones_hz);
        EXPECT_THAT(probe("stream=channel_layout", to), HasSubstr("=5.1")) << to;
    }
}

TEST_F(LayoutAndTags, ALayoutThatTheTargetLacksLeavesTheChannelsInOrder) {
    const std::vector<double> tones_hz{1000, 1500, 2000, 2500};
    write_tones("tones.wav", tones_hz);
    ffmpeg("-channel_layout 3.1 -i tones.wav in.caf");
    for (const std::string name : {"a.opus", "a.w64", "a.au"}) {
        warns(copy("in.caf", name), name + ": cannot state this layout");
        expect_tones(name, tones_hz);
    }
}

TEST_F(LayoutAndTags, AnArrayStaysDiscreteAndLosesNoMicrophone) {
    const std::vector<double> tones_hz{1000, 1500, 2000, 2500, 3000, 3500};
    write_tones("array.wav", tones_hz);
    succeeds(copy("array.wav", "a.flac") + " && " + copy("a.flac", "a.wav"));
    succeeds(copy("array.wav", "a.opus"));
    warns(copy("array.wav", "a.ogg"), "a.ogg: holds Opus");
    for (const std::string name : {"a.wav", "a.opus", "a.ogg"}) {
        expect_tones(name, tones_hz);
        EXPECT_EQ(probe("stream=channel_layout", name), "channel_layout=unknown\n") << name;
    }
    refuses(copy("array.wav", "a.m4a"), ".m4a holds 2 or a standard layout");
}

TEST_F(LayoutAndTags, AMicrophoneLabelledAsLfeIsNotFilteredAway) {
    const std::vector<double> tones_hz{1000, 1500, 2000, 2500, 3000, 3500};
    write_tones("array.wav", tones_hz);
    ffmpeg("-i array.wav array.flac");
    refuses(copy("array.flac", "a.ogg"), "a.ogg: the fourth channel is labelled LFE");
    refuses(copy("array.flac", "a.m4a"), "a.m4a: the fourth channel is labelled LFE");
    succeeds(copy("array.flac", "a.opus"));
    expect_tones("a.opus", tones_hz);
}

TEST_F(LayoutAndTags, TheMostChannelsKeepTheirOrder) {
    Audio wide{{}, 8000, pcm_wav};
    while (wide.channels.size() < 256)
        wide.channels.push_back(noisy_speech(300, wide.channels.size()));
    write_audio("wide.wav", wide);
    succeeds(copy("wide.wav", "out.wav") + " --bits 16");
    EXPECT_TRUE(read_audio("out.wav").channels == read_audio("wide.wav").channels);
}

TEST_F(LayoutAndTags, TagsPassFromFormatToFormat) {
    ffmpeg(
        "-i in.wav -metadata title='Größe 7' -metadata REPLAYGAIN_TRACK_GAIN='-3 dB' first.flac");
    std::string from = "first.flac";
    for (const std::string to :
         {"a.ogg", "a.mp3", "a.opus", "a.m4a", "a.aiff", "a.caf", "a.wav", "a.flac"}) {
        succeeds(copy(std::exchange(from, to), to));
        const std::string tags = probe("format_tags:stream_tags", to);
        EXPECT_THAT(tags, HasSubstr("title=Größe 7\n")) << to;
        EXPECT_THAT(tags, testing::Not(HasSubstr("-3 dB"))) << to;
    }
}

TEST_F(LayoutAndTags, ABroadcastWavKeepsItsTimeReference) {
    ffmpeg(
        "-i in.wav -write_bext 1 -metadata time_reference=5000000123 -metadata originator=Desk "
        "-metadata description=Scene4 -metadata origination_date=2020-01-02 "
        "-metadata origination_time=03:04:05 bwf.wav");
    succeeds(copy("bwf.wav", "a.flac") + " && " + copy("a.flac", "a.wav"));
    const std::string tags = probe("format_tags", "a.wav");
    for (const char* tag :
         {"time_reference=5000000123\n", "=Desk\n", "=Scene4\n", "=2020-01-02\n", "=03:04:05\n"}) {
        EXPECT_THAT(tags, HasSubstr(tag));
    }
}

}  // namespace
}  // namespace blanch::test
