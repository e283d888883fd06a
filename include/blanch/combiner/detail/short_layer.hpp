#pragma once

// Dense layers in 16-bit integers, which x86 multiplies twice as fast as floats. The weights stay
// exact. Only the inputs are rounded, each band's on the scale of its largest.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>
#include <mutex>
#include <span>
#include <type_traits>
#include <vector>

#include "blanch/models/detail/network_shape.hpp"
#include "blanch/simd/dispatch.hpp"
#include "blanch/simd/pack_math.hpp"

namespace blanch::detail::network {

/// One step of a network.
class ShortLayer {
public:
    /// Stays empty, and so leaves the step to floats, unless that is dense and 16 bits serve it
    /// well: its weights are multiples of `weight_step`, and leave room for fine inputs.
    ShortLayer(const Step& step, const float* weights)
        : inputs_(step.inputs), outputs_(step.outputs) {
        if (step.operation != Operation::dense || inputs_ > most_inputs) return;
        weights_.resize(to_size(inputs_ * outputs_));
        bool is_exact = true;
        int largest_norm = 0;
        for (Index output = 0; output < outputs_; ++output) {
            int norm = 0;
            for (Index input = 0; input < inputs_; ++input) {
                const float exact = weights[input * outputs_ + output] * (1 / weight_step);
                const auto whole = static_cast<std::int16_t>(exact);
                is_exact = is_exact && static_cast<float>(whole) == exact;
                norm += std::abs(whole);
                weights_[place(input, output)] = whole;
            }
            largest_norm = (std::max)(largest_norm, norm);
        }
        // Whatever the inputs' signs, no sum passes 32 bits.
        largest_input_ = static_cast<float>(
            (std::min)((std::numeric_limits<std::int32_t>::max)() / (largest_norm + 1), 0x7fff));
        if (!is_exact || largest_input_ < coarsest_input) weights_.clear();
    }

    bool operator==(const ShortLayer&) const = default;

    [[nodiscard]] bool empty() const noexcept { return weights_.empty(); }

    /// Calls `finish(output, band, sum, unit)` for each pack of the product, which is the sum times
    /// its unit.
    template <class P, Index Bands, class Finish>
    BLANCH_INLINE void multiply(const float* rows, const Finish& finish) const noexcept {
        for (Index band = 0; band < Bands; band += packs<P> * P::lanes) {
            Pairs<typename P::Bits> pairs;
            std::array<P, packs<P>> units;
            BLANCH_UNROLL
            for (std::size_t i = 0; i < units.size(); ++i) {
                units[i] = round<P, Bands>(rows + band + i * P::lanes, &pairs[i]);
            }
            const auto finish_sums = [&](Index output, Index pack, const auto& sums) BLANCH_KERNEL {
                finish(output, band + pack * P::lanes, sums.template to<float>(),
                       units[to_size(pack)]);
            };
            // Half the registers hold sums.
            constexpr Index outputs = register_count<P> / 2 / packs<P>;
            if constexpr (Bands > band_group && outputs > tile_rows) {
                // A lone tile has too few sums to hide their latency.
                if (outputs_ == outputs + tile_rows) {
                    run_outputs<outputs + tile_rows>(0, pairs, finish_sums);
                    continue;
                }
            }
            Index first = 0;
            for (; first + outputs <= outputs_; first += outputs) {
                run_outputs<outputs>(first, pairs, finish_sums);
            }
            if constexpr (outputs > tile_rows) {
                if (first < outputs_) run_outputs<tile_rows>(first, pairs, finish_sums);
            }
        }
    }

private:
    static constexpr Index most_inputs = 96;
    static constexpr Index tile_rows = 8;
    static constexpr float coarsest_input = 4096;
    static constexpr float least_peak = 1e-6F;

    /// How many packs of bands run together.
    template <class P>
    static constexpr int packs = P::lanes < band_group ? 2 : 1;

    /// Each lane holds two adjacent inputs of its band, the first in the low half.
    template <class Bits>
    using Pairs = std::array<Bits, most_inputs / 2 * packs<Bits>>;

    /// The weights lie in the order of their use: by tile, pair of inputs, output and input.
    [[nodiscard]] std::size_t place(Index input, Index output) const noexcept {
        const Index row = output % tile_rows;
        return to_size((output - row) * inputs_ + (input & ~1) * tile_rows + 2 * row + (input & 1));
    }

