// Files as people have them: each must come through whole and on time.

#include <fmt/core.h>

#include <tuple>

#include "apps/cli/fixture.hpp"

namespace blanch::test {
namespace {

/// Has six seconds of noise at 48 kHz, the one rate that every codec keeps, as `take.wav`.
class Recordings : public Command {
protected:
    static constexpr std::size_t second = 48000;

    void SetUp() override {
        Command::SetUp();
        write_audio("take.wav",
                    {{coloured_noise<float>(6 * second + 48, 1, 0.02)}, 48000, pcm_wav});
        take = read_samples("take.wav");
    }

    static std::string copy(const std::string& from, const std::string& to = "out.wav") {
        return fmt::format("blanch enhance --method mmse --max-attenuation-db 0 {} {}", from, to);
    }

    /// Where in `out.wav` the take's sample `position` is, if within 0.1 s of `near`.
    [[nodiscard]] std::size_t place_of(std::size_t position, std::size_t near) const {
        const std::vector<float> out = read_samples("out.wav");
        const Eigen::Map<const Eigen::VectorXf> piece(&take[position], 1000);
        std::size_t best = 0;
        float least_error = piece.squaredNorm() / 2;
        for (std::size_t i = near - second / 10; i < near + second / 10; ++i) {
            if (i + 1000 > out.size()) break;
            const float error =
                (Eigen::Map<const Eigen::VectorXf>(&out[i], 1000) - piece).squaredNorm();
            if (error < least_error) std::tie(least_error, best) = std::pair(error, i);
        }
        return best;
    }

    void expect_on_time(std::size_t position) const {
        EXPECT_EQ(place_of(position, position), position);
    }

    static std::size_t length() { return read_samples("out.wav").size(); }

