#include "blanch/spatial/direction_finder.hpp"

#include <gmock/gmock.h>

#include <limits>

#include "blanch/noise/mmse_tracker.hpp"
#include "support/allocations.hpp"
#include "support/array_scene.hpp"
#include "support/failure.hpp"
#include "support/instruction_sets.hpp"

namespace blanch::test {
namespace {

using Scene = ArrayScene<float>;
using Directions = std::vector<DirectionFrame>;

template <Sample T>
DirectionFinder<MmseTracker<T>> finder_for(const ArrayScene<T>& scene) {
    return {MmseTracker<T>(Framing::for_rate(scene.rate_hz)), scene.array};
}

template <Sample T>
Directions directions_in(const ArrayScene<T>& scene) {
    return finder_for(scene).run(scene.spans());
}

/// A talker at 71 degrees from the second second, beside a fan as loud.
Scene talker_and_fan(const DirectionConfig& array = {ring(4)}, double duration_s = 2.5,
                     double rate_hz = 16000) {
    return Scene(array, duration_s, 0.02, rate_hz).add_talker(71).add_fan(200);
}

/// Syllables fill more than half of the blocks, which must be strong and right.
void expect_source(const Directions& found, double azimuth_deg, double from_s = 1.1,
                   double to_s = 1e9) {
    int blocks = 0;
    int hits = 0;
    int misses = 0;
    for (const DirectionFrame& frame : found) {
        if (frame.time_s < from_s || frame.time_s > to_s) continue;
        ++blocks;
        if (frame.strength > 0.5)
            ++(degrees_apart(frame.azimuth_deg, azimuth_deg) <= 5 ? hits : misses);
    }
    EXPECT_GT(2 * hits, blocks);
    EXPECT_LE(10 * misses, blocks);
}

TEST(Direction, IsTheTalkersBesideALouderFan) {
    for (const double azimuth_deg : {0.0, 71.0, 160.0, 359.0}) {
        SCOPED_TRACE(azimuth_deg);
        const auto scene = Scene({ring(4)}, 2.5, 0.02).add_talker(azimuth_deg).add_fan(200, 3);
        const Directions found = directions_in(scene);
        expect_source(found, azimuth_deg);
        for (const DirectionFrame& frame : found) {
            EXPECT_THAT(frame.azimuth_deg, testing::AllOf(testing::Ge(0), testing::Lt(360)));
        }
    }
}

TEST(Direction, IsFoundWithAnyArray) {
    const std::vector<Microphone> tetrahedron{
        {0, 0, 0}, {0.1, 0, 0}, {0.03, 0.08, 0}, {0.05, 0.02, 0.09}};
    for (const DirectionConfig& array :
         std::vector<DirectionConfig>{{ring(3)},
                                      {ring(16)},
                                      {ring(4, 0.01)},
                                      {ring(5, 1.4)},
                                      {.microphones = tetrahedron, .elevation_deg = 50},
                                      {.microphones = ring(4, 0.3), .speed_of_sound_m_s = 1480},
                                      {.microphones = ring(4), .tracking = false}}) {
        SCOPED_TRACE(testing::Message()
                     << array.microphones.size() << " from " << array.microphones[0].x_m);
        expect_source(directions_in(talker_and_fan(array)), 71);
    }
}

TEST(Direction, HasTheSameBlocksAtAnyRate) {
    for (const double rate_hz : {8000, 44100}) {
        const Directions found = directions_in(talker_and_fan({ring(4)}, 2.5, rate_hz));
        expect_source(found, 71);
        ASSERT_EQ(found.size(), 20);
        EXPECT_NEAR(found[19].time_s, 19.5 * 0.128, 1e-9);
    }
}

TEST(Direction, IsOnOneSideOfALine) {
    const DirectionConfig line{{{0, 0}, {0, 0.05}, {0, 0.12}}};
    const Scene scene = talker_and_fan(line);
    EXPECT_EQ(finder_for(scene).half_plane().value_or(HalfPlane()).first_deg, 90);
    expect_source(directions_in(scene), 180 - 71);
    expect_source(directions_in(Scene({ring(2)}, 2.5).add_talker(300)), 60);
}

TEST(Direction, IsWeakInNoiseAlone) {
    for (const double fan_level : {0, 1}) {
        for (const DirectionFrame& frame :
             directions_in(Scene({ring(4)}, 3).add_fan(200, fan_level))) {
            EXPECT_TRUE(frame.time_s < 1.5 || frame.strength < 0.5) << frame.strength;
        }
    }
}

TEST(Direction, HasBothOfTwoSourcesInItsSpectrum) {
    const auto scene =
        Scene({ring(8)}, 1.3).add_talker(70).add(white_noise<float>(4000, 1, 0.1), 250, 1);
    const DirectionFrame::SpatialSpectrum spectrum = directions_in(scene)[8].spectrum;
    const auto peak_deg = [&](Index first) {
        const auto* peak = std::max_element(spectrum.data() + first, spectrum.data() + first + 90);
        return static_cast<double>(peak - spectrum.data()) * DirectionFrame::step_deg;
    };
    EXPECT_NEAR(peak_deg(0), 70, 5);
    EXPECT_NEAR(peak_deg(90), 250, 5);
}

TEST(Direction, FollowsAChangeOfTalkerAtOnce) {
    const std::vector<float> turn = syllables<float>(12800, 16000);
    const Directions found =
        directions_in(Scene({ring(4)}, 2.6).add_fan(200).add(turn, 71, 1).add(turn, 100, 1.8));
    expect_source(found, 71, 1, 1.8);
    expect_source(found, 100, 1.8);
    EXPECT_NEAR(found[14].azimuth_deg, 100, 5);
}

TEST(Direction, RecoversWhenTheFanMoves) {
    const std::vector<float> fan = coloured_noise<float>(96000, 1, 0.5);
    Scene scene({ring(4)}, 15, 0.02, 8000);
    scene.add({fan.begin(), fan.begin() + 24000}, 200).add(fan, 320, 3).add_talker(71, 13);
    expect_source(directions_in(scene), 71, 13);
}

TEST(Direction, SurvivesAFaultyMicrophone) {
    const Scene healthy = talker_and_fan();
    const auto expect_fault = [&](std::size_t channel, const std::vector<float>& samples,
                                  ChannelHealth health) {
        SCOPED_TRACE(channel);
        Scene scene = healthy;
        scene.channels[channel] = samples;
        auto finder = finder_for(scene);
        expect_source(finder.run(scene.spans()), 71);
        for (std::size_t m = 0; m < 4; ++m) {
            EXPECT_EQ(finder.health(m), m == channel ? health : ChannelHealth::working);
        }
    };
    expect_fault(0, std::vector<float>(healthy.size()), ChannelHealth::dead);
    expect_fault(2, white_noise<float>(healthy.size(), 9, 0.003), ChannelHealth::dead);
    expect_fault(1, healthy.channels[0], ChannelHealth::copy);
    expect_fault(0, healthy.channels[1], ChannelHealth::copy);
    expect_fault(3, scaled(healthy.channels[3], 0.4), ChannelHealth::working);
    std::vector<float> dying = healthy.channels[3];
    std::fill(dying.begin() + 24000, dying.end(), 0.0F);
    expect_fault(3, dying, ChannelHealth::working);
}

TEST(Direction, TellsEqualChannelsFromCopies) {
    auto scene = Scene({ring(4)}, 2, 0).add_talker(45, 0);
    auto finder = finder_for(scene);
    expect_source(finder.run(scene.spans()), 45, 0);
    EXPECT_EQ(finder.health(1), ChannelHealth::working);
    std::ranges::fill(scene.channels, scene.channels[0]);
    for (const DirectionFrame& frame : finder.run(scene.spans())) EXPECT_EQ(frame.strength, 0);
}

TEST(Direction, FindsASourceThatIsThereFromTheFirstSample) {
    expect_source(directions_in(Scene({ring(4)}, 2).add_talker(71, -0.1).add_fan(200, 0.3)), 71, 0);
    for (const DirectionFrame& frame : directions_in(Scene({ring(4)}, 6, 0.3).add_fan(71))) {
        EXPECT_NEAR(frame.azimuth_deg, 71, 5) << frame.time_s;
    }
}

TEST(Direction, FindsASteadySourceGivenASampleOfTheNoise) {
    const auto scene = Scene({ring(4)}, 2).add_fan(200).add_fan(71, 0.3, 2);
    auto finder = finder_for(scene);
    finder.adapt_to(Scene({ring(4)}, 1).add_fan(200, 1, 3).spans());
    expect_source(finder.run(scene.spans()), 71, 1);
}

TEST(LongStream, ATalkerWhoStaysDoesNotBecomeNoise) {
    expect_source(directions_in(talker_and_fan({ring(4)}, 61, 8000)), 71, 55);
}

TEST(Direction, DoesNotDependOnTheLevel) {
    for (const double gain : {1e-7, 1e8}) {
        Scene scene = talker_and_fan();
        for (std::vector<float>& samples : scene.channels) samples = scaled(samples, gain);
        expect_source(directions_in(scene), 71);
    }
}

TEST(Direction, SurvivesSilenceAndInvalidSamples) {
    Scene scene = talker_and_fan({ring(4)}, 6);
    for (std::vector<float>& samples : scene.channels) std::fill_n(samples.begin(), 3000, 0.0F);
    scene.channels[1][9000] = std::numeric_limits<float>::quiet_NaN();
    scene.channels[2][9900] = 1e9F;
    auto finder = finder_for(scene);
    const Directions found = finder.run(scene.spans());
    EXPECT_EQ(found[0], DirectionFrame{.time_s = 0.064});
    EXPECT_EQ(finder.invalid_samples(), 1);
    expect_source(found, 71, 4.5);  // The estimator must first forget the click.
}

TEST(Direction, IsNotDrawnByTheEndOfTheRecording) {
    const Scene scene = Scene({ring(4)}, 1.16, 1e-4, 48000).add_talker(71, 0.2);
    EXPECT_NEAR(directions_in(scene).back().azimuth_deg, 71, 5);
}

TEST(Direction, RefusesChannelsThatDoNotMatch) {
    Scene scene({ring(4)}, 0.01);
    auto finder = finder_for(scene);
    EXPECT_FAILS_WITH(finder.run(Scene({ring(2)}, 0.01).spans()), "the audio has 2 channels");
    EXPECT_EQ(finder.run(scene.spans()).size(), 1);
    EXPECT_EQ(finder.run(Scene({ring(4)}, 0).spans()).size(), 0);
    scene.channels[1].pop_back();
    EXPECT_FAILS_WITH(finder.run(scene.spans()), "differ in length");
}

TEST(DirectionStream, DoesNotDependOnHowItIsCutAndKeepsItsLatency) {
    const Scene scene = talker_and_fan({ring(3)}, 1.5);
    auto finder = finder_for(scene);
    const Directions whole = finder.run(scene.spans());
    Directions pieces;
    std::size_t done = 0;
    const auto keep = [&](const DirectionFrame& frame) { pieces.push_back(frame); };
    for (std::size_t length = 0; done < scene.size(); length = (7 * length + 1) % 700) {
        std::vector<std::span<const float>> block = scene.spans();
        for (auto& samples : block)
            samples = samples.subspan(done, std::min(length, scene.size() - done));
        finder.process(block, keep);
        done += block[0].size();
        EXPECT_LT(done, 2048 * pieces.size() + finder.latency());
        if (length == 1) finder = decltype(finder)(finder);
    }
    finder.flush(keep);
    finder.flush(keep);
    EXPECT_EQ(pieces, whole);
}

TEST(DirectionStream, NeverAllocates) {
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    Scene scene = Scene({ring(5)}, 1).add_fan(200);
    scene.channels[1] = scene.channels[0];
    const auto channels = scene.spans();
    auto finder = finder_for(scene);
    int blocks = 0;
    const auto count = [&](const DirectionFrame& /*frame*/) { ++blocks; };
    const std::function<void()> work = [&] {
        finder.process(channels, count);
        finder.flush(count);
        finder.reset();
    };
    EXPECT_EQ(allocations_during(work), 0);
    EXPECT_EQ(blocks, 8);
}

TEST(DirectionKernel, AgreesAcrossInstructionSetsAndPrecisions) {
    const auto last_spectrum = []<Sample T>(T /*precision*/) {
        const auto scene = ArrayScene<T>({ring(3)}, 0.256, 0.1, 8000).add_talker(71, 0.1);
        const DirectionFrame frame = directions_in(scene).back();
        EXPECT_NEAR(frame.azimuth_deg, 71, 5);
        return frame.spectrum;
    };
    const DirectionFrame::SpatialSpectrum exact = last_spectrum(0.0);
    on_every_instruction_set([&] {
        const float tolerance = 0.002F * std::ranges::max(exact);
        EXPECT_THAT(last_spectrum(0.0F), testing::Pointwise(testing::FloatNear(tolerance), exact));
    });
}

}  // namespace
}  // namespace blanch::test
