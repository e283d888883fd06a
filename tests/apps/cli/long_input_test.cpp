#include <pty.h>

#include <thread>

#include "apps/cli/fixture.hpp"

namespace blanch::test {
namespace {

/// The peak memory of a command after each of two lengths of 8 kHz stereo from a pipe.
[[maybe_unused]] std::pair<long, long> peaks_after(const std::string& line, int short_s,
                                                   int long_s) {
    const std::string second = random_bytes(32000);
    Process process("exec " + line + " >/dev/null");
    bool running = process.feed(au_header(8000, 2));
    long first_peak = 0;
    for (int s = 0; running && s < long_s; ++s) {
        if (s == short_s) first_peak = process.peak_kilobytes();
        running = process.feed(second);
    }
    const long second_peak = process.peak_kilobytes();
    EXPECT_EQ(process.finish(), 0);
    return {first_peak, second_peak};
}

#ifndef BLANCH_TEST_SANITIZED  // The sanitizers hold on to freed memory.
TEST_F(Command, TwoHoursOfStereoTakeTheMemoryOfOneBlock) {
    // The first block of 8.2 s is done once the pipe, which holds 2 s, has taken 12 s.
    const auto [early, late] = peaks_after("blanch whiten - - --method mmse", 12, 7200);
    if (early == 0) GTEST_SKIP() << "this system does not report peak memory";
    EXPECT_LT(late, early + 512);
}

TEST_P(EachSubcommand, MemoryDoesNotGrowWithLengthEvenWithAPlot) {
    const auto [early, late] = peaks_after(line("-", "-") + " --plot out.png", 30, 600);
    if (early == 0) GTEST_SKIP() << "this system does not report peak memory";
    EXPECT_LT(late, early + 512);
}

TEST_F(Command, AShortRecordingDoesNotTakeThePublishedBlocksOfSeconds) {
    write_bytes("wide.au", au_header(48000, 256) + random_bytes(6'144'000));
    succeeds("ulimit -d 200000; blanch enhance wide.au out.wav --preset paper --threads 1");
    EXPECT_EQ(read_samples("out.wav").size(), 12000U);
}

TEST_F(Command, EvaluatingPitchDoesNotHoldTheSpeech) {
    // As floats, five minutes of speech, the noise and their mixture would take 58 MB each.
    write_bytes("long.au", au_header(48000, 1) + random_bytes(28'800'000));
    std::string reference;
    for (int i = 0; i <= 30'000; ++i) reference += std::to_string(0.01 * i) + ",0\n";
    write_bytes("long.f0.csv", reference);
    write_bytes("hiss.au", au_header(48000, 1) + random_bytes(50'000));
    succeeds(
        "ulimit -d 100000; blanch evaluate pitch --speech long.au --noise hiss.au --rate 48000 "
        "--snr 0 --method oracle --threads 1");
}
#endif

TEST_F(Command, ATerminalShowsProgressAndIsLeftClean) {
    int screen = 0;
    int terminal = 0;
    if (openpty(&screen, &terminal, nullptr, nullptr, nullptr) != 0) GTEST_SKIP() << "no terminal";
    Process process("blanch whiten - out.wav 2>" + std::string(ttyname(terminal)));
    ASSERT_TRUE(process.feed(au_header(16000, 1) + random_bytes(400'000)));
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    EXPECT_EQ(process.finish(), 0);
    close(terminal);
    std::string shown;
    for (char c = 0; read(screen, &c, 1) == 1;) shown += c;
    close(screen);
    EXPECT_THAT(shown, testing::AllOf(HasSubstr("Whitening 12 s"), testing::EndsWith("\r\x1b[K")));
}

}  // namespace
}  // namespace blanch::test
