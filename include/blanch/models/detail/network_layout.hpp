#pragma once

// The shape of the combiner's network. One set of weights serves every band. All activations are
// rows of one table, a value for each band in a row, and a layer reads a run of adjacent rows.

#include <array>

namespace blanch::detail::network {

inline constexpr int feature_rows = 32;
inline constexpr int hidden_rows = 24;
inline constexpr int context_rows = 12;
inline constexpr int memory_rows = 12;
inline constexpr int top_rows = 16;
inline constexpr int output_rows = 8;

/// Where each part of the table starts. Row 0 only pads the reads of neighbours.
namespace row {
inline constexpr int features = 1;
inline constexpr int first_hidden = features + feature_rows;
inline constexpr int first_context = first_hidden + hidden_rows;
inline constexpr int old_memory = first_context + context_rows;
inline constexpr int gates = old_memory + memory_rows;
inline constexpr int candidates = gates + memory_rows;
inline constexpr int second_hidden = candidates + memory_rows;
inline constexpr int second_context = second_hidden + hidden_rows;
inline constexpr int memory = second_context + context_rows;
inline constexpr int top = memory + memory_rows;
inline constexpr int outputs = top + top_rows;
inline constexpr int count = outputs + output_rows;
}  // namespace row

/// Lets bands see each other: copies rows from the band `offset` away, or for an offset of zero
/// from their mean over all bands.
struct Link {
    int from = 0;
    int to = 0;
    int rows = 0;
    int offset = 0;
};

inline constexpr int farthest_link = 4;
using Links = std::array<Link, 5>;

/// The first features are also read from the neighbouring bands, into the last feature rows.
inline constexpr int linked_feature_rows = 8;
inline constexpr Links feature_links = [] {
    constexpr int to = row::first_hidden - linked_feature_rows;
    return Links{{{row::features, to, 3, -1},
                  {row::features, to + 3, 3, 1},
                  {row::features, to + 6, 1, -2},
                  {row::features, to + 7, 1, 2}}};
}();

constexpr Links context_links(int from, int to) noexcept {
    return {{{from, to, 2, -1},
             {from, to + 2, 2, 1},
             {from + 2, to + 4, 1, -farthest_link},
             {from + 2, to + 5, 1, farthest_link},
             {from + 3, to + 6, 6, 0}}};
}

enum class Activation {
    none,
    relu,
    /// The outputs are gates and candidates that move the memory, as in a minimal gated unit.
    memory_update,
};

struct Layer {
    Links links;  ///< Fill some of the inputs first
    int from;
    int inputs;
    int to;
    int outputs;
    Activation activation;

    /// A run of `outputs` weights for each input, then the biases.
    [[nodiscard]] constexpr int weight_count() const noexcept { return (inputs + 1) * outputs; }
};

inline constexpr int mixed_rows = hidden_rows + context_rows + memory_rows;

inline constexpr std::array<Layer, 5> layers{{
    {feature_links, row::features, feature_rows, row::first_hidden, hidden_rows, Activation::relu},
    {context_links(row::first_hidden, row::first_context), row::first_hidden, mixed_rows,
     row::second_hidden, hidden_rows, Activation::relu},
    {{}, row::second_hidden, hidden_rows, row::gates, 2 * memory_rows, Activation::memory_update},
    {context_links(row::second_hidden, row::second_context), row::second_hidden, mixed_rows,
     row::top, top_rows, Activation::relu},
    {{}, row::top, top_rows, row::outputs, output_rows, Activation::none},
}};

inline constexpr int weight_count = [] {
    int total = 0;
    for (const Layer& layer : layers) total += layer.weight_count();
    return total;
}();

}  // namespace blanch::detail::network
