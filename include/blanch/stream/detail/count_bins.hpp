#pragma once

#include "blanch/core/types.hpp"

namespace blanch::detail {

/// For how many bins `holds(bin)` is true. It compiles far faster than Eigen's comparisons.
template <class Predicate>
Index count_bins(Index bins, const Predicate& holds) noexcept {
    Index count = 0;
    for (Index bin = 0; bin < bins; ++bin) count += holds(bin) ? 1 : 0;
    return count;
}

}  // namespace blanch::detail
