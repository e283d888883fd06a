#pragma once

#include <array>
#include <cstddef>

#include "blanch/core/types.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// Copies a row-major matrix to its transpose, a square of baseline packs at a time.
template <Sample T>
BLANCH_FLATTEN void transpose(const T* in, Index in_stride, Index rows, Index columns, T* out,
                              Index out_stride) noexcept {
    using P = BaselinePack<T>;
    constexpr std::size_t side = P::lanes;
    const Index whole_rows = rows - rows % P::lanes;
    const Index whole_columns = columns - columns % P::lanes;
    for (Index column = 0; column < whole_columns; column += P::lanes) {
        for (Index row = 0; row < whole_rows; row += P::lanes) {
            std::array<P, side> square;
            BLANCH_UNROLL
            for (std::size_t i = 0; i < side; ++i)
                square[i] = P::load(in + (row + to_index(i)) * in_stride + column);
            // Dealing the values into even and odd, once for each bit of a lane's number,
            // transposes.
            unrolled<P::lanes / 2>([&]<int>() BLANCH_KERNEL {
                const std::array<P, side> old = square;
                BLANCH_UNROLL
                for (std::size_t i = 0; i < side; i += 2) {
                    square[i / 2] = shuffle<strided<0, 2>, P::lanes>(old[i], old[i + 1]);
                    square[(i + side) / 2] = shuffle<strided<1, 2>, P::lanes>(old[i], old[i + 1]);
                }
            });
            BLANCH_UNROLL
            for (std::size_t i = 0; i < side; ++i)
                square[i].store(out + (column + to_index(i)) * out_stride + row);
        }
    }
    for (Index row = 0; row < rows; ++row) {
        for (Index column = row < whole_rows ? whole_columns : 0; column < columns; ++column) {
            out[column * out_stride + row] = in[row * in_stride + column];
        }
    }
}

}  // namespace blanch::detail
