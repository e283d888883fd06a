#pragma once

#include <array>
#include <cstddef>

#include "blanch/core/types.hpp"
#include "blanch/simd/pack.hpp"

namespace blanch::detail {

/// A block of a matrix product that stays in registers: `Rows` rows of `Packs` packs.
template <class P, Index Rows, Index Packs>
class ProductTile {
public:
    using T = typename P::Scalar;

    BLANCH_INLINE explicit ProductTile(T start) noexcept {
        for_each([&](Index, Index, P& value) BLANCH_KERNEL { value = start; });
    }

    /// Adds LR, for a positive `depth`. L's elements are `row_step` and `depth_step` apart, and R's
    /// rows `right_stride`. If `Grouped`, an element is 16 bytes, repeated along the lanes.
    template <bool Grouped = false>
    BLANCH_INLINE void add_product(const T* left, Index row_step, Index depth_step, const T* right,
                                   Index right_stride, Index depth) noexcept {
        const T* const end = right + depth * right_stride;
        do {
            std::array<P, to_size(Packs)> row;
            BLANCH_UNROLL
            for (std::size_t i = 0; i < row.size(); ++i) row[i] = P::load(right + i * P::lanes);
            for_each([&](Index r, Index offset, P& value) BLANCH_KERNEL {
                const T* const element = left + r * row_step;
                value = multiply_add(Grouped ? P::load_repeated(element) : P(*element),
                                     row[to_size(offset / P::lanes)], value);
            });
            left += depth_step;
            right += right_stride;
        } while (right != end);
    }

    BLANCH_INLINE void add(const T* rows, Index stride) noexcept {
        for_each([&](Index r, Index offset, P& value)
                     BLANCH_KERNEL { value = value + P::load(rows + r * stride + offset); });
    }

    BLANCH_INLINE void store(T* rows, Index stride) noexcept {
        for_each([&](Index r, Index offset, const P& value)
                     BLANCH_KERNEL { value.store(rows + r * stride + offset); });
    }

    /// Calls `visit(row, first column, pack)`.
    template <class Visit>
    BLANCH_INLINE void for_each(const Visit& visit) noexcept {
        BLANCH_UNROLL
        for (Index i = 0; i < Rows * Packs; ++i)
            visit(i / Packs, i % Packs * P::lanes, values_[to_size(i)]);
    }

private:
    std::array<P, to_size(Rows* Packs)> values_;
};

/// The widest tile: with eight rows, it and a row of R fill the registers of AVX-512.
inline constexpr Index tile_packs = 3;

/// Calls `[&]<Index Packs>(Index lane) BLANCH_KERNEL {...}` for tiles that cover `width` columns.
template <class P, class Visit>
BLANCH_INLINE void across_tiles(Index width, const Visit& visit) noexcept {
    Index lane = 0;
    for (; lane + (tile_packs - 1) * P::lanes < width; lane += tile_packs * P::lanes) {
        visit.template operator()<tile_packs>(lane);
    }
    static_assert(tile_packs == 3, "one or two packs are left");
    if (lane + P::lanes < width) {
        visit.template operator()<2>(lane);
    } else if (lane < width) {
        visit.template operator()<1>(lane);
    }
}

/// The sum of the products of two arrays that hold whole packs.
template <class P, class T>
BLANCH_INLINE T dot(const T* a, const T* b, Index count) noexcept {
    P total = T(0);
    for (Index i = 0; i < count; i += P::lanes) {
        total = multiply_add(P::load(a + i), P::load(b + i), total);
    }
    return sum(total);
}

}  // namespace blanch::detail
