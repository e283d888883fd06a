#include <gtest/gtest.h>

#include "blanch/combiner/detail/network.hpp"
#include "blanch/core/random.hpp"
#include "blanch/models/builtin_combiner.hpp"
#include "support/differences.hpp"
#include "support/instruction_sets.hpp"

namespace blanch::detail::network {

class ShortLayers : public testing::Test {
protected:
    void SetUp() override {
        if (!native::has_pair_products) GTEST_SKIP() << "this architecture keeps to floats";
    }

    static constexpr int inputs = 96;
    static constexpr int outputs = 24;

    static Shape one_unbounded_layer() {
        Shape shape{.bands = band_group, .rows = inputs + outputs, .outputs = inputs};
        shape.add_dense(0, inputs, inputs, outputs, -1e30F, 1e30F);
        return shape;
    }

    static std::vector<float> output_rows(const Shape& shape, const Table& table) {
        return {table.row(shape.outputs), table.row(shape.rows)};
    }
};

TEST_F(ShortLayers, RunEveryBuiltinNetworkAsFloatsDo) {
    for (const Preset preset : {Preset::standard, Preset::fast}) {
        for (const Signal signal : {Signal::speech, Signal::anything}) {
            const CombinerWeights& weights = builtin_combiner(preset, signal);
            const Shape shape = shape_of(weights.network);
            const std::vector<ShortLayer> layers = short_layers(shape, weights.values);
            for (std::size_t i = 0; i < layers.size(); ++i) {
                EXPECT_EQ(layers[i].empty(), shape.steps[i].operation != Operation::dense) << i;
            }
            test::on_every_instruction_set([&] {
                Random random(1);
                Table exact(shape);
                Table rounded(shape);
                for (int frame = 0; frame < 8; ++frame) {
                    for (int i = 0; i < subbands::feature::rows * band_group; ++i) {
                        exact.row(shape.features)[i] = rounded.row(shape.features)[i] =
                            static_cast<float>(random.uniform(-1, 1));
                    }
                    forward(shape, weights.values.data(), exact);
                    forward(shape, weights.values.data(), rounded, layers);
                }
                // Outputs are binary logarithms, so this is 0.03 dB.
                EXPECT_LT(test::largest_difference(output_rows(shape, exact),
                                                   output_rows(shape, rounded)),
                          0.01);
            });
        }
    }
}

// Every product has the same sign and size, which gives the largest sum that can occur.
TEST_F(ShortLayers, NeverOverflowWithAnyWeightsOrLevels) {
    const Shape shape = one_unbounded_layer();
    for (const int steps : {1, 682, 683, 2048, 5460, 5462, 30720}) {
        for (const int sign : {-1, 1}) {
            const float weight = static_cast<float>(sign * steps) * weight_step;
            std::vector<float> weights(to_size(shape.weight_count));
            std::fill_n(weights.begin(), inputs * outputs, weight);
            const std::vector<ShortLayer> layers = short_layers(shape, weights);
            EXPECT_EQ(layers[0].empty(), steps > 5460) << steps;
            const auto level = [](int at) {
                const int band = at % band_group;
                return band == 0 ? 0 : std::pow(-3.1F, static_cast<float>(band - 8));
            };
            test::on_every_instruction_set([&] {
                Table table(shape);
                for (int at = 0; at < inputs * band_group; ++at) table.row(0)[at] = level(at);
                forward(shape, weights.data(), table, layers);
                for (int at = 0; at < outputs * band_group; ++at) {
                    const float expected = inputs * weight * level(at);
                    ASSERT_NEAR(table.row(shape.outputs)[at], expected, 1e-5 * std::abs(expected))
                        << steps;
                }
            });
        }
    }
}

TEST_F(ShortLayers, LeaveWeightsThatTheyWouldChangeToFloats) {
    const Shape shape = one_unbounded_layer();
    std::vector<float> weights(to_size(shape.weight_count), 0.125F);
    EXPECT_FALSE(short_layers(shape, weights)[0].empty());
    weights[100] = 0.1F;
    EXPECT_TRUE(short_layers(shape, weights)[0].empty());
}

TEST_F(ShortLayers, AreSharedOnlyBetweenEqualWeights) {
    const Shape shape = one_unbounded_layer();
    std::vector<float> weights(to_size(shape.weight_count), 0.125F);
    const SharedLayers first = shared_short_layers(shape, weights);
    EXPECT_EQ(shared_short_layers(shape, std::vector(weights)), first);
    weights[100] = -0.125F;
    EXPECT_NE(shared_short_layers(shape, weights), first);
}

}  // namespace blanch::detail::network
