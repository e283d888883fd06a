#pragma once

// The batch kernel. V ≈ BA is also Vᵀ ≈ AᵀBᵀ, so one routine updates either factor: both are kept
// with a row for each atom, and the one that moves lies along the vector lanes.
//
// A few columns beyond the last whole pack, such as a Nyquist bin, are *folded* into one pack: each
// takes a group of lanes, one for each of as many adjacent rows. The products stay the same, with a
// group of the held factor in place of a value, and end in a sum within each group.

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>

#include "blanch/core/types.hpp"
#include "blanch/nmf/detail/nmf_rule.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"
#include "blanch/simd/product_tile.hpp"

namespace blanch::detail {

/// Picks each of the first lanes for a whole group.
template <int Group>
constexpr int widened(int lane) noexcept {
    return lane / Group;
}

/// One update of `moving` (atoms x columns) given `held` (atoms x rows), for `data` (rows x
/// columns). All are row-major, with finite padding: rows and atoms to `tile_rows`, columns to
/// packs. `held` is zero for the rest of its last group of rows.
template <Sample T, Divergence Kind>
struct FactorUpdate {
    static constexpr Index tile_rows = 8;
    static constexpr Index group = BaselinePack<T>::lanes;
    static constexpr Index line = padded<T>(1);
    /// The columns that are updated together, and the rows whose ratios are cached at once.
    static constexpr Index strip = tile_packs * line;
    static constexpr Index chunk = 144 / nmf_sums<Kind>;
    /// The atoms whose share of the model is formed at once, so that both factors stay cached.
    static constexpr Index layer = 128;

    static constexpr Index scratch_size(Index atoms) noexcept {
        return (Index{nmf_sums<Kind>} * (chunk + atoms + tile_rows) + 1) * strip + atoms * line;
    }

    static constexpr Index folded_size(Index rows) noexcept {
        return (rows / group + tile_rows + 1) * line;
    }

    /// How many of the columns are not folded.
    static Index plain_columns(Index columns) noexcept {
        const Index lanes = active_lanes<T>();
        const Index left_over = columns % lanes;
        return left_over <= lanes / group ? columns - left_over : columns;
    }

    /// Lays out the data of the folded columns. Its padding equals the model's, and so has no
    /// misfit.
    static void fold(const T* in, Index rows, Index row_step, Index columns, Index column_step,
                     T* out) noexcept {
        if (columns == 0) return;
        for (Index first = 0; first < rows; first += group, out += line) {
            std::fill_n(out, line, NmfRange<T>::least_model);
            for (Index row = first; row < (std::min)(first + group, rows); ++row) {
                for (Index column = 0; column < columns; ++column) {
                    out[column * group + row - first] = in[row * row_step + column * column_step];
                }
            }
        }
    }

    Index rows;
    Index columns;
    Index first_folded;  ///< Column
    Index atoms;
    const T* data;
    const T* folded_data;
    const T* held;
    Index held_stride;
    T* moving;
    T* pushes;     ///< Shaped like `moving`.
    Index stride;  ///< Of `data`, `moving` and `pushes`.
    /// Kullback-Leibler: an atom's denominator is its offset plus its slope times the moving value.
    const T* offsets;
    const T* slopes;
    const unsigned char* frozen;  ///< Non-zero for each atom that stays as it is.
    bool measure;
    T* scratch;
    NmfStep step;

    /// If asked to `measure`, returns the divergence before the update.
    [[nodiscard]] double run() const noexcept {
        double misfit = 0;
        for (Index column = 0; column < first_folded; column += strip) {
            misfit += update_strip<1>(column, (std::min)(strip, first_folded - column));
        }
        if (first_folded == columns) return misfit;
        return misfit + update_strip<group>(first_folded, columns - first_folded);
    }

private:
    static constexpr Index sums = nmf_sums<Kind>;

    /// A chunk of a strip, with its columns counted in lanes and its rows in groups.
    struct Block {
        const T* data;
        const T* held;
        const T* moving;
        Index stride;  ///< Of `data` and `moving`
        Index width;
        Index height;
    };

    /// Each stage is dispatched on its own, which leaves the products every register.
    template <Index Group>
    [[nodiscard]] double update_strip(Index column, Index count) const noexcept {
        constexpr bool is_folded = Group > 1;
        if (step.momentum) apply_pushes(column, count);
        if constexpr (is_folded) fold_moving(column);
        if (measure) std::fill_n(misfits(), strip, T(0));
        const Index height = (rows + Group - 1) / Group;
        for (Index row = 0; row < height; row += chunk) {
            const Block block{
                .data = is_folded ? folded_data + row * line : data + row * stride + column,
                .held = held + row * Group,
                .moving = is_folded ? folded_moving(0) : moving + column,
                .stride = is_folded ? line : stride,
                .width = count * Group,
                .height = (std::min)(chunk, height - row)};
            find_ratios<Group>(block);
            if (measure) add_misfits(block);
            add_ratios<Group>(block, row > 0);
        }
        take_steps<Group>(column, count);
        return measure ? std::accumulate(misfits(), misfits() + count * Group, 0.0) : 0;
    }

    /// As many rows of a product as the registers hold.
    template <class P, Index Packs>
    static constexpr Index rows_in_registers = tile_rows*(Packs + 1) <= register_count<P>
                                                   ? tile_rows
                                                   : tile_rows / 2;

    [[nodiscard]] BLANCH_INLINE T* ratios(Index sum, Index row) const noexcept {
        return scratch + (sum * chunk + row) * strip;
    }

    [[nodiscard]] BLANCH_INLINE T* totals(Index sum, Index atom) const noexcept {
        return ratios(sums, sum * (atoms + tile_rows) + atom);
    }

