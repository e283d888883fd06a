#pragma once

#include <algorithm>
#include <span>

#include "blanch/core/types.hpp"

namespace blanch::detail {

/// The storage of one column of a matrix.
template <class Dense>
auto column_span(Dense& matrix, Index column) noexcept {
    return std::span(matrix.data() + column * matrix.rows(), to_size(matrix.rows()));
}

/// The columns of both, over the rows that both have.
template <Sample T>
Matrix<T> side_by_side(const Matrix<T>& left, const Matrix<T>& right) {
    Matrix<T> both((std::min)(left.rows(), right.rows()), left.cols() + right.cols());
    T* out = both.data();
    for (const Matrix<T>* part : {&left, &right}) {
        for (Index column = 0; column < part->cols(); ++column) {
            out = std::copy_n(part->data() + column * part->rows(), both.rows(), out);
        }
    }
    return both;
}

/// With one more column, of ones.
template <Sample T>
Matrix<T> beside_ones(const Matrix<T>& left) {
    return side_by_side<T>(left, Matrix<T>::Constant(left.rows(), 1, 1));
}

}  // namespace blanch::detail
