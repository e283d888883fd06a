// Latency, the end of a stream, and copies. tests/properties has block cutting and reset.

#include <numeric>

#include "reliability/fixture.hpp"

namespace blanch::test {

class LifeCycle : public SubjectTest {};
INSTANTIATE_TEST_SUITE_P(Every, LifeCycle, testing::ValuesIn(subjects()));

TEST_P(LifeCycle, TheMeasuredDelayIsTheLatency) {
    const auto processor = fresh(44100);
    const std::size_t latency = processor->latency();
    if (!gives(Result::audio)) {
        const Values signal = room_noise(latency);
        Values out;
        processor->feed(std::span(signal).first(latency - 45), out);
        EXPECT_TRUE(out.empty()) << "a frame came over a millisecond early";
        processor->feed(std::span(signal).last(45), out);
        EXPECT_FALSE(out.empty());
        return;
    }
    // White noise needs no filter and gets an even gain, so it correlates with its own copy only.
    const Values in = white_noise<double>(8000);
    const Values out = processor->run(in);
    const auto energy = [&](const double* a, const double* b) {
        return std::inner_product(a, a + in.size(), b, 0.0);
    };
    const double* late = &out[latency];
    EXPECT_GT(energy(in.data(), late),
              0.5 * std::sqrt(energy(in.data(), in.data()) * energy(late, late)));
}

TEST_P(LifeCycle, ASecondFlushGivesNothingAndANewStreamMayFollow) {
    const Values signal = talk(5000);
    const auto processor = fresh();
    const Values first = processor->run(signal);
    const Spectrum<double> estimate = processor->noise_psd();
    EXPECT_GT(estimate.minCoeff(), 0);

    Values again;
    processor->flush(again);
    EXPECT_EQ(again, Values(gives(Result::audio) ? processor->latency() : 0));
    EXPECT_TRUE((processor->noise_psd() == estimate).all());
    EXPECT_EQ(processor->run(signal), first);
}

TEST_P(LifeCycle, CopiesAndMovesCarryOnAlone) {
    const Values start = long_enough_talk();
    const Values rest = talk(5000, 2);
    Values ignored;
    auto original = GetParam().make({.model = own_model()});
    original->feed(start, ignored);

    const auto copy = original->copied();
    const auto moved = original->copied()->moved();
    const auto assigned = fresh(8000);
    assigned->assign(*original);

    const Values expected = original->run(rest);
    original.reset();
    EXPECT_EQ(copy->run(rest), expected);
    EXPECT_EQ(moved->run(rest), expected);
    EXPECT_EQ(assigned->run(rest), expected);
}

}  // namespace blanch::test
