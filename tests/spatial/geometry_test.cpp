#include "blanch/spatial/geometry.hpp"

#include <gmock/gmock.h>

#include <limits>

#include "support/array_scene.hpp"

namespace blanch::test {
namespace {

TEST(Geometry, RefusesWhatCannotWorkAndSaysWhy) {
    const auto problem = [](const DirectionConfig& config) {
        return config.problem().value_or("");
    };
    using testing::HasSubstr;
    EXPECT_EQ(problem({ring(2)}), "");
    EXPECT_EQ(problem({ring(16, 1.4)}), "");
    EXPECT_EQ(problem({{{100, 50, 2}, {100.1, 50, 2}, {100.1, 50, 2}}}), "");
    EXPECT_THAT(problem({}), HasSubstr("0 microphones, but must have from 2 to 16"));
    EXPECT_THAT(problem({ring(17)}), HasSubstr("17 microphones"));
    EXPECT_THAT(problem({ring(4, 5)}), HasSubstr("span 10 m, but must span from 0.002 to 3 m"));
    EXPECT_THAT(problem({ring(4, 0)}), HasSubstr("in metres"));
    EXPECT_THAT(problem({{{0, 0, 0}, {0, 0, 0.1}}}), HasSubstr("differ only in z"));
    EXPECT_THAT(problem({{{0, 0, 0}, {std::numeric_limits<double>::quiet_NaN(), 0, 0}}}),
                HasSubstr("not a finite number"));
    EXPECT_THAT(problem({.microphones = ring(4), .elevation_deg = 90}), HasSubstr("elevation_deg"));
    EXPECT_EQ(problem({.microphones = ring(4, 5), .speed_of_sound_m_s = 1480}), "");
    EXPECT_EQ(DirectionConfig{ring(4)}.problem(1),
              "the geometry has 4 microphones, but the audio has 1 channel");
}

TEST(Geometry, KnowsALineAndItsSide) {
    const auto first_deg = [](const std::vector<Microphone>& microphones) {
        return half_plane_of(microphones).value_or(HalfPlane{-1}).first_deg;
    };
    EXPECT_EQ(first_deg({{0.1, 0}, {0, 0}, {-0.1, 0}}), 0);
    EXPECT_EQ(first_deg({{1, 0}, {1, 0.1}}), 90);
    EXPECT_EQ(first_deg({{0, 0}, {0.043, 0.025}, {0.087, 0.05}}), 30);
    EXPECT_EQ(first_deg({{0, 0, 0}, {0.1, 0, 0}, {0, 0, 0.1}}), 0);
    EXPECT_EQ(first_deg(ring(3)), -1);
    EXPECT_EQ(first_deg(ring(4, 0.001)), -1);
    EXPECT_EQ(HalfPlane{90}.fold(10), 170);
    EXPECT_EQ(HalfPlane{90}.fold(200), 200);
}

}  // namespace
}  // namespace blanch::test
