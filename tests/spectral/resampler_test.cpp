#include "blanch/spectral/detail/resampler.hpp"

#include "support/instruction_sets.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

/// The power of what a resampled tone has beyond `gain` times the same tone at the new rate.
double resampling_error_db(double from_hz, double to_hz, double tone_hz, double gain) {
    const auto tone = [=](std::size_t i, double rate_hz) {
        return std::sqrt(2) *
               std::sin(2 * std::numbers::pi * tone_hz * static_cast<double>(i) / rate_hz);
    };
    std::vector<float> in(static_cast<std::size_t>(from_hz / 4));
    for (std::size_t i = 0; i < in.size(); ++i) in[i] = static_cast<float>(tone(i, from_hz));
    std::vector<double> errors;
    detail::Resampler<float> resampler(from_hz, to_hz);
    resampler.process(in, [&](std::span<const float> block) {
        for (const float sample : block)
            errors.push_back(sample - gain * tone(errors.size(), to_hz));
    });
    EXPECT_NEAR(static_cast<double>(errors.size()), (0.25 - resampler.lookahead_s()) * to_hz, 1.5);
    return decibels(mean_power<double>(std::span(errors).subspan(20)) + 1e-20);
}

TEST(Resampler, KeepsTheBandInTimeAndRemovesTheRest) {
    on_every_instruction_set([] {
        for (const double rate_hz : {8001.0, 11025.0, 16000.0, 22050.5, 44100.0, 192000.0}) {
            SCOPED_TRACE(rate_hz);
            EXPECT_LT(resampling_error_db(rate_hz, 8000, 200, 1), -48);
            EXPECT_LT(resampling_error_db(rate_hz, 8000, 0.41 * 8000, 1), -48);
            if (rate_hz < 10000) continue;
            EXPECT_LT(resampling_error_db(rate_hz, 8000, 0.59 * 8000, 0), -50);
        }
        EXPECT_LT(resampling_error_db(8000, 2300, 900, 1), -48);
        EXPECT_LT(resampling_error_db(8000, 8000, 3900, 1), -130);
    });
}

}  // namespace
}  // namespace blanch::test
