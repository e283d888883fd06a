#include <pty.h>
#include <sys/stat.h>

#include <thread>

#include "apps/cli/fixture.hpp"

namespace blanch::test {
namespace {

using Names = std::vector<std::string>;

/// The files at any depth, hidden ones included, in name order.
Names files_under(const std::string& folder) {
    Names names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(folder));
    }
    std::ranges::sort(names);
    return names;
}

/// The folder `talks`, whose recordings differ in length, rate and channels.
void write_talks() {
    std::filesystem::create_directories("talks/day 2");
    write_audio("talks/a.wav", {{noisy_speech(4000, 2)}});
    write_audio("talks/b.wav", {{noisy_speech(9000, 3)}, 8000});
    write_audio("talks/day 2/a.wav", {{noisy_speech(6000, 4), noisy_speech(6000, 5)}});
    write_bytes("talks/notes.txt", "no audio");
}

/// Waits up to a minute.
bool comes_true(const std::function<bool()>& condition) {
    for (int i = 0; i < 6000 && !condition(); ++i) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return condition();
}

TEST_P(EachSubcommand, AFolderGivesWhatEachFileGivesAloneOnAnyNumberOfThreads) {
    write_talks();
    const std::string extension = std::filesystem::path(output()).extension();
    succeeds(line("talks in.wav", "--out-dir one --threads 1"));
    succeeds(line("--threads 3 --out-dir new/three", "talks/ in.wav"));
    EXPECT_EQ(files_under("one").size(), 4U);
    for (const std::string name : {"a", "b", "day 2/a", "in"}) {
        succeeds(line(name == "in" ? "in.wav" : "'talks/" + name + ".wav'"));
        for (const std::filesystem::path folder : {"one", "new/three"}) {
            EXPECT_TRUE(read_bytes(folder / (name + extension)) == read_bytes(output())) << name;
        }
    }
}

TEST_P(EachSubcommand, ABadFileIsReportedAndTheRestAreDone) {
    write_talks();
    write_bytes("talks/broken.wav", "no audio either");
    std::filesystem::create_directory("nothing");
    const Outcome outcome = run(line("missing.wav talks nothing", "--out-dir out"));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("blanch: missing.wav: cannot read"),
                                            HasSubstr("blanch: talks/broken.wav: cannot read as"),
                                            HasSubstr("blanch: nothing: the folder holds no audio"),
                                            testing::EndsWith("blanch: 3 of 6 input(s) failed\n")));
    EXPECT_EQ(files_under("out").size(), 3U);
}

TEST_P(EachSubcommand, NamesThatWouldCollideAreRefusedBeforeAnyWork) {
    write_talks();
    refuses(line("in.wav talks/a.wav 'talks/day 2'", "--out-dir out"),
            "would be the result of both talks/a.wav and talks/day 2/a.wav");
    write_audio("talks/b.aiff", {{speech}, 16000, SF_FORMAT_AIFF | SF_FORMAT_PCM_16});
    const std::string format = std::filesystem::path(output()).extension();
    refuses(line("talks", "--out-dir out --format " + format), "talks/b.aiff and talks/b.wav");
}

TEST_F(Command, AFolderOfResultsNeverReplacesARecording) {
    write_talks();
    refuses("blanch enhance talks --out-dir talks", "talks/a.wav: a result would replace this");
    ffmpeg("-i in.wav talks/a.mp3");
    refuses("blanch enhance talks/a.mp3 --out-dir talks", "a result would replace this recording");
    refuses("blanch enhance 'talks/day 2' --out-dir talks", "talks/a.wav: a result would replace");
    succeeds("blanch enhance talks/a.wav --out-dir out && blanch whiten talks/a.wav --out-dir out");
    refuses("blanch enhance 'talks/day 2' --out-dir out --noise-sample out/a.wav",
            "the same file as the input out/a.wav");
    std::filesystem::create_directory("links");
    std::filesystem::create_symlink("../in.wav", "links/b.wav");
    refuses("blanch enhance in.wav talks/b.wav --out-dir links",
            "links/b.wav: a result would replace");
}

TEST_F(Command, AFolderOfLabelsReplacesLabelsButNoTranscript) {
    write_talks();
    const std::string detect = "blanch detect talks --format txt --out-dir ";
    succeeds(detect + "talks && " + detect + "talks");
    std::filesystem::create_directory("words");
    write_bytes("words/b.txt", "10 20 is what she said");
    refuses(detect + "words", "words/b.txt: a result would replace this text");
}

TEST_F(Command, ResultsWithinTheFolderAreNotTakenAgain) {
    write_talks();
    succeeds("blanch enhance talks --out-dir talks/clean");
    EXPECT_THAT(run("blanch enhance talks --out-dir talks/clean").notes,
                HasSubstr("took 3 recording(s); left out 1 without audio (notes.txt); left out 1 "
                          "for results (clean)"));
    EXPECT_EQ(files_under("talks/clean"), Names({"a.wav", "b.wav", "day 2/a.wav"}));
}

