#include "blanch/metrics/pitch_errors.hpp"

#include <gtest/gtest.h>

namespace blanch::test {
namespace {

TEST(PitchErrorMeter, CountsEachKindOfError) {
    PitchErrorMeter errors;
    errors.add(300, -1);
    EXPECT_FALSE(errors.frame_errors());
    errors.add(0, 0);
    errors.add(120, 0);
    EXPECT_FALSE(errors.voiced_errors());
    errors.add(0, 100);
    EXPECT_FALSE(errors.gross_errors());
    for (const double estimate_hz : {91.0, 100.0, 109.0, 111.0}) errors.add(estimate_hz, 100);
    EXPECT_EQ(errors.gross_errors(), 100.0 / 4);
    EXPECT_EQ(errors.voiced_errors(), 200.0 / 5);
    EXPECT_EQ(errors.frame_errors(), 300.0 / 7);
}

}  // namespace
}  // namespace blanch::test
