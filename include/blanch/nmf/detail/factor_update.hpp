#pragma once

// The batch kernel. V ≈ BA is also Vᵀ ≈ AᵀBᵀ, so one routine updates either factor: both are kept
// with a row for each atom, and the one that moves lies along the vector lanes.

#include <algorithm>

#include "blanch/core/types.hpp"
#include "blanch/nmf/detail/nmf_rule.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"
#include "blanch/simd/pack_math.hpp"
#include "blanch/simd/product_tile.hpp"
#include "blanch/simd/transpose.hpp"

namespace blanch::detail {

/// One update of `moving` (atoms x columns) given `held` (atoms x rows), for `data` (rows x
/// columns). All are row-major, with finite padding: rows and atoms to `tile_rows`, columns to
/// packs.
template <Sample T, Divergence Kind>
struct FactorUpdate {
    static constexpr Index tile_rows = 8;
    static constexpr Index tile_packs = 3;
    /// The columns that are updated together, and the rows whose ratios are cached at once.
    static constexpr Index strip = tile_packs * padded<T>(1);
    static constexpr Index chunk = 144 / nmf_sums<Kind>;
    /// The atoms whose share of the model is formed at once, so that both factors stay cached.
    static constexpr Index layer = 96;

    static constexpr Index scratch_size(Index atoms) noexcept {
        return Index{nmf_sums<Kind>} *
               ((chunk + atoms + tile_rows) * strip + tile_rows * padded<T>(atoms));
    }

    /// Whether so few columns would leave half of each register empty.
    static bool is_narrow(Index columns) noexcept {
        return 2 * columns <= vectorised<T>([]<class P>() BLANCH_KERNEL { return P::lanes; });
    }

    Index rows;
    Index columns;
    Index atoms;
    const T* data;
    const T* held;
    Index held_stride;
    T* moving;
    T* pushes;     ///< Shaped like `moving`.
    Index stride;  ///< Of `data`, `moving` and `pushes`.
    /// Kullback-Leibler: an atom's denominator is its offset plus its slope times the moving value.
    const T* offsets;
    const T* slopes;
    const unsigned char* frozen;  ///< Non-zero for each atom that stays as it is.
    T* misfits;                   ///< If not null, each column's divergence is added to it.
    T* scratch;
    NmfStep step;

    /// Each stage is dispatched on its own, which leaves the products every register.
    void run() const noexcept {
        for (Index column = 0; column < columns; column += strip) {
            Block block{.column = column, .width = (std::min)(strip, columns - column)};
            if (step.momentum) apply_pushes(block);
            for (; block.row < rows; block.row += chunk) {
                block.height = (std::min)(chunk, rows - block.row);
                find_ratios(block);
                if (misfits != nullptr) add_misfits(block);
                add_ratios(block);
            }
            take_steps(block);
        }
    }

    /// The same for narrow data, with other axes along the lanes. The ratios and any misfits come
    /// from `opposite`, the update of the held factor. `held_by_row` is that factor's transpose,
    /// with padded atoms.
    void run_narrow(const FactorUpdate& opposite, const T* held_by_row) const noexcept {
        const Block all{.width = columns};
        if (step.momentum) apply_pushes(all);
        for (Index row = 0; row < rows; row += strip) {
            const Block block{
                .column = row, .width = (std::min)(strip, rows - row), .height = columns};
            opposite.find_ratios(block);
            if (opposite.misfits != nullptr) opposite.add_misfits(block);
            add_turned_ratios(block, held_by_row);
        }
        for (Index sum = 0; sum < sums; ++sum) {
            // Stale sums in the unused lanes could drive the padding to infinity.
            vectorised<T>([first = totals(sum, 0), count = atoms]<class P>() BLANCH_KERNEL {
                for (Index atom = 0; atom < count; ++atom) P(T(0)).store(first + atom * strip);
            });
            transpose(turned_totals(sum, 0), padded<T>(atoms), columns, atoms, totals(sum, 0),
                      strip);
        }
        take_steps(all);
    }

private:
    static constexpr Index sums = nmf_sums<Kind>;

    /// A chunk of a strip of the data.
    struct Block {
        Index column = 0;
        Index width = 0;
        Index row = 0;
        Index height = 0;
    };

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

    [[nodiscard]] BLANCH_INLINE T* turned_totals(Index sum, Index column) const noexcept {
        return totals(sums, 0) + (sum * tile_rows + column) * padded<T>(atoms);
    }

    /// Calls `visit<P, Packs>(lane)` for tiles that cover `width` columns.
    template <class Visit>
    static void across_tiles(Index width, const Visit& visit) noexcept {
        vectorised<T>([=]<class P>() BLANCH_KERNEL {
            Index lane = 0;
            for (; lane + (tile_packs - 1) * P::lanes < width; lane += tile_packs * P::lanes) {
                visit.template operator()<P, tile_packs>(lane);
            }
            static_assert(tile_packs == 3, "one or two packs are left");
            if (lane + P::lanes < width) {
                visit.template operator()<P, 2>(lane);
            } else if (lane < width) {
                visit.template operator()<P, 1>(lane);
            }
        });
    }

