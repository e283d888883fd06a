// The quick forms of the tracker's sums, against plain ones.

#include <gtest/gtest.h>

#include "blanch/pitch/detail/padded_dft.hpp"
#include "blanch/pitch/detail/range_maxima.hpp"
#include "blanch/pitch/detail/refined_pitch.hpp"
#include "harmonic_signals.hpp"
#include "support/instruction_sets.hpp"

namespace blanch::test {
namespace {

TEST(PitchKernels, ThePaddedDftEqualsTheFft) {
    const auto frame = white_noise<float>(60);
    RealFft<double> fft(1280);
    std::ranges::copy(frame, fft.samples().begin());
    fft.forward();
    on_every_instruction_set([&] {
        detail::PaddedDft<60, 1280> dft;
        std::ranges::copy(frame, dft.samples().begin());
        dft.forward();
        // The bins are about 8 in size. The recursion rounds worst next to DC and Nyquist.
        for (std::size_t bin = 0; bin < dft.bins().size(); ++bin) {
            ASSERT_LT(std::abs(std::complex<double>(dft.bins()[bin]) - fft.bins()[bin]), 0.004)
                << bin;
        }
    });
}

TEST(PitchKernels, RangeMaximaEqualAPlainSearch) {
    const auto values = white_noise<float>(150);
    std::vector<float> expected;
    detail::RangeMaxima maxima(values.size());
    for (std::size_t width = 1; width <= 40; ++width) {
        for (const std::size_t first : {2 * width - 2, values.size() - width}) {
            maxima.add_range(expected.size(), first, first + width);
            expected.push_back((std::ranges::max)(std::span(values).subspan(first, width)));
        }
    }
    on_every_instruction_set([&] {
        detail::RangeMaxima fresh = maxima;
        std::ranges::copy(values, fresh.values().begin());
        std::vector<float> found(expected.size());
        fresh.find(found.data());
        EXPECT_EQ(found, expected);
    });
}

TEST(PitchKernels, ACleanNoteIsRefinedToWithinACent) {
    std::vector<float> note(2 * std::size_t{detail::refinement_reach});
    for (const double hz : {51.3, 98.7, 203.1, 439.5, 1003.9}) {
        for (const int harmonics : {1, 15}) {
            std::ranges::fill(note, 0.0F);
            for (int k = 1; k <= harmonics && k * hz < 3700; ++k) {
                double phase = k * k;
                const double step = 2 * std::numbers::pi * k * hz / pitch_rate_hz;
                for (float& sample : note) sample += static_cast<float>(std::sin(phase += step));
            }
            on_every_instruction_set([&] {
                const double found_hz = detail::refined_pitch_hz<float>(1.007 * hz, note, note);
                EXPECT_NEAR(1200 * std::log2(found_hz / hz), 0, 1) << hz << ", " << harmonics;
            });
        }
    }
}

}  // namespace
}  // namespace blanch::test
