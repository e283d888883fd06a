#include <sys/stat.h>

#include "apps/cli/fixture.hpp"
#include "support/audio_encoder.hpp"

namespace blanch::test {
namespace {

namespace fs = std::filesystem;

/// Writes past this many blocks of 512 bytes fail, as on a full disk.
std::string with_room_for(std::size_t blocks) {
    return "ulimit -f " + std::to_string(blocks) + "; ";
}

TEST_P(EachSubcommand, RefusesToOverwriteItsInputUnderAnyName) {
    fs::create_symlink("in.wav", "soft-" + output());
    fs::create_hard_link("in.wav", "hard-" + output());
    for (const std::string& name :
         {std::string("in.wav"), std::string("../work/in.wav"), "soft-" + output(),
          "hard-" + output(), std::string("- >>in.wav"), output() + " --plot in.wav"}) {
        refuses(line("in.wav", name), "same file as the input");
    }
    refuses(line("- <in.wav", "hard-" + output()), "same file as the input");
    refuses(line("in.wav") + " --plot ./" + output(), "two outputs are the same");
    refuses(line("in.wav", "- --plot -"), "two outputs are the same");
}

TEST_P(EachSubcommand, RefusesAPlaceThatCannotBeWritten) {
    fs::create_directory("folder-" + output());
    refuses(line("in.wav", "nowhere/" + output()), "nowhere/" + output() + ": cannot write");
    refuses(line("in.wav", "in.wav/" + output()), "Not a directory");
    refuses(line("in.wav", "folder-" + output()), "is a folder; to write into it");
    refuses(line("in.wav") + " --plot nowhere/out.png", "nowhere/out.png: cannot write");
}

TEST_P(EachSubcommand, AFullDiskLeavesTheOldResult) {
    write_audio("in.wav", {{noisy_speech(100'000)}});
    write_bytes(output(), "an older result");
    refuses(with_room_for(4) + line("in.wav"), output() + ": cannot write");
    if (fs::is_character_file("/dev/full")) {
        refuses(line("in.wav", "- >/dev/full"), "standard output: cannot write");
    }
}

TEST_P(EachSubcommand, AnInterruptLeavesTheOldResult) {
    write_bytes(output(), "an older result");
    const auto before = snapshot();
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        Process process("exec " + line("-") + " --plot out.png");
        ASSERT_TRUE(process.feed(au_header(16000, 1) + random_bytes(400'000)));
        EXPECT_EQ(snapshot().size(), before.size() + 2) << "both outputs should be under way";
        process.send(signal);
        EXPECT_EQ(process.finish(), -signal);
        EXPECT_EQ(snapshot(), before);
    }
}

TEST_F(Command, ADiskThatFillsWhileACodecFinishesIsNoticed) {
    for (const std::string name : {"out.flac", "out.ogg", "out.mp3", "out.m4a", "out.wav"}) {
        succeeds("blanch whiten in.wav " + name);
        const std::size_t all_but_the_end = (fs::file_size(name) - 1) / 512;
        refuses(with_room_for(all_but_the_end) + "blanch whiten in.wav " + name, name);
    }
}

TEST_F(Command, APlotThatFailsTakesTheResultWithIt) {
    write_audio("short.wav", {{noisy_speech(1000)}});
    // On a new machine the first plot makes fontconfig write its cache, which also needs room.
    succeeds("blanch whiten short.wav first.wav --plot first.png");
    refuses(with_room_for(12) + "blanch whiten short.wav out.wav --plot out.png", "out.png");
}

TEST_F(Command, AReadOnlyFileOrFolderIsLeftAlone) {
    if (geteuid() == 0) GTEST_SKIP() << "permissions do not bind root";
    fs::create_directory("locked");
    write_bytes("out.wav", "an older result");
    chmod("locked", 0555);
    chmod("out.wav", 0444);
    refuses("blanch whiten in.wav locked/out.wav", "Permission denied");
    refuses("blanch whiten in.wav out.wav", "Permission denied");
}

TEST_F(Command, ReplacingAFileKeepsItsLinkAndItsPermissions) {
    write_bytes("real.wav", "an older result");
    chmod("real.wav", 0600);
    fs::create_symlink("real.wav", "link.wav");
    fs::create_symlink("new.wav", "dangling.wav");
    succeeds("blanch whiten in.wav link.wav && blanch whiten in.wav dangling.wav");
    EXPECT_TRUE(fs::is_symlink("link.wav") && fs::is_symlink("dangling.wav"));
    EXPECT_EQ(fs::status("real.wav").permissions(), fs::perms(0600));
    EXPECT_EQ(read_samples("real.wav"), read_samples("new.wav"));
}

TEST_F(Command, ReplacingAFileKeepsItsOwner) {
    write_bytes("out.wav", "an older result");
    if (chown("out.wav", 1234, 5678) != 0) GTEST_SKIP() << "only root may give a file away";
    succeeds("blanch whiten in.wav out.wav");
    struct stat status {};
    ASSERT_EQ(stat("out.wav", &status), 0);
    EXPECT_EQ(status.st_uid, 1234);
    EXPECT_EQ(status.st_gid, 5678);
}

TEST_F(Command, ANameForAnOpenDescriptorAppendsAsTheShellAsked) {
    const std::string table = succeeds("blanch pitch in.wav -");
    for (const std::string output : {"/dev/stdout >>all.csv", "/dev/fd/3 3>>all.csv"}) {
        write_bytes("all.csv", "earlier\n");
        succeeds("blanch pitch in.wav " + output);
        EXPECT_EQ(read_bytes("all.csv"), "earlier\n" + table);
    }
}

TEST_F(Command, NoTableOrModelReplacesARecording) {
    ffmpeg("-i in.wav b.m4a -f matroska take.2 -f wav take.json");
    write_bytes("a.sph", "a recording that is damaged");
    fs::create_symlink("b.m4a", "link.csv");
    for (const std::string name : {"b.m4a", "take.2", "a.sph", "link.csv"}) {
        for (const std::string command :
             {"blanch pitch in.wav ", "blanch noise in.wav ",
              "blanch train --noise in.wav --rate 8000 ",
              "blanch evaluate noise --speech in.wav --noise in.wav --csv "}) {
            refuses(command + name, name + ": ");
        }
    }
    refuses("blanch noise in.wav out.csv --save-model take.json", "take.json: is a recording");
    succeeds("blanch noise in.wav out.npy && blanch noise in.wav out.npy");
}

TEST_F(Command, APatternThatMatchesTwoRecordingsReplacesNeither) {
    fs::create_directory("talks");
    ffmpeg("-i in.wav talks/a.wav talks/b.flac");
    write_bytes("talks/.hidden", "");
    refuses("blanch enhance talks/*", "talks/b.flac: is a recording, not an earlier result");
    succeeds("cp in.wav talks/take1.wav && cp in.wav talks/take2.wav");
    refuses("blanch whiten talks/take*", "give --out-dir DIR");
    // No pattern gives just these.
    succeeds("blanch whiten talks/a.wav talks/take1.wav && blanch whiten in.wav talks/take2.wav");
    succeeds("mkdir pair && cd pair && cp ../in.wav clean.wav && cp ../in.wav noisy.wav");
    succeeds("blanch whiten pair/noisy.wav pair/clean.wav");
    succeeds("blanch whiten pair/clean.wav pair/./noisy.wav");
}

TEST_F(Command, AnEarlierResultIsReplacedInEachFormatThatCanTagIt) {
    write_audio("in.wav", {{noisy_speech(2000)}});
    for (const std::string& format : cli::audio_output_formats()) {
        if (format == "w64" || format == "au") continue;
        const std::string line = "blanch whiten --method mmse in.wav out." + format;
        succeeds(line);
        succeeds(line + " && rm out.*");
    }
}

TEST_F(Command, AiffThatWouldOutgrowItsHeaderIsAnError) {
    const cli::AudioDescription audio{.sample_rate_hz = 16000, .channels = 1};
    cli::AudioFormat format = cli::output_format("out.aiff", false, std::nullopt, audio);
    EXPECT_EQ(format.most_bytes, 0xffff'ffff);
    format.most_bytes = 50'000;
    const auto before = snapshot();
    const auto write = [&] {
        cli::OutputFile file("out.aiff");
        cli::AudioEncoder encoder(file, format, audio);
        std::vector<float> samples = speech;
        encoder.write(std::array{std::span(samples)});
        encoder.finish();
        file.commit();
    };
    EXPECT_THAT(write, testing::ThrowsMessage<Error>(HasSubstr("format ends at 50000 bytes")));
    EXPECT_EQ(snapshot(), before);
}

TEST_F(Command, AFifoIsWrittenRatherThanReplaced) {
    ASSERT_EQ(mkfifo("pipe.wav", 0600), 0);
    succeeds("blanch whiten in.wav pipe.wav & cat pipe.wav >copy.au; wait $!");
    EXPECT_TRUE(fs::is_fifo("pipe.wav"));
    EXPECT_EQ(read_samples("copy.au").size(), speech.size());
}

TEST_F(Command, AReaderThatStopsEarlyLeavesNothingBehind) {
    write_audio("in.wav", {{noisy_speech(100'000)}});
    const auto before = snapshot();
    EXPECT_EQ(succeeds("blanch noise in.wav - --plot out.png | head -c 6"), "time_s");
    EXPECT_EQ(snapshot(), before);
}

}  // namespace
}  // namespace blanch::test
