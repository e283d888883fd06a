// What holds for every processor on any input. A failure is shrunk to a small case and printed.

#include <rapidcheck.h>

#include <bit>
#include <cstdlib>
#include <numbers>

#include "reliability/fixture.hpp"

namespace blanch::test {
namespace {

enum class Shape { silence, noise, talk, tone, constant, click, any_bits, count };

/// A stretch of a signal, as the numbers that RapidCheck draws and shrinks.
struct Stretch {
    Shape shape;
    std::size_t length;
    int level_db;
    int detail;  // A seed or a frequency

    friend std::ostream& operator<<(std::ostream& stream, const Stretch& stretch) {
        return stream << "{shape " << static_cast<int>(stretch.shape) << ", " << stretch.length
                      << " samples, " << stretch.level_db << " dB, " << stretch.detail << "}";
    }
};

/// From `least` to below `end`, whatever size RapidCheck has grown to.
template <class T>
rc::Gen<T> within(T least, T end) {
    return rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, end));
}

Values unit_signal(const Stretch& stretch) {
    const auto seed = static_cast<std::uint64_t>(stretch.detail);
    if (stretch.shape == Shape::noise) return white_noise<double>(stretch.length, seed);
    if (stretch.shape == Shape::talk) return scaled(talk(stretch.length, seed), 20);
    Values samples(stretch.length, stretch.shape == Shape::constant ? 1 : 0);
    Random random(seed);
    for (std::size_t i = 0; i < samples.size(); ++i) {
        if (stretch.shape == Shape::tone) {
            samples[i] = std::cos(std::numbers::pi * stretch.detail * static_cast<double>(i) / 256);
        } else if (stretch.shape == Shape::any_bits) {
            samples[i] = std::bit_cast<float>(static_cast<std::uint32_t>(random.next()));
        }
    }
    if (stretch.shape == Shape::click) samples[0] = 1;
    return samples;
}

/// Draws a few stretches and joins them.
Values draw_signal(const rc::Gen<Shape>& shape, const rc::Gen<int>& level_db) {
    const auto stretch =
        rc::gen::construct<Stretch>(shape, within<std::size_t>(1, 4000), level_db, within(0, 257));
    Values signal;
    for (const Stretch& part :
         *rc::gen::resize(8, rc::gen::container<std::vector<Stretch>>(stretch))) {
        signal = joined({signal, scaled(unit_signal(part), std::pow(10.0, part.level_db / 20.0))});
    }
    return signal;
}

/// Any shape, with jumps of level from beyond the largest sample to beneath the smallest.
Values draw_wild_signal() {
    const auto shape = rc::gen::cast<Shape>(within(0, static_cast<int>(Shape::count)));
    return draw_signal(shape, rc::gen::oneOf(within(-60, 1), within(-400, 200), within(180, 194),
                                             within(-1600, -400)));
}

double draw_rate() { return *rc::gen::element(8000.0, 16000.0, 22050.0, 44100.0); }

class Property : public SubjectTest {
protected:
    /// The seed is fixed. RC_PARAMS="seed=7 max_success=1000" searches further.
    static void check(const std::function<void()>& property) {
        setenv("RC_PARAMS", "seed=1 max_success=12", 0);
        EXPECT_TRUE(rc::check(property));
    }
};
INSTANTIATE_TEST_SUITE_P(Every, Property, testing::ValuesIn(subjects()));

TEST_P(Property, AnyInputGivesFiniteOutputAndStableFilters) {
    check([] {
        const auto processor = fresh(draw_rate());
        const Values signal = draw_wild_signal();
        Values out;
        for (std::span rest(signal); !rest.empty();) {
            const std::size_t count = std::min<std::size_t>(rest.size(), 128);
            processor->process(rest.first(count), out, false);
            RC_ASSERT(is_sound(*processor));
            rest = rest.subspan(count);
        }
        processor->flush(out);
        RC_ASSERT(all_finite(out) && is_sound(*processor));
    });
}

TEST_P(Property, OutputDoesNotDependOnHowTheInputIsCut) {
    check([] {
        const auto processor = fresh(draw_rate());
        const Values signal = joined({talk(2000), draw_wild_signal()});
        const Values whole = processor->copied()->run(signal);
        const auto length = rc::gen::oneOf(rc::gen::element<std::size_t>(0, 1, 64, 441, 65536),
                                           within<std::size_t>(0, 1000));
        const auto lengths = *rc::gen::container<std::vector<std::size_t>>(12, length);
        RC_PRE(std::ranges::max(lengths) > 0U);
        const bool in_place = *rc::gen::element(false, true);
        Values pieces;
        std::size_t call = 0;
        for (std::span rest(signal); !rest.empty();) {
            const std::size_t count = std::min(rest.size(), lengths[call++ % lengths.size()]);
            processor->process(rest.first(count), pieces, in_place);
            rest = rest.subspan(count);
        }
        processor->flush(pieces);
        RC_ASSERT(std::ranges::equal(pieces, whole));
    });
}

TEST_P(Property, ResetEqualsANewObject) {
    check([] {
        const auto processor = fresh(draw_rate());
        const Values signal = joined({draw_wild_signal(), talk(4000)});
        const Values expected = processor->copied()->run(signal);
        Values ignored;
        processor->feed(joined({talk(3000, 2), draw_wild_signal()}), ignored);
        if (*rc::gen::element(false, true)) processor->flush(ignored);
        processor->reset();
        RC_ASSERT(processor->noise_psd().isZero(0));
        RC_ASSERT(std::ranges::equal(processor->run(signal), expected));
    });
}

TEST_P(Property, ResultsScaleWithTheInput) {
    check([] {
        const auto processor = fresh(draw_rate());
        const Values signal =
            joined({talk(4000),
                    draw_signal(rc::gen::element(Shape::noise, Shape::talk), within(-40, -20))});
        const double gain = std::pow(10.0, *within(-120, 181) / 20.0);
        const Values expected = processor->run(signal);
        const double power = gives(Result::psd) ? 2 : gives(Result::audio) ? 1 : 0;
        const Values actual = scaled(processor->run(scaled(signal, gain)), std::pow(gain, -power));
        RC_ASSERT(difference_db(actual, expected) < -50);
    });
}

}  // namespace
}  // namespace blanch::test
