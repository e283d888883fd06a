// The default network against the processor's peak for the arithmetic of its dense layers.

#include <span>
#include <string>

#include "blanch/combiner/detail/network.hpp"
#include "blanch/core/random.hpp"
#include "blanch/models/builtin_combiner.hpp"
#include "support/peak.hpp"
#include "support/suite.hpp"

namespace blanch::bench {
namespace {

namespace network = detail::network;

network::Shape only_dense(network::Shape shape) {
    std::erase_if(shape.steps, [](const network::Step& step) {
        return step.operation != network::Operation::dense;
    });
    return shape;
}

Work forward_pass(const network::Shape& shape) {
    const std::vector<float>& weights = builtin_combiner(Preset::standard, Signal::speech).values;
    network::Table table(shape);
    Random random(1);
    for (float& value : std::span(table.row(0), table.row(shape.rows))) {
        value = static_cast<float>(random.uniform(-1, 1));
    }
    return [shape, &weights, table, layers = network::short_layers(shape, weights)]() mutable {
        network::forward(shape, weights.data(), table, layers);
        keep(table.row(shape.outputs));
    };
}

const Area networks([] {
    const network::Shape whole = detail::shape_of(Network::standard);
    const network::Shape dense = only_dense(whole);
    add("network/all steps", [=] { return forward_pass(whole); });
    add("network/dense layers", [=] { return forward_pass(dense); });
    add("network/peak", [=] {
        double count = 0;
        for (const network::Step& step : dense.steps)
            count += dense.matrix_size(step) * dense.bands;
        return [count] {
            constexpr bool in_pairs = detail::native::has_pair_products;
            multiply_add_only<std::conditional_t<in_pairs, int, float>>(in_pairs ? count / 2
                                                                                 : count);
        };
    });
    for (const std::string part : {"dense layers", "all steps"}) {
        add_ratio({.work = "The network, " + part,
                   .ours = "network/" + part,
                   .peers = {"network/peak"},
                   .target = 0.8});
    }
});

}  // namespace
}  // namespace blanch::bench
