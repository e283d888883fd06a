#pragma once

// A matrix D stored once so that both Dh and Dᵀr run at the speed of the multiply-add units.
//
// With bins along a register, Dᵀr ends in a sum across all its lanes for every atom; with atoms
// along it, Dh does so for every bin. Here each 16 bytes of a register hold a *group* of adjacent
// bins (four floats or two doubles) of one atom, and the next 16 bytes the same bins of another.
// Both products then accumulate in place, and end in just two rounds of adding neighbours.
//
// A few atoms beyond the last whole tile are *loose*: plain vectors, with the bins along a
// register.

#include <algorithm>
#include <array>
#include <cstddef>

#include "blanch/core/types.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// Picks lane `Member` of each group, for the whole group.
template <int Group, int Member>
constexpr int group_member(int lane) noexcept {
    return lane / Group * Group + Member;
}

template <Sample T>
class TiledDictionary {
public:
    static constexpr Index group = BaselinePack<T>::lanes;
    /// The values in a cache line. A tile is this many bins by this many atoms, padded with zeros.
    static constexpr Index line = vector_alignment / sizeof(T);

    TiledDictionary(Index bins, Index atoms)
        : bins_(bins),
          tiled_(atoms % line > line / 2 ? padded<T>(atoms) : atoms - atoms % line),
          stride_((std::max)(tiled_, round_up(atoms, group))),
          values_(to_size(padded<T>(bins) * stride_)) {}

    /// Stores `scale * values` as an atom.
    void set_atom(Index atom, const T* values, T scale) noexcept {
        using P = BaselinePack<T>;
        const bool is_loose = atom >= tiled_;
        T* const column =
            values_.data() +
            (is_loose ? atom * line : offset_of(atom - atom % group) + atom % group * line);
        const Index bin_step = is_loose ? 1 : line;
        const Index bins = bins_;
        const Index stride = stride_;
        for (Index bin = 0; bin < bins; bin += group) {
            const Index in_tile = bin & (line - 1);
            (P::load_up_to(values + bin, bins - bin) * scale)
                .store(column + (bin - in_tile) * stride + in_tile * bin_step);
        }
    }

    /// The products, on plain values that a kernel can keep in registers. A range of bins starts on
    /// a whole line, and a range of atoms on a whole pack.
    struct View {
        const T* values;
        Index tiled;  ///< Atoms
        Index stride;

        /// Calls `emit(bin, pack)` with Dh, for a range of bins and the tiled atoms of a range.
        template <class P, class Emit>
        BLANCH_INLINE void multiply(Index first_bin, Index end_bin, Index first_atom,
                                    Index end_atom, const T* h, const Emit& emit) const noexcept {
            const Index end_tiled = (std::min)(end_atom, tiled);
            for_each_line(first_bin, end_bin, [&]<std::size_t Groups>(Index bin) BLANCH_KERNEL {
                constexpr std::size_t groups_in_pack = P::lanes / group;
                std::array<P, (std::max)(Groups, groups_in_pack)> even{};
                std::array<P, Groups> odd{};
                for (Index atom = first_atom; atom < end_tiled; atom += P::lanes) {
                    const T* const tile = values + bin * stride + offset_of<P>(atom);
                    const P activations = P::load(h + atom);
                    unrolled<group>([&]<int Member>() BLANCH_KERNEL {
                        const P spread = shuffle<group_member<group, Member>, P::lanes>(
                            activations, activations);
                        BLANCH_UNROLL
                        for (std::size_t g = 0; g < Groups; ++g) {
                            P& sum = Member % 2 == 0 ? even[g] : odd[g];
                            sum = multiply_add(P::load(tile + (g * group + Member) * line), spread,
                                               sum);
                        }
                    });
                }
                BLANCH_UNROLL
                for (std::size_t g = 0; g < Groups; ++g) even[g] = even[g] + odd[g];
                BLANCH_UNROLL
                for (std::size_t g = 0; g < Groups; g += groups_in_pack) {
                    emit(bin + to_index(g) * group, add_runs<P::lanes, group>(&even[g]));
                }
            });
        }

        /// The same for the loose atoms of the range, if it has any.
        template <class P, class Emit>
        BLANCH_INLINE void multiply_loose(Index first_bin, Index end_bin, Index first_atom,
                                          Index end_atom, const T* h,
                                          const Emit& emit) const noexcept {
            if (end_atom <= tiled) [[likely]]
                return;
            for (Index bin = first_bin; bin < end_bin; bin += P::lanes) {
                P model = T(0);
                for (Index atom = (std::max)(first_atom, tiled); atom < end_atom; ++atom) {
                    model = multiply_add(P::load(loose(bin, atom)), h[atom], model);
                }
                emit(bin, model);
            }
        }

