// Hours of one looped recording. bench/realtime has the speed after as long.

#include "reliability/fixture.hpp"
#include "support/allocations.hpp"

namespace blanch::test {

struct LongRun {
    std::string name;
    double hours;

    friend std::ostream& operator<<(std::ostream& stream, const LongRun& run) {
        return stream << run.name;
    }
};

class LongStream : public testing::TestWithParam<LongRun> {};

// In float, where drift shows first. The other processors get less time, to keep the suite short.
INSTANTIATE_TEST_SUITE_P(Every, LongStream,
                         testing::ValuesIn<std::vector<LongRun>>({{"whitener", 10},
                                                                  {"estimator", 10},
                                                                  {"enhancer", 1},
                                                                  {"pitch", 1},
                                                                  {"paper_whitener", 1},
                                                                  {"paper_estimator", 0.25},
                                                                  {"paper_whitened_enhancer", 0.25},
                                                                  {"paper_pitch", 0.1},
                                                                  {"mmse_whitener", 1},
                                                                  {"minstat_whitener", 1},
                                                                  {"imcra_whitener", 1}}));

TEST_P(LongStream, EndsAsItBeganWithoutMoreMemory) {
    constexpr double rate_hz = 8000;
    // A whole number of hops, pitch frames, blocks and windows of the search for a minimum.
    constexpr double loop_s = 24;
    const Values loop = talk(static_cast<std::size_t>(loop_s * rate_hz), 1, rate_hz);
    const auto subject = std::ranges::find_if(subjects(), [](const Subject& each) {
        return each.is_float && each.name == GetParam().name;
    });
    const auto processor = subject->make({.rate_hz = rate_hz});

    Values out;
    out.reserve(2 * loop.size());
    const auto play = [&](double seconds) {
        for (auto left = std::lround(seconds / loop_s); left > 0; --left) {
            out.clear();
            processor->feed(loop, out);
        }
    };
    play(120);
    const Values early = out;
    // The published methods start each fit at random, so no two of their loops are alike.
    play(loop_s);
    const double usual_difference_db = difference_db(out, early);
    EXPECT_EQ(allocations_during([&] { play(3600 * GetParam().hours); }), 0U);

    ASSERT_EQ(out.size(), early.size());
    ASSERT_TRUE(all_finite(out));
    EXPECT_LT(difference_db(out, early), std::max(-20.0, usual_difference_db + 1.5));
    EXPECT_NEAR(decibels(mean_power<double>(out) / mean_power<double>(early)), 0, 0.5);
}

}  // namespace blanch::test