TEST_F(Command, AudioKeepsALosslessFormatAndAnyResultCanBeGivenOne) {
    std::filesystem::create_directory("[a,b]");
    ffmpeg("-i in.wav '[a,b]/x.FLAC' '[a,b]/y.mp3' -f wav '[a,b]/take.1' -f wav '[a,b]/take.2'");
    succeeds("blanch enhance '[a,b]' --out-dir same");
    EXPECT_EQ(files_under("same"), Names({"take.1.wav", "take.2.wav", "x.FLAC", "y.wav"}));
    succeeds("blanch enhance '[a,b]/y.mp3' --out-dir flac --format .FLAC --bits 16");
    EXPECT_EQ(read_audio("flac/y.flac").format, SF_FORMAT_FLAC | SF_FORMAT_PCM_16);
    succeeds("blanch noise in.wav --out-dir . --format npy");
    EXPECT_THAT(read_bytes("in.npy"), testing::StartsWith("\x93NUMPY"));
}

TEST_F(Command, OneSampleServesAllFilesAndAPauseIsEachFilesOwn) {
    write_talks();
    write_audio("hiss.wav", {{coloured_noise<float>(8000, 9, 0.02)}});
    for (const std::string lesson : {" --noise-sample hiss.wav", " --pause 0:0.2"}) {
        const Outcome outcome = run("blanch enhance talks --out-dir out" + lesson);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(std::ranges::count(outcome.notes, '\n'), 2) << outcome.notes;
        for (const std::string name : {"a.wav", "b.wav", "day 2/a.wav"}) {
            succeeds(
                std::string("blanch enhance 'talks/").append(name + "' one.wav").append(lesson));
            EXPECT_TRUE(read_bytes("out/" + name) == read_bytes("one.wav")) << name << lesson;
        }
    }
}

TEST_F(Command, EachFailureAndSnrNamesItsRecording) {
    write_talks();
    const Outcome outcome = run("blanch whiten talks --out-dir white --order 200");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, testing::StartsWith("blanch: talks/b.wav: --order: at 8000 Hz"));
    EXPECT_THAT(succeeds("blanch detect talks --out-dir labels --format txt --threads 3"),
                testing::MatchesRegex("talks/a.wav: SNR: .*talks/b.wav: SNR: .*"
                                      "talks/day 2/a.wav: SNR of channel 1: .*"));
}

TEST_F(Command, AFaultInTheOptionsIsToldOnceForAllFiles) {
    write_talks();
    const std::string enhance = "blanch enhance talks --out-dir out ";
    rejects(enhance + "--plot all.png", "excludes");
    rejects(enhance + "--pause 0:0.2 --save-model all.json", "excludes");
    rejects(enhance + "--pause 1:1", "must end at least");
    rejects(enhance + "--pause 0:1 --method mmse", "need --method");
    rejects(enhance + "--format csv", "--format");
    rejects(enhance + "--format mp3 --bits 16", "--bits 16 does not apply to .mp3");
    rejects(enhance + "-", "not on standard input");
    refuses(enhance + "--model missing.json", "missing.json");
    rejects("blanch noise talks --out-dir out --presence all.csv", "excludes");
    rejects("blanch enhance in.wav out.wav --format flac", "--format requires --out-dir");
    rejects("blanch enhance --out-dir out", "--out-dir needs recordings");
    rejects("blanch enhance talks --out-dir ''", "the name is empty");
    rejects("blanch enhance in.wav talks/a.wav talks/b.wav", "several inputs need --out-dir");
    refuses("blanch enhance talks out", "talks: is a folder, which needs --out-dir");
    refuses("blanch enhance talks --out-dir in.wav", "in.wav: cannot make this folder");
}

TEST_F(Command, ManyFilesShareOneBarAndAnInterruptRemovesAllThatAreUnderWay) {
    constexpr std::size_t count = 12;
    int screen = 0;
    int terminal = 0;
    if (openpty(&screen, &terminal, nullptr, nullptr, nullptr) != 0) GTEST_SKIP() << "no terminal";
    std::filesystem::create_directory("out");
    std::vector<std::ofstream> pipes(count);
    const auto name_of_pipe = [](std::size_t i) { return std::to_string(i) + ".au"; };
    for (std::size_t i = 0; i < count; ++i) ASSERT_EQ(mkfifo(name_of_pipe(i).c_str(), 0600), 0);
    Process process("exec blanch whiten *.au --out-dir out --method mmse --threads 12 2>" +
                    std::string(ttyname(terminal)));
    const std::string start = au_header(16000, 1) + random_bytes(300'000);
    for (std::size_t i = 0; i < count; ++i) {
        pipes[i].open(name_of_pipe(i));
        pipes[i] << start << std::flush;
    }
    EXPECT_TRUE(comes_true([] { return files_under("out").size() == count; }));
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    pipes[0].close();
    EXPECT_TRUE(comes_true([] { return std::filesystem::exists("out/0.au"); }));
    process.send(SIGINT);
    EXPECT_EQ(process.finish(), -SIGINT);
    EXPECT_EQ(files_under("out"), Names({"0.au"}));

    close(terminal);
    std::string shown;
    for (char c = 0; read(screen, &c, 1) == 1;) shown += c;
    close(screen);
    EXPECT_THAT(shown, testing::MatchesRegex("(\rWhitening \\[[# ]+\\] +[0-9]+ %\x1b\\[K)+"));
}

}  // namespace
}  // namespace blanch::test