    [[nodiscard]] BLANCH_INLINE T* folded_moving(Index atom) const noexcept {
        return totals(sums, 0) + atom * line;
    }

    [[nodiscard]] BLANCH_INLINE T* misfits() const noexcept { return folded_moving(atoms); }

    /// Calls `visit<P, Packs>(lane)` for tiles that cover `width` columns.
    template <Index Group, class Visit>
    static void across_strip(Index width, const Visit& visit) noexcept {
        vectorised<T>([=]<class P>() BLANCH_KERNEL {
            if constexpr (Group > 1) {
                visit.template operator()<P, 1>(0);
            } else {
                across_tiles<P>(width, [&]<Index Packs>(Index lane) BLANCH_KERNEL {
                    visit.template operator()<P, Packs>(lane);
                });
            }
        });
    }

    template <Index Group>
    void find_ratios(const Block& block) const noexcept {
        across_strip<Group>(block.width, [=, this]<class P, Index Packs>(Index lane) BLANCH_KERNEL {
            const auto rows_from = [&]<Index Rows>(Index row, Index atom) BLANCH_KERNEL {
                const T* const values = block.data + row * block.stride + lane;
                T* const target = ratios(0, row) + lane;
                ProductTile<P, Rows, Packs> model(0);
                model.template add_product<(Group > 1)>(
                    block.held + atom * held_stride + row * Group, Group, held_stride,
                    block.moving + atom * block.stride + lane, block.stride,
                    (std::min)(layer, atoms - atom));
                if (atom > 0) model.add(target, strip);
                if (atom + layer < atoms) return model.store(target, strip);
                model.for_each([&](Index r, Index offset, const P& value) BLANCH_KERNEL {
                    const auto result =
                        nmf_ratios<Kind>(P::load(values + r * block.stride + offset),
                                         value + NmfRange<T>::least_model, P(1));
                    result[0].store(target + r * strip + offset);
                    if constexpr (sums == 2) result[1].store(target + (chunk + r) * strip + offset);
                });
            };
            for (Index atom = 0; atom < atoms; atom += layer) {
                Index row = 0;
                for (; row + 1 < block.height; row += rows_in_registers<P, Packs>) {
                    rows_from.template operator()<rows_in_registers<P, Packs>>(row, atom);
                }
                // The Nyquist bin of a power-of-two transform is alone in its tile.
                if (row < block.height) rows_from.template operator()<1>(row, atom);
            }
        });
    }

    template <Index Group>
    void add_ratios(const Block& block, bool has_totals) const noexcept {
        across_strip<Group>(block.width, [=, this]<class P, Index Packs>(Index lane) BLANCH_KERNEL {
            constexpr Index count = rows_in_registers<P, Packs>;
            for (Index sum = 0; sum < sums; ++sum) {
                for (Index atom = 0; atom < atoms; atom += count) {
                    if (std::find(frozen + atom, frozen + atom + count, 0) == frozen + atom + count)
                        continue;
                    T* const total = totals(sum, atom) + lane;
                    ProductTile<P, count, Packs> tile(0);
                    tile.template add_product<(Group > 1)>(
                        block.held + atom * held_stride, held_stride, Group, ratios(sum, 0) + lane,
                        strip, block.height);
                    if (has_totals) tile.add(total, strip);
                    tile.store(total, strip);
                }
            }
        });
    }

    void add_misfits(const Block& block) const noexcept {
        vectorised<T>([=, this]<class P>() BLANCH_KERNEL {
            for (Index lane = 0; lane < block.width; lane += P::lanes) {
                P total = T(0);
                for (Index row = 0; row < block.height; ++row) {
                    const P value = P::load(block.data + row * block.stride + lane);
                    total = total + nmf_misfit<Kind>(value, P::load(ratios(sums - 1, row) + lane));
                }
                T* const target = misfits() + lane;
                (total + P::load(target)).store(target);
            }
        });
    }

    /// Calls `visit<P>(atom, lane, index in moving)` for each pack of a strip that may change.
    template <class Visit>
    void across_free_atoms(Index column, Index count, const Visit& visit) const noexcept {
        vectorised<T>([=, this]<class P>() BLANCH_KERNEL {
            for (Index atom = 0; atom < atoms; ++atom) {
                if (frozen[atom] != 0) continue;
                for (Index lane = 0; lane < count; lane += P::lanes) {
                    visit.template operator()<P>(atom, lane, atom * stride + column + lane);
                }
            }
        });
    }

    void apply_pushes(Index column, Index count) const noexcept {
        across_free_atoms(column, count, [this]<class P>(Index, Index, Index at) BLANCH_KERNEL {
            (P::load(moving + at) * P::load(pushes + at)).store(moving + at);
        });
    }

    void fold_moving(Index column) const noexcept {
        vectorised<T>([=, this]<class P>() BLANCH_KERNEL {
            for (Index atom = 0; atom < atoms; ++atom) {
                const P values = P::load(moving + atom * stride + column);
                shuffle<widened<group>, P::lanes>(values, values).store(folded_moving(atom));
            }
        });
    }

    template <Index Group>
    void take_steps(Index column, Index count) const noexcept {
        across_free_atoms(
            column, count, [this]<class P>(Index atom, Index lane, Index at) BLANCH_KERNEL {
                const auto total = [&](Index sum) BLANCH_KERNEL {
                    std::array<P, to_size(Group)> folds{P::load(totals(sum, atom) + lane)};
                    return add_runs<P::lanes, 1, Group>(folds.data());
                };
                const P value = P::load(moving + at);
                const P denominator = Kind == Divergence::itakura_saito
                                          ? total(1) + NmfRange<T>::least_model
                                          : multiply_add(value, slopes[atom], offsets[atom]);
                step(value, total(0), denominator, pushes + at).store(moving + at);
            });
    }
};

}  // namespace blanch::detail
