#pragma once

// The batch kernel for a fixed basis and so few frames that they would leave lanes empty. The model
// has the bins along the lanes, and the sums have the atoms, so the basis is kept both ways round.

#include <algorithm>
#include <cstddef>

#include "blanch/core/types.hpp"
#include "blanch/nmf/detail/nmf_rule.hpp"
#include "blanch/nmf/detail/nmf_side.hpp"
#include "blanch/nmf/nmf_options.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"
#include "blanch/simd/product_tile.hpp"
#include "blanch/simd/transpose.hpp"

namespace blanch::detail {

/// Holds the activations from `load` until `store`.
template <Sample T, Divergence Kind>
class FewFrames {
public:
    explicit FewFrames(const NmfShape& shape)
        : bins_(shape.bins),
          atoms_(shape.atoms),
          atom_stride_(padded<T>(atoms_)),
          basis_by_bin_(to_size(bins_ * atom_stride_)),
          values_(to_size(round_up((std::min)(shape.max_frames, most_frames), short_tile) *
                          atom_stride_)),
          pushes_(values_.size()),
          totals_(to_size(sums * tall_tile * atom_stride_)),
          ratios_(to_size(sums * tall_tile * NmfSide<T>::stride_for(bins_))) {}

    /// Whether this beats a kernel that has the frames along the lanes. Work is counted in frames.
    [[nodiscard]] bool suits(Index frames, int iterations) const noexcept {
        const Index lanes = active_lanes<T>();
        const auto growth = [](Index count, Index step) {
            return static_cast<double>(round_up(count, step)) / static_cast<double>(count);
        };
        const double model = growth((std::max)(packed_bins(lanes), lanes), lanes);
        const double per_frame = (model + sums * growth(atoms_, lanes)) / (1 + sums);
        const double work = static_cast<double>(round_up(frames, short_tile)) * per_frame;
        const double turning_the_basis =
            0.7 * static_cast<double>(lanes) / (std::max)(iterations, 1);
        const double lone_pack = frames <= lanes ? 1.2 : 1;  // It waits for its loads
        return frames <= most_frames &&
               work + turning_the_basis < lone_pack * static_cast<double>(round_up(frames, lanes));
    }

    void load(const NmfSide<T>& basis, const NmfSide<T>& activations) noexcept {
        frames_ = activations.length;
        transpose(basis.values.data(), basis.stride, atoms_, bins_, basis_by_bin_.data(),
                  atom_stride_);
        std::fill_n(pushes_.begin(), round_up(frames_, short_tile) * atom_stride_, T(1));
        transpose(activations.values.data(), activations.stride, atoms_, frames_, values_.data(),
                  atom_stride_);
    }

    void store(NmfSide<T>& activations) const noexcept {
        transpose(values_.data(), atom_stride_, frames_, atoms_, activations.values.data(),
                  activations.stride);
    }

    /// One update, given the padded Kullback-Leibler `denominators`. If asked to `measure`, returns
    /// the divergence before it.
    double update(const NmfSide<T>& basis, const T* denominators, NmfStep step,
                  bool measure) noexcept {
        if (step.momentum) {
            for_each_pack<T>(frames_ * atom_stride_,
                             [values = values_.data(), pushes = pushes_.data()]<class P>(Index i)
                                 BLANCH_KERNEL {
                                     (P::load(values + i) * P::load(pushes + i)).store(values + i);
                                 });
        }
        double misfit = 0;
        for (Index first = 0; first < frames_; first += tall_tile) {
            const Index count = (std::min)(tall_tile, frames_ - first);
            find_ratios(basis, first, count);
            if (measure) misfit += misfit_of(basis, first, count);
            take_steps(basis.stride, first, count, denominators, step);
        }
        return misfit;
    }

private:
    static constexpr Index sums = nmf_sums<Kind>;
    static constexpr Index most_frames = 40;
    static constexpr Index tall_tile = 8;
    static constexpr Index short_tile = 4;

    /// The Nyquist bin of a power-of-two transform would be alone in its pack.
    [[nodiscard]] BLANCH_INLINE Index packed_bins(Index lanes) const noexcept {
        return bins_ % lanes == 1 ? bins_ - 1 : bins_;
    }

