#pragma once

// A matrix D stored once so that both Dh and Dᵀr run at the speed of the multiply-add units.
//
// With bins along a register, Dᵀr ends in a sum across all its lanes for every atom; with atoms
// along it, Dh does so for every bin. Here each 16 bytes of a register hold a *group* of adjacent
// bins (four floats or two doubles) of one atom, and the next 16 bytes the same bins of another.
// Both products then accumulate in place, and end in just two rounds of adding neighbours.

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
        : bins_(bins), stride_(padded<T>(atoms)), values_(to_size(padded<T>(bins) * stride_)) {}

    /// Stores `scale * values` as an atom.
    void set_atom(Index atom, const T* values, T scale) noexcept {
        using P = BaselinePack<T>;
        T* const column = values_.data() + offset_of(atom - atom % group) + atom % group * line;
        const Index bins = bins_;
        const Index stride = stride_;
        for (Index bin = 0; bin < bins; bin += group) {
            const Index in_tile = bin & (line - 1);
            (P::load_up_to(values + bin, bins - bin) * scale)
                .store(column + (bin - in_tile) * stride + in_tile * line);
        }
    }

    /// The products, on plain values that a kernel can keep in registers. A range of bins starts on
    /// a whole line, and a range of atoms on a whole pack.
    struct View {
        const T* values;
        Index stride;

        /// Calls `emit(bin, pack)` with Dh, for a range of bins and a range of atoms.
        template <class P, class Emit>
        BLANCH_INLINE void multiply(Index first_bin, Index end_bin, Index first_atom,
                                    Index end_atom, const T* h, const Emit& emit) const noexcept {
            for_each_line(first_bin, end_bin, [&]<std::size_t Groups>(Index bin) BLANCH_KERNEL {
                constexpr std::size_t groups_in_pack = P::lanes / group;
                std::array<P, (std::max)(Groups, groups_in_pack)> even{};
                std::array<P, Groups> odd{};
                for (Index atom = first_atom; atom < end_atom; atom += P::lanes) {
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

        /// Calls `emit(atom, packs)` with Dᵀr over a range of bins, for every atom and `Count`
        /// vectors r, which are stored a line of each in turn.
        template <class P, std::size_t Count, class Emit>
        BLANCH_INLINE void multiply_transposed(Index first_bin, Index end_bin, Index atoms,
                                               const T* r, const Emit& emit) const noexcept {
            // Half the registers hold independent sums, to hide the latency of a multiply-add:
            // those of several packs of atoms, then several chains of each.
            constexpr std::size_t budget = register_count<P> / 2 / (Count * group);
            constexpr auto packs = std::clamp<std::size_t>(budget, 1, line / P::lanes);
            constexpr auto chains = std::clamp<std::size_t>(budget / packs, 1, 2);
            constexpr std::size_t width = packs * Count * group;
            for (Index atom = 0; atom < atoms; atom += Index{packs} * P::lanes) {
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
        }

        /// Starts to fetch one pack of atoms' share of a line of bins.
        template <class P>
        BLANCH_INLINE void prefetch(Index bin, Index atom) const noexcept {
            BLANCH_UNROLL
            for (Index i = 0; i < P::lanes; ++i)
                native::prefetch(values + bin * stride + (atom + i) * line);
        }
    };

    [[nodiscard]] View view() const noexcept { return {values_.data(), stride_}; }

private:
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
    Index stride_;
    AlignedVector<T> values_;
};

}  // namespace blanch::detail