        /// Calls `emit(atom, packs)` with Dᵀr over a range of bins, for every atom and `Count`
        /// vectors r, which are stored a line of each in turn.
        template <class P, std::size_t Count, class Emit>
        BLANCH_INLINE void multiply_transposed(Index first_bin, Index end_bin, const T* r,
                                               const Emit& emit) const noexcept {
            // Half the registers hold independent sums, to hide the latency of a multiply-add:
            // those of several packs of atoms, then several chains of each.
            constexpr std::size_t budget = register_count<P> / 2 / (Count * group);
            constexpr auto packs = std::clamp<std::size_t>(budget, 1, line / P::lanes);
            constexpr auto chains = std::clamp<std::size_t>(budget / packs, 1, 2);
            constexpr std::size_t width = packs * Count * group;
            for (Index atom = 0; atom < tiled; atom += Index{packs} * P::lanes) {
                std::array<P, chains * width> sums{};
                for_each_line(first_bin, end_bin, [&]<std::size_t Groups>(Index bin) BLANCH_KERNEL {
                    const T* const tile = values + bin * stride + offset_of<P>(atom);
                    const T* const ratios = r + bin * Index{Count};
                    BLANCH_UNROLL
                    for (std::size_t k = 0; k < Groups * group * packs; ++k) {
                        const std::size_t row = k / packs;
                        const std::size_t g = row / group;
                        P entries = P::load(tile + row * line + k % packs * P::lanes);
                        if constexpr (Count > 1) keep_in_register(entries);
                        BLANCH_UNROLL
                        for (std::size_t i = 0; i < Count; ++i) {
                            P& sum = sums[g % chains * width + (k % packs * Count + i) * group +
                                          row % group];
                            sum = multiply_add(
                                entries, P::load_repeated(ratios + i * line + g * group), sum);
                        }
                    }
                });
                BLANCH_UNROLL
                for (std::size_t k = width; k < sums.size(); ++k)
                    sums[k % width] = sums[k % width] + sums[k];
                BLANCH_UNROLL
                for (std::size_t k = 0; k < packs; ++k) {
                    std::array<P, Count> result;
                    BLANCH_UNROLL
                    for (std::size_t i = 0; i < Count; ++i)
                        result[i] = add_runs<group, 1>(&sums[(k * Count + i) * group]);
                    emit(atom + to_index(k) * P::lanes, result);
                }
            }
            if (tiled == stride) [[likely]]
                return;
            for (Index atom = tiled; atom < stride; atom += P::lanes) {
                auto result = loose_sums<P, Count>(first_bin, end_bin, atom, r);
                emit(atom, result);
            }
        }

        [[nodiscard]] BLANCH_INLINE const T* loose(Index bin, Index atom) const noexcept {
            return values + (bin & -line) * stride + atom * line + (bin & (line - 1));
        }

        /// Dᵀr for a pack of loose atoms, a group of them at a time.
        template <class P, std::size_t Count>
        BLANCH_INLINE std::array<P, Count> loose_sums(Index first_bin, Index end_bin, Index first,
                                                      const T* r) const noexcept {
            std::array<P, Count> result{};
            for (Index atom = first; atom < (std::min)(first + P::lanes, stride); atom += group) {
                std::array<P, Count * group> sums{};
                for (Index bin = first_bin; bin < end_bin; bin += P::lanes) {
                    const Index lane = bin & (line - 1);
                    const T* const ratios = r + (bin - lane) * Index{Count} + lane;
                    BLANCH_UNROLL
                    for (std::size_t k = 0; k < sums.size(); ++k) {
                        sums[k] = multiply_add(P::load(loose(bin, atom) + k % group * line),
                                               P::load(ratios + k / group * line), sums[k]);
                    }
                }
                BLANCH_UNROLL
                for (std::size_t i = 0; i < Count; ++i) {
                    // Each group of lanes holds a share of each atom's sum.
                    const P shares = add_runs<group, 1>(&sums[i * group]);
                    result[i] = select_less(lane_numbers<P>(), static_cast<T>(atom - first),
                                            result[i], add_groups(shares));
                }
            }
            // Sums in the lanes past the last atom would drive those to infinity.
            for (P& sums : result) {
                sums =
                    select_less(lane_numbers<P>(), static_cast<T>(stride - first), sums, P(T(0)));
            }
            return result;
        }

        /// Starts to fetch one pack of atoms' share of a line of bins.
        template <class P>
        BLANCH_INLINE void prefetch(Index bin, Index atom) const noexcept {
            BLANCH_UNROLL
            for (Index i = 0; i < P::lanes; ++i)
                native::prefetch(values + bin * stride + (atom + i) * line);
        }
    };

    [[nodiscard]] View view() const noexcept { return {values_.data(), tiled_, stride_}; }

private:
    /// The sum of a pack's groups, in each of them.
    template <class P, int Distance = group>
    BLANCH_INLINE static P add_groups(const P& pack) noexcept {
        if constexpr (Distance >= P::lanes) {
            return pack;
        } else {
            return add_groups<P, 2 * Distance>(pack +
                                               shuffle<partner<Distance>, P::lanes>(pack, pack));
        }
    }

    /// Calls `visit<Groups>(bin)` for each line of bins, with the number of groups to take from it.
    template <class Visit>
    BLANCH_INLINE static void for_each_line(Index bin, Index end, const Visit& visit) noexcept {
        for (; bin + group < end; bin += line) visit.template operator()<line / group>(bin);
        // The Nyquist bin of a power-of-two transform is alone in its line.
        if (bin < end) visit.template operator()<1>(bin);
    }

    /// Where the first group of a line of bins has its entries for `atom`, itself the first of a
    /// pack. The next atoms follow a line apart, so that `add_runs` returns atoms in order.
    template <class P = BaselinePack<T>>
    static constexpr Index offset_of(Index atom) noexcept {
        return P::lanes == line ? atom * line : atom + (atom & -line) * (line - 1);
    }

    Index bins_;
    Index tiled_;
    Index stride_;
    AlignedVector<T> values_;
};

}  // namespace blanch::detail
