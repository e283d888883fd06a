#include "blanch/combiner/detail/subbands.hpp"

#include <gtest/gtest.h>

#include <numeric>

namespace blanch::detail::subbands {

class AnyBinCount : public testing::TestWithParam<int> {
protected:
    /// Small whole numbers, whose sums are exact. The padding has them too.
    static Bins ramp() {
        Bins values;
        std::iota(values.begin(), values.end(), 1.0F);
        return values;
    }
};
INSTANTIATE_TEST_SUITE_P(Streams, AnyBinCount, testing::Values(129, 177, 257, 353, 721, 769));

TEST_P(AnyBinCount, SubbandsAddUpTheirBinsAndSpreadBackToThem) {
    const Bins spectrum = ramp();
    const std::size_t bins = to_size(GetParam());
    Values expected{};
    for (std::size_t bin = 0; bin < bins; ++bin) expected[slot_of_bin[bin]] += spectrum[bin];
    Values sums{};
    add_up(spectrum.data(), GetParam(), sums.data());
    EXPECT_EQ(sums, expected);

    Bins spread{};
    spread_to_bins(std::array{Spreading{&sums, &spread}}, GetParam());
    for (std::size_t bin = 0; bin < bins; ++bin) ASSERT_EQ(spread[bin], sums[slot_of_bin[bin]]);
}

TEST_P(AnyBinCount, BandsAverageTheirBinsOrTheLastOnes) {
    bands::Values means;
    bands::pool(ramp().data(), GetParam(), means);
    for (int band = 0; band < bands::count; ++band) {
        const int width = bands::width(band);
        const int first = std::min(bands::first_bin(band), GetParam() - width);
        EXPECT_FLOAT_EQ(means[to_size(band)], static_cast<float>(2 * first + width + 1) / 2);
    }
}

}  // namespace blanch::detail::subbands