    std::vector<float> take;
};

TEST_F(Command, DtsInAWavIsDecodedAndNotReadAsSamples) {
    // It starts with silence, as a CD does.
    ffmpeg(
        "-i in.wav -af adelay=500 -ar 44100 -ac 2 -c:a dca -strict experimental -b:a 1411200 "
        "cd.dts");
    ffmpeg("-f s16le -ar 44100 -ac 2 -i cd.dts cd.wav");
    EXPECT_EQ(run("blanch enhance cd.wav out.wav --max-attenuation-db 0").status, 0);
    // Read as samples, the stream would be noise at full scale.
    EXPECT_LT(std::ranges::max(read_samples("out.wav")), 0.7F);
}

TEST_F(Recordings, KeepTheirLengthAndAlignmentWhereTheContainerStatesThem) {
    for (const std::string name : {"a.flac", "a.ogg", "a.opus", "a.mp3", "a.m4a", "a.webm"}) {
        SCOPED_TRACE(name);
        ffmpeg("-i take.wav " + name);
        succeeds(copy(name));
        EXPECT_EQ(length(), take.size());
        expect_on_time(5 * second);
    }
}

TEST_F(Recordings, ComeBackFromEachOutputFormatToTheSample) {
    take.pop_back();
    write_audio("take.wav", {{take}, 48000});
    for (const std::string name : {"a.ogg", "a.opus", "a.mp3", "a.m4a", "a.w64"}) {
        SCOPED_TRACE(name);
        succeeds(copy("take.wav", name) + " && " + copy(name));
        EXPECT_EQ(length(), take.size());
        expect_on_time(5 * second);
    }
}

TEST_F(Recordings, OfOneOggPageKeepTheirLength) {
    write_audio("short.wav", {{noisy_speech(5001)}, 48000});
    succeeds(copy("short.wav", "a.ogg") + " && " + copy("a.ogg"));
    EXPECT_EQ(length(), 5001);
}

TEST_F(Recordings, AreResampledForACodecThatLacksTheirRate) {
    for (const auto& [rate_hz, name] : {std::pair(44100, "a.opus"), std::pair(96000, "a.mp3")}) {
        ffmpeg(fmt::format("-i take.wav -t 6 -ar {} other.wav", rate_hz));
        succeeds(copy("other.wav", name) + " && " + copy(name));
        EXPECT_EQ(length(), 6 * second) << name;
        expect_on_time(5 * second);
    }
}

TEST_F(Recordings, IncludeTheSoundOfAVideo) {
    ffmpeg("-f lavfi -i color=s=16x16:d=8 -i take.wav -c:v mpeg4 a.mp4");
    succeeds(copy("a.mp4"));
    EXPECT_EQ(length(), take.size());
    expect_on_time(5 * second);
    ffmpeg("-i take.wav -map 0 -map 0 two.mka");
    warns(copy("two.mka"), "two.mka: has 2 audio tracks");
}

TEST_F(Recordings, WithoutALengthHeaderAreReadToTheEnd) {
    // They do not state the encoder's delay either.
    for (const auto& [options, delay] : {std::pair("-q:a 2 -f mp3", 1105U),
                                         std::pair("-f adts", 1024U), std::pair("-f flac", 0U)}) {
        ffmpeg(fmt::format("-i take.wav {} - | cat >audio", options));
        succeeds(copy("audio"));
        EXPECT_GE(length(), take.size() + delay) << options;
        EXPECT_EQ(place_of(5 * second, 5 * second), 5 * second + delay) << options;
    }
}

TEST_F(Recordings, MayHaveAPauseBeyondTheLengthThatTheBitRateSuggests) {
    ffmpeg(
        "-i take.wav -af \"volume=1e-3:enable='gt(t,0.5)',lowpass=200:enable='gt(t,0.5)'\" "
        "-q:a 2 -f mp3 - | cat >a.mp3");
    succeeds("blanch noise a.mp3 out.npy --pause 5:5.9");
    refuses("blanch noise a.mp3 out.npy --pause 0:7", "reaches past the end");
}

TEST_F(Recordings, ThatWereJoinedAreReadWhole) {
    for (const std::string kind : {"mp3", "ogg", "opus", "flac", "aac"}) {
        SCOPED_TRACE(kind);
        ffmpeg(fmt::format("-i take.wav a.{0} b.{0} && cat a.{0} b.{0} >joined", kind));
        const Outcome outcome = run(copy("joined"));
        EXPECT_EQ(outcome.status, 0);
        EXPECT_THAT(outcome.err, testing::Not(HasSubstr("damaged")));
        EXPECT_GE(length(), 2 * take.size());
        EXPECT_NE(place_of(5 * second, take.size() + 5 * second), 0);
    }
    ffmpeg("-i take.wav -ar 24000 -ac 2 b.mp3 && cat a.mp3 b.mp3 >joined");
    warns(copy("joined"), "its rate or channels change");
    EXPECT_NEAR(static_cast<double>(length()) / second, 12.1, 0.1);
    warns("cat take.wav take.wav >joined && " + copy("joined"), "another file with its own header");
}

TEST_F(Recordings, InOggThatChangesItsRateAreConvertedOrRefused) {
    ffmpeg("-i take.wav 48000.ogg -ar 16000 16000.ogg");
    for (const auto& [first_hz, second_hz] : {std::pair(16000, 48000), std::pair(48000, 16000)}) {
        const Outcome outcome = run(fmt::format("rm -f out.wav; cat {}.ogg {}.ogg >joined && {}",
                                                first_hz, second_hz, copy("joined")));
        EXPECT_THAT(outcome.err, HasSubstr("its rate or channels change"));
        // Later versions of FFmpeg stop there.
        if (outcome.status == 0) {
            EXPECT_NEAR(static_cast<double>(length()) / first_hz, 12, 0.1);
        } else {
            EXPECT_FALSE(std::filesystem::exists("out.wav"));
        }
    }
}

TEST_F(Recordings, MayStartWithinAFrameOrEndInATag) {
    ffmpeg("-i take.wav a.flac -write_xing 0 -id3v2_version 0 -b:a 96k a.mp3");
    write_bytes("a.flac", read_bytes("a.flac") + "TAG" + std::string(125, ' '));
    succeeds(copy("a.flac"));
    EXPECT_LT(largest_difference(read_samples("out.wav"), take), 1e-6);
    write_bytes("a.mp3", read_bytes("a.mp3").substr(500));  // Within the second frame of 288 bytes
    succeeds(copy("a.mp3"));
    EXPECT_EQ(place_of(5 * second, 5 * second), 5 * second + 1105 - 2304);
}

TEST_F(Recordings, KeepTheirTimingAfterADamagedStretch) {
    for (const std::string name : {"a.flac", "a.ogg", "a.opus", "a.mp3", "a.m4a"}) {
        ffmpeg("-i take.wav " + name);
        for (const std::string& damage : {std::string(1000, '\0'), random_bytes(1000)}) {
            SCOPED_TRACE(name);
            std::string bytes = read_bytes(name);
            write_bytes("bad", bytes.replace(bytes.size() * 2 / 5, damage.size(), damage));
            warns(copy("bad"), "bad: damaged or missing audio at ");
            expect_on_time(second);
            expect_on_time(second * 33 / 10);  // In the first Ogg page after the damage
            expect_on_time(5 * second);
        }
    }
}

TEST_F(Recordings, ThatEndEarlyAreReadAsFarAsTheyGo) {
    for (const std::string options : {"-f wav", "-f aiff", "-f caf", "-f w64", "-f flac", "-f ogg",
                                      "-f mp3", "-f webm", "-f mp4 -movflags +faststart"}) {
        SCOPED_TRACE(options);
        ffmpeg("-i take.wav " + options + " cut");
        std::filesystem::resize_file("cut", std::filesystem::file_size("cut") * 3 / 5);
        warns(copy("cut"), "cut: ends after 3.");
        expect_on_time(second * 29 / 10);
    }
}

TEST_F(Recordings, AreReadPastAHeaderThatClaimsTooLittle) {
    using namespace std::string_literals;
    const std::string wav = read_bytes("take.wav");
    for (const auto& [size, claim] :
         {std::pair("\0\0\0\0"s, "0.000"), std::pair("\0\x77\1\0"s, "1.000")}) {
        write_bytes("stale.wav", std::string(wav).replace(wav.find("data") + 4, 4, size));
        warns(copy("stale.wav"), "stale.wav: holds 6.001 s, though its header claims "s + claim);
        EXPECT_LT(largest_difference(read_samples("out.wav"), take), 1e-6);
        EXPECT_EQ(run("cat stale.wav | " + copy("-")).status, 0);
        EXPECT_EQ(length(), take.size());
    }
    ffmpeg("-i take.wav -t 1 stale.aiff -ss 1 -f s16be rest && cat rest >>stale.aiff");
    warns(copy("stale.aiff"), "though its header claims 1.000 s");
    EXPECT_LT(largest_difference(read_samples("out.wav"), take), 1e-6);
}

TEST_F(Recordings, InOtherFormatsAreReadPastAStaleHeaderToo) {
    ffmpeg("-i take.wav -t 1 a.w64 -t 1 a.caf -t 1 a.au -ss 1 -f s16le le -ss 1 -f s16be be");
    for (const auto& [name, rest] :
         {std::pair("a.w64", "le"), std::pair("a.caf", "be"), std::pair("a.au", "be")}) {
        SCOPED_TRACE(name);
        write_bytes("stale", read_bytes(name) + read_bytes(rest));
        warns(copy("stale"), "holds 6.001 s, though its header claims 1.000 s");
        EXPECT_LT(largest_difference(read_samples("out.wav"), take), 1e-6);
    }
    warns("cat a.caf be | " + copy("-"), "holds 6.001 s");
}

TEST_F(Recordings, InW64AndCafEndWhereTheirNextChunkStarts) {
    using namespace std::string_literals;
    take.resize(second + 1);
    write_audio("take.wav", {{take}, 48000});
    succeeds(copy("take.wav", "a.w64 --bits 16") + " && " + copy("take.wav", "a.caf --bits 16"));
    const std::string junk_guid = "junk\xf3\xac\xd3\x11\x8c\xd1\0\xc0\x4f\x8e\xdb\x8a"s;
    const std::string w64_chunk = std::string(6, '\0') + junk_guid + "\x40\0\0\0\0\0\0\0"s;
    const std::string caf_chunk = "free\0\0\0\0\0\0\0\x28"s;
    for (std::string bytes : {read_bytes("a.w64") + w64_chunk, read_bytes("a.caf") + caf_chunk}) {
        write_bytes("chunks", bytes.append(40, 'x'));
        succeeds(copy("chunks"));
        EXPECT_EQ(length(), take.size());
    }
    ffmpeg("-i take.wav -f caf - | cat >open.caf");
    succeeds(copy("open.caf"));
    EXPECT_EQ(length(), take.size());
}

TEST_F(Recordings, DoNotIncludeTheChunksAroundTheirSamples) {
    using namespace std::string_literals;
    std::string wav = read_bytes("take.wav") + "iXML\0\0\2\0"s + std::string(0x20000, 'x');
    write_bytes("chunks.wav", wav.insert(wav.find("data"), "JUNK\4\0\0\0abcd"s));
    for (const std::string& line :
         {copy("chunks.wav"), "cat chunks.wav 2>/dev/null | " + copy("-")}) {
        succeeds(line);
        EXPECT_EQ(length(), take.size());
    }
}

TEST_F(Recordings, FromAPipeMayClaimAnyLength) {
    std::string wav = read_bytes("take.wav");
    write_bytes("open.wav", wav.replace(wav.find("data") + 4, 4, "\xf0\xff\xff\x7f"));
    succeeds("cat open.wav | " + copy("-"));
    EXPECT_EQ(length(), take.size());
}

TEST_F(Recordings, AreNeverFetchedThroughAPlaylistOrAProtocol) {
    ffmpeg("-i take.wav -f hls list.m3u8");
    write_bytes("list.txt", "ffconcat version 1.0\nfile take.wav\n");
    refuses(copy("list.m3u8"), "list.m3u8: cannot read as audio");
    refuses(copy("list.txt"), "list.txt: cannot read as audio");
    refuses(copy("file:take.wav"), "No such file");
    succeeds("cp take.wav concat:a%d.wav && " + copy("concat:a%d.wav", "pipe:1.wav"));
    EXPECT_EQ(read_samples("pipe:1.wav").size(), take.size());
}

}  // namespace
}  // namespace blanch::test