    /// Returns what a sum of one stands for.
    template <class P, Index Bands>
    BLANCH_INLINE P round(const float* rows, typename P::Bits* pairs) const noexcept {
        const auto input = [rows](Index row) BLANCH_KERNEL { return P::load(rows + row * Bands); };
        const auto larger_of_pair = [&](Index row) BLANCH_KERNEL {
            return larger(magnitude(input(row)), magnitude(input(row + 1)));
        };
        const Index count = inputs_;
        P peak = least_peak;
        for (Index row = 0; row < count; row += 4) {
            peak = larger(peak, larger(larger_of_pair(row), larger_of_pair(row + 2)));
        }
        const P scale = largest_input_ / peak;
        const auto rounded = [&](Index row) BLANCH_KERNEL {
            return multiply_add(input(row), scale, rounding_offset<float>)
                .template as<typename P::Bits>();
        };
        const auto pair_at = [&](Index row) BLANCH_KERNEL {
            return (rounded(row) & 0xffff) | (rounded(row + 1) << 16);
        };
        for (Index pair = 0; 2 * pair < count; pair += 2) {
            pairs[pair * packs<P>] = pair_at(2 * pair);
            pairs[(pair + 1) * packs<P>] = pair_at(2 * pair + 2);
        }
        return peak * (weight_step / largest_input_);
    }

    // A load for each multiply-add would set the pace, so each load of weights serves two packs. If
    // the bands fill only one, the other is a copy with neighbours swapped, and the lanes take
    // turns between two outputs.
    template <Index Outputs, class Bits, class Finish>
    BLANCH_INLINE void run_outputs(Index first, const Pairs<Bits>& pairs,
                                   const Finish& finish) const noexcept {
        constexpr int lanes = Bits::lanes;
        constexpr bool swaps = packs<Bits> == 1;
        constexpr int together = swaps ? 2 : 1;
        using Weights = std::conditional_t<swaps, std::int64_t, std::int32_t>;
        std::array<Bits, to_size(Outputs / together)> left{};
        std::array<Bits, left.size()> right{};
        const Index tile_size = inputs_ * tile_rows;
        const std::int16_t* weights = &weights_[place(0, first)];
        const Bits* pair = pairs.data();
        const Bits* const end = pair + inputs_ / 2 * packs<Bits>;
        do {
            const Bits other = swaps ? shuffle<partner<1>, lanes>(*pair, *pair) : pair[1];
            BLANCH_UNROLL
            for (std::size_t i = 0; i < left.size(); ++i) {
                const Index row = together * to_index(i);
                Weights loaded = 0;
                std::memcpy(&loaded, weights + row / tile_rows * tile_size + row % tile_rows * 2,
                            sizeof(loaded));
                const auto repeated = Pack<Weights, lanes / together>(loaded).template as<Bits>();
                native::add_pair_products(left[i].value, pair->value, repeated.value);
                native::add_pair_products(right[i].value, other.value, repeated.value);
            }
            weights += 2 * tile_rows;
            pair += packs<Bits>;
        } while (pair != end);
        BLANCH_UNROLL
        for (std::size_t i = 0; i < left.size(); ++i) {
            const Index row = first + together * to_index(i);
            if constexpr (swaps) {
                finish(row, 0, shuffle<alternate_runs<lanes, 2, 1, 0>, lanes>(left[i], right[i]));
                finish(row + 1, 0,
                       shuffle<alternate_runs<lanes, 2, 1, 1>, lanes>(right[i], left[i]));
            } else {
                finish(row, 0, left[i]);
                finish(row, 1, right[i]);
            }
        }
    }

    Index inputs_;  // A multiple of four
    Index outputs_;
    std::vector<std::int16_t> weights_;
    float largest_input_ = 0;
};

/// One for each step; none where floats are as fast.
inline std::vector<ShortLayer> short_layers(const Shape& shape, std::span<const float> weights) {
    std::vector<ShortLayer> layers;
    if constexpr (native::has_pair_products) {
        for (const Step& step : shape.steps) {
            layers.emplace_back(step, weights.data() + step.first_weight);
        }
    }
    return layers;
}

using SharedLayers = std::shared_ptr<const std::vector<ShortLayer>>;

/// The same, shared with any live stream of equal weights: a copy for each of many streams would
/// not stay in the cache. It takes a lock, so call it only to construct one.
inline SharedLayers shared_short_layers(const Shape& shape, std::span<const float> weights) {
    static std::mutex mutex;
    static std::array<SharedLayers::weak_type, 16> recent;
    SharedLayers made = std::make_shared<std::vector<ShortLayer>>(short_layers(shape, weights));
    const std::lock_guard lock(mutex);
    SharedLayers::weak_type* vacant = recent.data();
    for (SharedLayers::weak_type& entry : recent) {
        SharedLayers known = entry.lock();
        if (known && *known == *made) return known;
        if (!known) vacant = &entry;
    }
    *vacant = made;
    return made;
}

}  // namespace blanch::detail::network
