// With `unit_noise` and any method, sound that follows near-silence comes out at its usual level.

#include <initializer_list>
#include <ostream>

#include "blanch/runtime/make_estimator.hpp"
#include "blanch/whitener.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

struct Levelling {
    Method method;
    Preset preset = Preset::standard;
    bool zero_latency = false;

    friend std::ostream& operator<<(std::ostream& stream, const Levelling& way) {
        return stream << traits_of(way.method).name << '_' << name_of(way.preset)
                      << (way.zero_latency ? "_zero_latency" : "");
    }
};

class NearSilence : public testing::TestWithParam<Levelling> {
protected:
    using Audio = std::vector<float>;

    // A little off the hops, so that sound starts and stops within a frame.
    static std::size_t count(double seconds) { return static_cast<std::size_t>(8003 * seconds); }

    static Audio room(double seconds, double gain = 1) {
        return coloured_noise<float>(count(seconds), 1, 0.01 * gain);
    }

    /// The lowest step of 16 bits.
    static Audio dither(double seconds) {
        Random random(2);
        Audio samples(count(seconds));
        for (float& sample : samples) sample = (static_cast<float>(random.below(3U)) - 1) / 32768;
        return samples;
    }

    static Audio faded_in(Audio audio, double seconds) {
        const std::size_t length = count(seconds);
        for (std::size_t i = 0; i < length; ++i) {
            audio[i] *= static_cast<float>(i) / static_cast<float>(length);
        }
        return audio;
    }

    static Whitener<AnyEstimator<float>> whitener() {
        const auto [method, preset, zero_latency] = GetParam();
        return Whitener(make_estimator<float>({.method = method, .preset = preset}, 8000),
                        {.preset = preset, .zero_latency = zero_latency, .unit_noise = true});
    }

    static Audio joined(std::initializer_list<Audio> parts) {
        Audio all;
        for (const Audio& part : parts) all.insert(all.end(), part.begin(), part.end());
        return all;
    }

    /// The output for the last part.
    static Audio whitened_end(std::initializer_list<Audio> parts) {
        auto processor = whitener();
        const Audio white = run_aligned(processor, joined(parts));
        return {white.end() - std::ssize(*std::rbegin(parts)), white.end()};
    }

    static double peak_db(const Audio& audio) {
        const auto [least, most] = std::ranges::minmax(audio);
        return 2 * decibels(std::max(-least, most));
    }

    /// How far the last part peaks above the same room in a stream without near-silence.
    static double burst_db(std::initializer_list<Audio> parts) {
        return peak_db(whitened_end(parts)) - peak_db(whitened_end({room(1), room(3)}));
    }
};
INSTANTIATE_TEST_SUITE_P(
    Every, NearSilence,
    testing::ValuesIn<std::vector<Levelling>>({{Method::parnmf},
                                               {Method::parnmf, Preset::fast},
                                               {Method::parnmf, Preset::paper},
                                               {Method::parnmf, Preset::standard, true},
                                               {Method::adaptive_nmf, Preset::paper},
                                               {Method::mmse},
                                               {Method::mmse, Preset::standard, true},
                                               {Method::minstat},
                                               {Method::imcra}}));

TEST_P(NearSilence, NoBurstFollowsAMute) {
    EXPECT_LT(burst_db({room(2.5), dither(1), room(3)}), 6);
    EXPECT_LT(burst_db({room(2.5), dither(7), room(3)}), 6) << "longer than the filter is held";
    EXPECT_LT(burst_db({room(2.5), room(1, 0.01), room(3)}), 6) << "only 40 dB deep";
}

TEST_P(NearSilence, NoBurstFollowsAFadeOutAndIn) {
    Audio fading = faded_in(room(3), 1);
    std::ranges::reverse(fading);
    EXPECT_LT(burst_db({fading, dither(1), faded_in(room(3), 1)}), 6);
}

TEST_P(NearSilence, NoBurstFollowsAQuietOpening) {
    EXPECT_LT(burst_db({dither(1), room(3)}), 6);
    EXPECT_LT(burst_db({dither(1), mixed(faded_in(room(3), 1), dither(3))}), 6);
    EXPECT_LT(burst_db({Audio(count(0.5)), faded_in(room(3), 1)}), 6);
}

TEST_P(NearSilence, ARoomThatStaysQuietKeepsItsEventsAndGetsItsLevelBack) {
    const Audio quiet = room(1.5, 0.01);
    const Audio call = scaled(syllables<float>(count(0.25), 8000), 0.003);
    const Audio all = whitened_end({joined({room(2.5), quiet, mixed(room(0.25, 0.01), call),
                                            room(5, 0.01), mixed(room(0.25, 0.01), call)})});
    const auto level_db = [&](double start_s, double length_s) {
        return decibels(mean_power<float>(std::span(all).subspan(count(start_s), count(length_s))));
    };
    EXPECT_GT(level_db(4, 0.2) - level_db(3.5, 0.4), 6) << "while the filter is held";
    EXPECT_NEAR(level_db(8.5, 0.6), 0, 3);
    EXPECT_GT(level_db(9.25, 0.2), 6) << "after it is let go";
}

TEST(NearSilenceGuard, CleanSpeechFromTheFirstSampleIsNotTakenForAFade) {
    auto speech = syllables<float>(32'000, 8000);
    const auto breath = white_noise<float>(speech.size(), 1, 0.1);
    for (std::size_t i = 0; i < speech.size(); ++i) speech[i] += std::abs(speech[i]) * breath[i];
    const auto talk = mixed(coloured_noise<float>(speech.size(), 2, 1e-4), speech);
    Whitener whitener(MinimumStatistics<float>(Framing::for_rate(8000)), {.unit_noise = true});
    const auto white = run_aligned(whitener, talk);
    // The third syllable, whose breath alone is 60 dB above the room.
    EXPECT_GT(decibels(mean_power<float>(std::span(white).subspan(6400, 2000))), 40);
}

TEST_P(NearSilence, AResetForgetsIt) {
    auto used = whitener();
    run_aligned(used, joined({room(1.5), dither(0.5)}));
    used.reset();
    auto fresh = whitener();
    const Audio next = joined({dither(0.3), room(0.3)});
    EXPECT_EQ(run_aligned(used, next), run_aligned(fresh, next));
}

}  // namespace
}  // namespace blanch::test
