#include <gtest/gtest.h>

#include <numeric>

#include "blanch/train/detail/network_gradient.hpp"
#include "blanch/train/detail/network_optimiser.hpp"
#include "support/instruction_sets.hpp"

namespace blanch::detail::network {

template <class Values>
void randomise(Values& values, Random& random, double low, double high) {
    for (float& value : values) value = static_cast<float>(random.uniform(low, high));
}

TEST(Bands, EveryBinHasOneSlotInItsOwnBand) {
    const Spectrum<float> ramp = Spectrum<float>::LinSpaced(257, 0, 256);
    bands::Bins bins;
    bands::gather(ramp, bins);
    for (int band = 0; band < bands::count; ++band) {
        int bin = bands::first_bin(band);
        bands::for_each_slot(band, [&](int slot) { EXPECT_EQ(bins[to_size(slot)], bin++); });
    }
    Spectrum<float> back = Spectrum<float>::Constant(257, 256);
    bands::scatter(bins, back);
    EXPECT_EQ(back.matrix(), ramp.matrix());
}

TEST(Backpropagation, AgreesWithFiniteDifferencesOverSeveralFrames) {
    Random random(1);
    const Vector<float> weights = Optimiser(random).weights();
    bands::Values mean_weights{};
    std::fill_n(mean_weights.begin(), 36, 1.0F / 36);
    // The loss is the product of each frame's outputs with the output rows of its input table.
    std::vector<Rows> inputs(4, Rows(row::count));
    for (Rows& table : inputs) {
        for (bands::Values& values : table) randomise(values, random, -1, 1);
    }
    std::vector<Rows> tape;
    const auto loss = [&](const Vector<float>& trial) {
        Rows table(row::count);
        double total = 0;
        tape.clear();
        for (const Rows& input : inputs) {
            std::copy_n(&input[row::features], feature_rows, &table[row::features]);
            forward(trial.data(), mean_weights, table);
            tape.push_back(table);
            for (std::size_t i = row::outputs; i < row::count; ++i) {
                total =
                    std::inner_product(table[i].begin(), table[i].end(), input[i].begin(), total);
            }
        }
        return total;
    };

    test::on_every_instruction_set([&] {
        loss(weights);
        Backpropagation backpropagation;
        backpropagation.restart();
        for (std::size_t t = inputs.size(); t-- > 0;) {
            std::copy_n(&inputs[t][row::outputs], output_rows, backpropagation.output_gradients());
            backpropagation.step(weights.data(), mean_weights, tape[t]);
        }
        Vector<float> gradient(weight_count);
        backpropagation.collect(as_span(gradient));

        // Along a layer's own gradient, the loss must rise by that gradient's norm.
        Index first = 0;
        for (const Layer& layer : layers) {
            Vector<float> step = Vector<float>::Zero(weight_count);
            const auto part = gradient.segment(first, layer.weight_count());
            step.segment(first, part.size()) = 1e-3F * part.normalized();
            const double slope = (loss(weights + step) - loss(weights - step)) / 2e-3;
            EXPECT_NEAR(slope / part.norm(), 1, 0.02) << "from weight " << first;
            first += part.size();
        }
    });
}

}  // namespace blanch::detail::network
