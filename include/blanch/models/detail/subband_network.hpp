#pragma once

// The networks of the `standard` and `fast` presets. Everything here is part of the model format.

#include "blanch/models/detail/network_shape.hpp"

namespace blanch::detail::subbands {

inline constexpr int band_count = network::band_group;
inline constexpr int per_band = 12;
/// Some features and outputs serve a third of a band.
inline constexpr int thirds = 3;

/// The first row of each input. Levels are binary logarithms of power, and enter only as
/// differences, so the input's gain has no effect.
namespace feature {
// A row for each sub-band: its level against another.
inline constexpr int over_noise = 0;
inline constexpr int over_minimum = over_noise + per_band;
inline constexpr int over_average = over_minimum + per_band;
inline constexpr int over_usual_noise = over_average + per_band;
inline constexpr int over_loudest_frame = over_usual_noise + per_band;
inline constexpr int over_guide = over_loudest_frame + per_band;
// A row for each third: the NMF's parts against the noise estimate.
inline constexpr int split_signal = over_guide + per_band;
inline constexpr int split_noise = split_signal + thirds;
// One row each.
inline constexpr int coverage = split_noise + thirds;  ///< The share of sub-bands below Nyquist
inline constexpr int is_parametric = coverage + 1;
inline constexpr int is_adaptive = coverage + 2;
inline constexpr int has_guide = coverage + 3;
inline constexpr int youth = coverage + 4;           ///< Falls as the stream goes on
inline constexpr int frame_loudness = coverage + 5;  ///< Against the loudest recent frame
inline constexpr int band_change = coverage + 6;     ///< From the frame before
inline constexpr int band_over_peak = coverage + 7;  ///< Its own recent peak
inline constexpr int under_ceiling = coverage + 8;   ///< The noise's recent peak, as before a mute
inline constexpr int noise_unrest = coverage + 9;    ///< How far the noise usually strays
inline constexpr int rows = coverage + 10;
}  // namespace feature

/// The first row of each output. All are binary logarithms, of a factor or of odds.
namespace output {
inline constexpr int gain = 0;
inline constexpr int presence = gain + per_band;
inline constexpr int distrust = presence + per_band;     ///< Of this frame's power as noise
inline constexpr int own_prior = distrust + per_band;    ///< Times the bin's last estimate
inline constexpr int revision = own_prior + per_band;    ///< Corrects that estimate with hindsight
inline constexpr int floor_prior = revision + per_band;  ///< Times the minimum, or the guide
inline constexpr int activity = floor_prior + thirds;
inline constexpr int rows = activity + 1;
}  // namespace output

inline constexpr float weight_limit = 7.5F;  // In steps of `network::weight_step`, 16 bits hold it
inline constexpr float activation_limit = 31;

struct Size {
    int width;   ///< Of the rows that pass from block to block
    int memory;  ///< Recurrent rows in each block
    int blocks;
};

inline constexpr Size standard_size{.width = 48, .memory = 32, .blocks = 3};
inline constexpr Size fast_size{.width = 24, .memory = 16, .blocks = 1};

/// Each block looks at the neighbouring bands, mixes across all bands, updates its memory, and adds
/// what it found to its input.
inline network::Shape shape(const Size& size) {
    using network::Operation;
    constexpr float limit = activation_limit;
    constexpr int mixed_rows = 16;
    constexpr int features_at_top = feature::over_average;
    const auto [width, memory_rows, blocks] = size;

    network::Shape net{.bands = band_count, .rows = 1};
    const auto take = [&](int count) { return (net.rows += count) - count; };
    const int last = take(width);  // Beside the features, which the top layer also reads
    net.features = take(feature::rows);
    int input = take(2 * width);
    net.add({Operation::dense, net.features, feature::rows, input, width, network::Step::no_row, 0,
             0, limit, true});
    for (int block = 1; block <= blocks; ++block) {
        const int memory = take(memory_rows);
        const int near = take(width);
        const int mixed = take(mixed_rows);
        const int old_memory = take(memory_rows);
        const int gates = take(2 * memory_rows);
        const int next = block == blocks ? last : take(2 * width);
        const int found = width + mixed_rows + memory_rows;
        net.add_shift(memory, old_memory, memory_rows, 0);
        net.add_shift(input, input + width, width / 2, -1);
        net.add_shift(input + width / 4, input + width * 3 / 2, width / 2, 1);
        net.add_dense(input, 2 * width, near, width, 0, limit);
        net.add({Operation::mix, near, mixed_rows, mixed, mixed_rows, network::Step::no_row, 0,
                 -limit, limit});
        net.add_dense(near, found, gates, 2 * memory_rows, -limit, limit);
        net.add({Operation::remember, gates, 2 * memory_rows, memory, memory_rows, old_memory});
        net.add_dense(memory, found, next, width, -limit, limit, input);
        input = next;
    }
    const int top_rows = width + 16;
    const int top = take(top_rows);
    net.outputs = take(output::rows);
    net.add_dense(last, width + features_at_top, top, top_rows, 0, limit);
    net.add_dense(top, top_rows, net.outputs, output::rows, -limit, limit);
    return net;
}

}  // namespace blanch::detail::subbands
