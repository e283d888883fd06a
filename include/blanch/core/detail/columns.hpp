#pragma once

#include <span>

#include "blanch/core/types.hpp"

namespace blanch::detail {

/// The storage of one column of a matrix.
template <class Dense>
auto column_span(Dense& matrix, Index column) noexcept {
    return std::span(matrix.data() + column * matrix.rows(), to_size(matrix.rows()));
}

}  // namespace blanch::detail
