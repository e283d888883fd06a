#pragma once

// The one-frame kernel: the model, its ratios to the data, their sums for each atom, and the step.

#include <algorithm>
#include <array>
#include <cstddef>

#include "blanch/nmf/detail/nmf_rule.hpp"
#include "blanch/nmf/detail/tiled_dictionary.hpp"

namespace blanch::detail {

/// Updates of one frame's activations. Every array is padded to whole cache lines. `Robust` ones
/// discount outliers, and have a gamma prior on each activation.
template <Sample T, Divergence Kind, bool Robust = false>
struct FrameUpdate {
    /// A large dictionary is taken a panel of bins at a time, so that the second product finds in
    /// the first-level cache what the first one fetched.
    static constexpr Index panel_bins_for(Index atoms) noexcept {
        constexpr Index panel_values = Index{26} * 1024 / Index{sizeof(T)};
        return padded<T>(panel_values / padded<T>(atoms));
    }

    typename TiledDictionary<T>::View dictionary;
    Index bins;
    Index atoms;
    Index panel_bins;
    const T* data;  ///< As `nmf_ratios` wants it.
    const T* weights;
    const T* denominators;  ///< Kullback-Leibler; or the rates of the priors.
    const T* shapes;        ///< Of the priors.
    T* activations;
    T* pushes;
    T* loose_model;   ///< Scratch: a value for each bin, padded with the least model.
    T* ratios;        ///< Scratch: two values for each bin.
    T* partial_sums;  ///< Scratch: two values for each atom.
    NmfStep step;

    /// Sweeps over the panels to and fro, so that each update starts with those still cached.
    template <class P>
    BLANCH_INLINE void repeat(int iterations) const noexcept {
        Index begin = 0;
        Index move = panel_bins;
        for (int i = 0; i < iterations; ++i, move = -move) {
            for (bool first = true;; first = false, begin += move) {
                const Index end = (std::min)(begin + panel_bins, bins);
                const bool last = move > 0 ? end == bins : begin == 0;
                const Panel panel{
                    .begin = begin, .end = end, .next = begin + move, .first = first, .last = last};
                find_ratios<P>(panel);
                add_ratios<P>(panel, step.momentum && i + 1 < iterations);
                if (last) break;
            }
        }
    }

private:
    static constexpr std::size_t sums = nmf_sums<Kind>;
    static constexpr Index line = TiledDictionary<T>::line;

    /// A range of bins, and its place in a sweep.
    struct Panel {
        Index begin;
        Index end;
        Index next;
        bool first;
        bool last;
    };

    template <class P>
    BLANCH_INLINE static auto ratios_of(const P& value, const P& model, const P& weight) noexcept {
        if constexpr (Robust) {
            return robust_ratios(value, model, weight);
        } else {
            return nmf_ratios<Kind>(value, model, weight);
        }
    }

    template <class P>
    BLANCH_INLINE void find_ratios(const Panel& panel) const noexcept {
        dictionary.template multiply_loose<P>(
            panel.begin, panel.end, 0, atoms, activations,
            [&](Index bin, const P& model)
                BLANCH_KERNEL { (model + NmfRange<T>::least_model).store(loose_model + bin); });
        dictionary.template multiply<P>(
            panel.begin, panel.end, 0, atoms, activations,
            [&](Index bin, const P& model) BLANCH_KERNEL {
                const P rest = dictionary.tiled < atoms ? P::load(loose_model + bin)
                                                        : P(NmfRange<T>::least_model);
                const auto result =
                    ratios_of(P::load(data + bin), model + rest, P::load(weights + bin));
                if constexpr (sums == 1) {
                    result[0].store(ratios + bin);
                } else {
                    T* const target = ratios + bin + (P::lanes == line ? bin : bin & -line);
                    result[0].store(target);
                    result[1].store(target + line);
                }
            });
    }

    /// Adds a panel's share to each atom's sums, and after the last panel takes the step, and
    /// the `push` for the next update if there is one.
    template <class P>
    BLANCH_INLINE void add_ratios(const Panel& panel, bool push) const noexcept {
        dictionary.template multiply_transposed<P, sums>(
            panel.begin, panel.end, ratios,
            [&](Index atom, std::array<P, sums>& totals) BLANCH_KERNEL {
                BLANCH_UNROLL
                for (std::size_t i = 0; i < sums; ++i) {
                    T* const partial = partial_sums + atom * Index{sums} + i * P::lanes;
                    if (!panel.first) totals[i] = totals[i] + P::load(partial);
                    if (!panel.last) totals[i].store(partial);
                }
                if (!panel.last) return dictionary.template prefetch<P>(panel.next, atom);
                if constexpr (Robust) {
                    const P next = multiply_add(P::load(activations + atom), totals[0],
                                                P::load(shapes + atom)) /
                                   (totals.back() + P::load(denominators + atom));
                    return larger(next, NmfRange<T>::least_factor).store(activations + atom);
                }
                const P denominator = sums == 2 ? totals.back() + NmfRange<T>::least_model
                                                : P::load(denominators + atom);
                P next = step(P::load(activations + atom), totals[0], denominator, pushes + atom);
                if (push) next = next * P::load(pushes + atom);
                next.store(activations + atom);
            });
    }
};

}  // namespace blanch::detail