    /// Calls `visit<Rows, Packs>(row, lane)` for tiles that cover `rows` rows of `width`.
    template <class P, class Visit>
    BLANCH_INLINE static void across_rows(Index rows, Index width, const Visit& visit) noexcept {
        across_tiles<P>(width, [&]<Index Packs>(Index lane) BLANCH_KERNEL {
            if constexpr (tall_tile * (Packs + 1) <= register_count<P>) {
                if (rows > short_tile) return visit.template operator()<tall_tile, Packs>(0, lane);
            }
            for (Index row = 0; row < rows; row += short_tile) {
                visit.template operator()<short_tile, Packs>(row, lane);
            }
        });
    }

    void find_ratios(const NmfSide<T>& basis, Index first, Index count) noexcept {
        const Index stride = basis.stride;
        const T* const data = basis.data.data() + first * stride;
        const T* const values = values_.data() + first * atom_stride_;
        vectorised<T>([=, this, atoms = basis.values.data(),
                       ratios = ratios_.data()]<class P>() BLANCH_KERNEL {
            const auto emit = [=]<class Q>(Index at, const Q& model) BLANCH_KERNEL {
                const auto result = nmf_ratios<Kind>(Q::load(data + at), model, Q(1));
                result[0].store(ratios + at);
                if constexpr (sums == 2) result[1].store(ratios + tall_tile * stride + at);
            };
            const Index packed = packed_bins(P::lanes);
            for (Index row = 0; packed < bins_ && row < count; ++row) {
                const T model = dot<P>(values + row * atom_stride_,
                                       &basis_by_bin_[to_size(packed * atom_stride_)], atoms_);
                emit(row * stride + packed, Pack<T, 1>(model + NmfRange<T>::least_model));
            }
            across_rows<P>(
                count, packed, [&]<Index Rows, Index Packs>(Index row, Index bin) BLANCH_KERNEL {
                    ProductTile<P, Rows, Packs> model(NmfRange<T>::least_model);
                    model.add_product(values + row * atom_stride_, atom_stride_, 1, atoms + bin,
                                      stride, atoms_);
                    model.for_each([&](Index r, Index offset, const P& value) BLANCH_KERNEL {
                        emit((row + r) * stride + bin + offset, value);
                    });
                });
        });
    }

    [[nodiscard]] double misfit_of(const NmfSide<T>& basis, Index first,
                                   Index count) const noexcept {
        double total = 0;
        for (Index row = 0; row < count; ++row) {
            const T* const data = basis.data.data() + (first + row) * basis.stride;
            const T* const ratios = ratios_.data() + ((sums - 1) * tall_tile + row) * basis.stride;
            total += sum_over_packs<T>(bins_, [=]<class P>(Index bin) BLANCH_KERNEL {
                return nmf_misfit<Kind>(P::load(data + bin), P::load(ratios + bin));
            });
        }
        return total;
    }

    void take_steps(Index stride, Index first, Index count, const T* denominators,
                    NmfStep step) noexcept {
        const Index length = atom_stride_;
        T* const values = values_.data() + first * length;
        T* const pushes = pushes_.data() + first * length;
        vectorised<T>([=, this, totals = totals_.data()]<class P>() BLANCH_KERNEL {
            across_rows<P>(
                count, atoms_, [&]<Index Rows, Index Packs>(Index row, Index atom) BLANCH_KERNEL {
                    for (Index sum = 0; sum < sums; ++sum) {
                        ProductTile<P, Rows, Packs> tile(sum == 0 ? 0 : NmfRange<T>::least_model);
                        tile.add_product(ratios_.data() + (sum * tall_tile + row) * stride, stride,
                                         1, basis_by_bin_.data() + atom, length, bins_);
                        tile.store(totals + (sum * tall_tile + row) * length + atom, length);
                    }
                });
            for (Index row = 0; row < count; ++row) {
                for (Index atom = 0; atom < atoms_; atom += P::lanes) {
                    const Index at = row * length + atom;
                    const T* const denominator =
                        sums == 2 ? totals + tall_tile * length + at : denominators + atom;
                    step(P::load(values + at), P::load(totals + at), P::load(denominator),
                         pushes + at)
                        .store(values + at);
                }
            }
        });
    }

    Index bins_;
    Index atoms_;
    Index atom_stride_;
    Index frames_ = 0;
    AlignedVector<T> basis_by_bin_;
    AlignedVector<T> values_;  // The activations, with a row for each frame
    AlignedVector<T> pushes_;
    AlignedVector<T> totals_;  // Like the ratios, for a tile of frames
    AlignedVector<T> ratios_;
};

}  // namespace blanch::detail