    void find_ratios(const Block& block) const noexcept {
        across_tiles(block.width, [=, this]<class P, Index Packs>(Index lane) BLANCH_KERNEL {
            const auto rows_from = [&]<Index Rows>(Index row, Index atom) BLANCH_KERNEL {
                const T* const values = data + (block.row + row) * stride + block.column + lane;
                T* const target = ratios(0, row) + lane;
                ProductTile<P, Rows, Packs> model(NmfRange<T>::least_model);
                model.add_product(held + atom * held_stride + block.row + row, 1, held_stride,
                                  moving + atom * stride + block.column + lane, stride,
                                  (std::min)(layer, atoms - atom));
                if (atom > 0) model.add(target, strip);
                if (atom + layer < atoms) return model.store(target, strip);
                model.for_each([&](Index r, Index offset, const P& value) BLANCH_KERNEL {
                    const auto result =
                        nmf_ratios<Kind>(P::load(values + r * stride + offset), value, P(1));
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

    void add_ratios(const Block& block) const noexcept {
        across_tiles(block.width, [=, this]<class P, Index Packs>(Index lane) BLANCH_KERNEL {
            constexpr Index count = rows_in_registers<P, Packs>;
            for (Index sum = 0; sum < sums; ++sum) {
                for (Index atom = 0; atom < atoms; atom += count) {
                    if (std::find(frozen + atom, frozen + atom + count, 0) == frozen + atom + count)
                        continue;
                    T* const total = totals(sum, atom) + lane;
                    ProductTile<P, count, Packs> tile(0);
                    tile.add_product(held + atom * held_stride + block.row, held_stride, 1,
                                     ratios(sum, 0) + lane, strip, block.height);
                    if (block.row > 0) tile.add(total, strip);
                    tile.store(total, strip);
                }
            }
        });
    }

    /// For a block of the opposite update, with the atoms along the lanes.
    void add_turned_ratios(const Block& block, const T* held_by_row) const noexcept {
        across_tiles(atoms, [=, this]<class P, Index Packs>(Index atom) BLANCH_KERNEL {
            constexpr Index count = rows_in_registers<P, Packs>;
            const Index length = padded<T>(atoms);
            for (Index sum = 0; sum < sums; ++sum) {
                for (Index column = 0; column < columns; column += count) {
                    T* const total = turned_totals(sum, column) + atom;
                    ProductTile<P, count, Packs> tile(0);
                    tile.add_product(ratios(sum, column), strip, 1,
                                     held_by_row + block.column * length + atom, length,
                                     block.width);
                    if (block.column > 0) tile.add(total, length);
                    tile.store(total, length);
                }
            }
        });
    }

    /// The divergence follows from the cached ratios, without the model.
    void add_misfits(const Block& block) const noexcept {
        vectorised<T>([=, this]<class P>() BLANCH_KERNEL {
            for (Index lane = 0; lane < block.width; lane += P::lanes) {
                P total = T(0);
                for (Index row = 0; row < block.height; ++row) {
                    const P value =
                        P::load(data + (block.row + row) * stride + block.column + lane);
                    const P last = P::load(ratios(sums - 1, row) + lane);
                    if constexpr (Kind == Divergence::itakura_saito) {
                        total = total + (value * last - T(1) - log(value * last));
                    } else {
                        total = multiply_add(value, T(1) / last - T(1) + log(last), total);
                    }
                }
                T* const target = misfits + block.column + lane;
                (total + P::load(target)).store(target);
            }
        });
    }

    /// Calls `visit<P>(atom, lane, index in moving)` for each pack of the strip that may change.
    template <class Visit>
    void across_free_atoms(const Block& block, const Visit& visit) const noexcept {
        vectorised<T>([=, this]<class P>() BLANCH_KERNEL {
            for (Index atom = 0; atom < atoms; ++atom) {
                if (frozen[atom] != 0) continue;
                for (Index lane = 0; lane < block.width; lane += P::lanes) {
                    visit.template operator()<P>(atom, lane, atom * stride + block.column + lane);
                }
            }
        });
    }

    void apply_pushes(const Block& block) const noexcept {
        across_free_atoms(block, [this]<class P>(Index, Index, Index at) BLANCH_KERNEL {
            (P::load(moving + at) * P::load(pushes + at)).store(moving + at);
        });
    }

    void take_steps(const Block& block) const noexcept {
        across_free_atoms(block, [this]<class P>(Index atom, Index lane, Index at) BLANCH_KERNEL {
            const P value = P::load(moving + at);
            const P denominator = Kind == Divergence::itakura_saito
                                      ? P::load(totals(1, atom) + lane) + NmfRange<T>::least_model
                                      : multiply_add(value, slopes[atom], offsets[atom]);
            step(value, P::load(totals(0, atom) + lane), denominator, pushes + at)
                .store(moving + at);
        });
    }
};

}  // namespace blanch::detail
