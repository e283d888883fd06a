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
    /// rows `right_stride`.
    BLANCH_INLINE void add_product(const T* left, Index row_step, Index depth_step, const T* right,
                                   Index right_stride, Index depth) noexcept {
        const T* const end = right + depth * right_stride;
        do {
            std::array<P, to_size(Packs)> row;
            BLANCH_UNROLL
            for (std::size_t i = 0; i < row.size(); ++i) row[i] = P::load(right + i * P::lanes);
            for_each([&](Index r, Index offset, P& value) BLANCH_KERNEL {
                value = multiply_add(P(left[r * row_step]), row[to_size(offset / P::lanes)], value);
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

}  // namespace blanch::detail
