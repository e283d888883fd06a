#pragma once

// The batch kernel. V ≈ BA is also Vᵀ ≈ AᵀBᵀ, so one routine updates either factor: both are kept
// with a row for each atom, and the one that moves lies along the vector lanes.

#include <algorithm>
#include <array>
#include <cstddef>

#include "blanch/core/types.hpp"
#include "blanch/detail/aligned.hpp"
#include "blanch/detail/dispatch.hpp"
#include "blanch/detail/nmf_rule.hpp"
#include "blanch/detail/pack_math.hpp"

namespace blanch::detail {

/// One update of `moving` (atoms x columns) given `held` (atoms x rows), for `data` (rows x
/// columns). All are row-major, with finite padding: rows and atoms to `tile_rows`, columns to
/// packs.
template <Sample T, Divergence Kind>
struct FactorUpdate {
    static constexpr Index tile_rows = 8;
    static constexpr Index strip_packs = 3;
    /// The columns that are updated together, and the rows whose ratios are cached at once.
    static constexpr Index strip = strip_packs * padded<T>(1);
    static constexpr Index chunk_rows = 96 / nmf_sums<Kind>;

    static constexpr Index scratch_size(Index atoms) noexcept {
        return Index{nmf_sums<Kind>} * (chunk_rows + atoms + tile_rows) * strip;
    }

    Index rows;
    Index columns;
    Index atoms;
    const T* data;
    const T* held;
    Index held_stride;
    T* moving;
    T* last_steps;  ///< Shaped like `moving`.
    Index stride;   ///< Of `data`, `moving` and `last_steps`.
    /// Kullback-Leibler: an atom's denominator is its offset plus its slope times the moving value.
    const T* offsets;
    const T* slopes;
    const unsigned char* frozen;  ///< Non-zero for each atom that stays as it is.
    T* misfits;  ///< If not null, receives each column's divergence before the update.
    T* scratch;
    NmfStep step;

    void run() const noexcept {
        vectorised<T>([job = *this]<class P>() BLANCH_KERNEL {
            Index column = 0;
            for (; column + (strip_packs - 1) * P::lanes < job.columns;
                 column += strip_packs * P::lanes) {
                job.template update_strip<P, strip_packs>(column);
            }
            for (; column < job.columns; column += P::lanes)
                job.template update_strip<P, 1>(column);
        });
    }

private:
    static constexpr std::size_t sums = nmf_sums<Kind>;

    /// As many rows of a product as the registers hold.
    template <class P>
    static constexpr Index height = register_count<P> / (strip_packs + 1);

    /// Calls `finish(row, lane, pack)` with a tile of `start(row, lane)` + 0.02. The elements of L
    /// are `row_step` and `depth_step` apart; R's rows are `right_stride` apart.
    template <class P, std::size_t Packs, class Start, class Finish>
    BLANCH_INLINE static void multiply_tile(const T* left, Index row_step, Index depth_step,
                                            const T* right, Index right_stride, Index depth,
                                            const Start& start, const Finish& finish) noexcept {
        std::array<P, height<P> * Packs> tile;
        BLANCH_UNROLL
        for (std::size_t i = 0; i < tile.size(); ++i) {
            tile[i] = start(to_index(i / Packs), to_index(i % Packs) * P::lanes);
        }
        const T* const end = right + depth * right_stride;
        do {
            std::array<P, Packs> row;
            BLANCH_UNROLL
            for (std::size_t i = 0; i < Packs; ++i) row[i] = P::load(right + i * P::lanes);
            BLANCH_UNROLL
            for (std::size_t i = 0; i < tile.size(); ++i) {
                tile[i] =
                    multiply_add(P(left[to_index(i / Packs) * row_step]), row[i % Packs], tile[i]);
            }
            left += depth_step;
            right += right_stride;
        } while (right != end);
        BLANCH_UNROLL
        for (std::size_t i = 0; i < tile.size(); ++i) {
            finish(to_index(i / Packs), to_index(i % Packs) * P::lanes, tile[i]);
        }
    }

    template <class P, std::size_t Packs>
    BLANCH_INLINE void update_strip(Index column) const noexcept {
        constexpr Index width = Packs * P::lanes;
        T* const ratios = scratch;
        T* const totals = scratch + sums * chunk_rows * width;
        const Index totals_size = (atoms + tile_rows) * width;
        for (Index first = 0; first < rows; first += chunk_rows) {
            const Index count = (std::min)(chunk_rows, rows - first);
            const T* const chunk = data + first * stride + column;
            for (Index row = 0; row < count; row += height<P>) {
                multiply_tile<P, Packs>(
                    held + first + row, 1, held_stride, moving + column, stride, atoms,
                    [](Index, Index) BLANCH_KERNEL { return P(NmfRange<T>::least_model); },
                    [&](Index r, Index lane, const P& model) BLANCH_KERNEL {
                        const P value = P::load(chunk + (row + r) * stride + lane);
                        const auto result = nmf_ratios<Kind>(value, model, P(1));
                        T* const target = ratios + (row + r) * width + lane;
                        result[0].store(target);
                        if constexpr (sums == 2) result[1].store(target + chunk_rows * width);
                    });
            }
            if (misfits != nullptr) add_misfits<P>(chunk, count, width, misfits + column);
            for (Index atom = 0; atom < atoms; atom += height<P>) {
                const auto* const flags = frozen + atom;
                if (std::find(flags, flags + height<P>, 0) == flags + height<P>) continue;
                for (Index i = 0; i < Index{sums}; ++i) {
                    T* const total = totals + i * totals_size + atom * width;
                    multiply_tile<P, Packs>(
                        held + atom * held_stride + first, held_stride, 1,
                        ratios + i * chunk_rows * width, width, count,
                        [&](Index r, Index lane) BLANCH_KERNEL {
                            return first == 0 ? P(0) : P::load(total + r * width + lane);
                        },
                        [&](Index r, Index lane, const P& value)
                            BLANCH_KERNEL { value.store(total + r * width + lane); });
                }
            }
        }
        for (Index atom = 0; atom < atoms; ++atom) {
            if (frozen[atom] != 0) continue;
            for (Index lane = 0; lane < width; lane += P::lanes) {
                const Index at = atom * stride + column + lane;
                const T* const total = totals + atom * width + lane;
                const P value = P::load(moving + at);
                const P denominator = sums == 2
                                          ? P::load(total + totals_size) + NmfRange<T>::least_model
                                          : multiply_add(value, slopes[atom], offsets[atom]);
                step(value, P::load(total), denominator, last_steps + at).store(moving + at);
            }
        }
    }

    /// The divergence follows from the cached ratios, without the model.
    template <class P>
    BLANCH_INLINE void add_misfits(const T* chunk, Index count, Index width,
                                   T* column_misfits) const noexcept {
        for (Index lane = 0; lane < width; lane += P::lanes) {
            P total = P::load(column_misfits + lane);
            for (Index row = 0; row < count; ++row) {
                const P value = P::load(chunk + row * stride + lane);
                const T* const ratios = scratch + row * width + lane;
                if constexpr (sums == 2) {
                    const P ratio = value * P::load(ratios + chunk_rows * width);
                    total = total + (ratio - T(1) - log(ratio));
                } else {
                    const P ratio = P::load(ratios);
                    total = multiply_add(value, T(1) / ratio - T(1) + log(ratio), total);
                }
            }
            total.store(column_misfits + lane);
        }
    }
};

}  // namespace blanch::detail
