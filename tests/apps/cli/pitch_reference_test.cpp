#include <gmock/gmock.h>

#include "blanch/core/error.hpp"
#include "pitch/reference_track.hpp"

namespace blanch::test {
namespace {

TEST(PitchReference, IsReadAsPeopleSaveIt) {
    const cli::ReferenceTrack expected{{0, 0}, {0.05, 120.5}, {0.1, -1}};
    for (const std::string text : {
             "time_s,f0_hz\n0.00,0\n0.05,120.5\n0.10,-1\n",
             "\xef\xbb\xbftime_s,f0_hz\r\n0,0\r\n0.05,120.5\r\n0.1,-1\r\n\r\n",
             "\xef\xbb\xbf\x30,0\r0.05,120.5\r0.1,-1",
             "0\t0\n0.05\t120.5\t\n\t\n0.1\t-1\n",
             "time_s;f0_hz\n0,00;0\n0,05;120,5\n0,10;-1\n;\n",
             "\"time_s\",\"f0_hz\"\n\"0\",\"0\"\n\"0,05\",\"120,5\"\n\"0,1\",\"-1\"\n",
             "# time_s f0_hz\n  0   0\n  5e-2 +120.5\n# note 1\n  .1  -1.0\n",
             "My speaker\n\nTime, Pitch\n0, 0\n0.05, 120.5\n0.1, -1\n",
             "F0_Hz,voicing,Time_s\n0,0.1,0\n120.5,0.9,0.05\n-1,,0.1\n",
             "time_s,f0_hz\n0,nan\n0.05,120.5\n0.1,-1\n",
             "0 NaN\n0.05 120.5\n0.1 -1\n",
             "0,\n0.05,120.5\n0.1,-1\n",
             "0\t\n0.05\t120.5\n0.1\t-1\n",
             "time_s\tf0_hz\n0,00\t\n0,05\t120,5\n0,1\t-1\n",
             "time_s,f0_hz,voicing\n0,,0.1\n0.05,120.5,0.9\t\n0.1,-1,\n",
             "\ttime_s\tf0_hz\n0\t0\t0\n1\t0.05\t120.5\n2\t0.1\t-1\n",
         }) {
        EXPECT_EQ(cli::parse_reference(text, "a.f0.csv", 0.11), expected) << text;
    }
}

TEST(PitchReference, IsRefusedWithItsLineAndTheCause) {
    using namespace std::string_literals;
    const std::vector<std::pair<std::string, std::string>> cases{
        {"", "no rows"},
        {"time_s,f0_hz\n", "no rows"},
        {"time_s,f0_hz\r\n0,0\r\n\r\n0.1,abc\r\n", "line 4: f0_hz is \"abc\", not a number"},
        {"0,0\nnan,0\n", "line 2: time_s is \"nan\""},
        {"0,0\n0.1,1e999\n", "line 2: f0_hz is \"1e999\""},
        {"0,0\n#VALUE!,0\n0.1,0\n", "line 2: time_s is \"#VALUE!\""},
        {"0,0\nsome words\n0.1,0\n", "line 2: time_s is \"some\""},
        {"0,0\n0.1\n", "line 2: expected 2 columns"},
        {"0,0\n0,1,120,5\n", "line 2: expected 2 columns"},
        {"0,0\n0.1,-5\n", "line 2: f0_hz is -5"},
        {"0,0\n0.1,0\n0.1,0\n", "line 3: time_s is 0.1, but must be later"},
        {"0,0\n0.01,0\n\n", "line 2: wrong length: the track ends at 0.01 s"},
        {"0,0\n10,0\n", "line 2: wrong length: the track goes on to 10 s"},
        {"0.1,0\n", "line 1: wrong length: the track starts at 0.1 s"},
        {"\xff\xfet\0i\0"s, "line 1: not UTF-8"},
    };
    for (const auto& each : cases) {
        EXPECT_THAT([&] { cli::parse_reference(each.first, "a.f0.csv", 0.11); },
                    testing::ThrowsMessage<Error>(testing::StartsWith("a.f0.csv: " + each.second)));
    }
}

}  // namespace
}  // namespace blanch::test
