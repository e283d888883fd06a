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
#include "blanch/detail/aligned.hpp"
#include "blanch/detail/dispatch.hpp"

namespace blanch::detail {

/// Picks every second run of `Run` lanes, within each `Span` lanes of two packs.
template <int Lanes, int Span, int Run, int Odd>
constexpr int alternate_runs(int lane) noexcept {
    const int within = lane % Span;
    const int source = (within / Run * 2 + Odd) * Run + within % Run;
    return source / Span * Lanes + lane / Span * Span + source % Span;
}

/// Adds up the runs in each span of `Span / Run` packs; run i of the result comes from pack i.
template <int Span, int Run, int Count = Span / Run, class P>
BLANCH_INLINE P add_runs(const P* packs) noexcept {
    if constexpr (Count == 1) {
        return packs[0];
    } else {
        const P a = add_runs<Span, Run, Count / 2>(packs);
        const P b = add_runs<Span, Run, Count / 2>(packs + Count / 2);
        return shuffle<alternate_runs<P::lanes, Span, Run, 0>, P::lanes>(a, b) +
               shuffle<alternate_runs<P::lanes, Span, Run, 1>, P::lanes>(a, b);
    }
}

/// Picks lane `Member` of each group, for the whole group.
template <int Group, int Member>
constexpr int group_member(int lane) noexcept {
    return lane / Group * Group + Member;
}

template <Sample T>
class TiledDictionary {
public:
    static constexpr int group = BaselinePack<T>::lanes;
    /// The values in a cache line. Bins and atoms are padded with zeros to a multiple of it.
    static constexpr int line = vector_alignment / sizeof(T);

    TiledDictionary(Index bins, Index atoms)
        : bins_(bins), stride_(padded<T>(atoms)), values_(to_size(padded<T>(bins) * stride_)) {}

    /// Stores `scale * values` as an atom.
    void set_atom(Index atom, const T* values, T scale) noexcept {
        using P = BaselinePack<T>;
        T* target = values_.data() + offset_of(atom - atom % group) + atom % group * line;
        const Index bins = bins_;
        const Index stride = stride_;
        for (Index bin = 0; bin < bins; bin += group) {
            (P::load_up_to(values + bin, bins - bin) * scale).store(target + bin * stride);
        }
    }

    /// The products, on plain values that a kernel can keep in registers.
    struct View {
        const T* values;
        Index stride;

        /// Calls `emit(bin, pack)` with `start` + Dh for the bins and atoms in the two ranges,
        /// which begin on whole lines.
        template <class P, class Emit>
        BLANCH_INLINE void multiply(Index first_bin, Index end_bin, Index first_atom,
                                    Index end_atom, const T* h, const Emit& emit) const noexcept {
            Index bin = first_bin;
            for (; bin + group < end_bin; bin += line) {
                multiply_line<P, line / group>(bin, first_atom, end_atom, h, emit);
            }
            // The Nyquist bin of a power-of-two transform is alone in its line.
            if (bin < end_bin) multiply_line<P, 1>(bin, first_atom, end_atom, h, emit);
        }

        /// Dᵀr for one pack of atoms over a range of bins, for `Count` vectors r that lie
        /// `r_stride` apart.
        template <class P, std::size_t Count>
        BLANCH_INLINE std::array<P, Count> multiply_transposed(Index first_bin, Index end_bin,
                                                               Index atom, const T* r,
                                                               Index r_stride) const noexcept {
            using Sums = std::array<std::array<P, std::size_t{group}>, Count>;
            const T* column = values + offset_of(atom);
            const auto add_group = [&](Sums& sums, Index bin) BLANCH_KERNEL {
                BLANCH_UNROLL
                for (std::size_t member = 0; member < group; ++member) {
                    P entries = P::load(column + bin * stride + member * line);
                    if constexpr (Count > 1) keep_in_register(entries);
                    BLANCH_UNROLL
                    for (std::size_t i = 0; i < Count; ++i) {
                        const P ratios = P::load_repeated(r + to_index(i) * r_stride + bin);
                        sums[i][member] = multiply_add(entries, ratios, sums[i][member]);
                    }
                }
            };
            // Enough independent sums to hide the latency of a multiply-add.
            constexpr std::size_t chains = 8 / (Count * (group == 4 ? 4U : 2U));
            std::array<Sums, chains> sums;
            BLANCH_UNROLL
            for (std::size_t i = 0; i < chains * Count * group; ++i) {
                sums[i / group / Count][i / group % Count][i % group] = T(0);
            }
            Index bin = first_bin;
            for (; bin + Index{chains - 1} * group < end_bin; bin += Index{chains} * group) {
                BLANCH_UNROLL
                for (std::size_t c = 0; c < chains; ++c)
                    add_group(sums[c], bin + to_index(c) * group);
            }
            if constexpr (chains > 1) {
                for (; bin < end_bin; bin += group) add_group(sums[0], bin);
            }
            std::array<P, Count> result;
            BLANCH_UNROLL
            for (std::size_t i = 0; i < Count; ++i) {
                BLANCH_UNROLL
                for (std::size_t k = group; k < chains * group; ++k) {
                    sums[0][i][k % group] = sums[0][i][k % group] + sums[k / group][i][k % group];
                }
                result[i] = add_runs<group, 1>(sums[0][i].data());
            }
            return result;
        }

    private:
        template <class P, std::size_t Groups, class Emit>
        BLANCH_INLINE void multiply_line(Index bin, Index first_atom, Index end_atom, const T* h,
                                         const Emit& emit) const noexcept {
            constexpr std::size_t per_pack = P::lanes / group;
            constexpr std::size_t count = (std::max)(Groups, per_pack);
            std::array<std::array<P, count>, 2> sums;
            BLANCH_UNROLL
            for (std::size_t g = 0; g < count; ++g) sums[0][g] = sums[1][g] = T(0);
            for (Index atom = first_atom; atom < end_atom; atom += P::lanes) {
                const T* tile = values + bin * stride + offset_of(atom);
                const P activations = P::load(h + atom);
                unrolled<group>([&]<int Member>() BLANCH_KERNEL {
                    const P spread =
                        shuffle<group_member<group, Member>, P::lanes>(activations, activations);
                    BLANCH_UNROLL
                    for (std::size_t g = 0; g < Groups; ++g) {
                        const P entries =
                            P::load(tile + to_index(g) * group * stride + Member * line);
                        sums[Member % 2][g] = multiply_add(entries, spread, sums[Member % 2][g]);
                    }
                });
            }
            BLANCH_UNROLL
            for (std::size_t g = 0; g < Groups; ++g) sums[0][g] = sums[0][g] + sums[1][g];
            BLANCH_UNROLL
            for (std::size_t g = 0; g < Groups; g += per_pack) {
                emit(bin + to_index(g) * group, add_runs<P::lanes, group>(&sums[0][g]));
            }
        }
    };

    [[nodiscard]] View view() const noexcept { return {values_.data(), stride_}; }

private:
    /// Where a group of bins has its entries for `atom`, the first of a group. Those for the
    /// group's other atoms follow a line apart, so that `add_runs` returns atoms in order.
    static constexpr Index offset_of(Index atom) noexcept {
        return atom + (atom & -Index{line}) * (group - 1);
    }

    Index bins_;
    Index stride_;
    AlignedVector<T> values_;
};

}  // namespace blanch::detail
