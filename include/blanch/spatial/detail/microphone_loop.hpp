#pragma once

// Loops over microphones are so short that they cost more than their work. A body written with
// these is compiled twice: unrolled for the commonest array, and as loops for any other.

#include <type_traits>

#include "blanch/core/types.hpp"
#include "blanch/simd/pack.hpp"

namespace blanch::detail {

template <Index Value>
using KnownIndex = std::integral_constant<Index, Value>;

/// Calls `body(count)`, with a `KnownIndex` if that is four.
template <class Body>
BLANCH_INLINE void with_count(Index count, const Body& body) noexcept {
    if (count == 4) return body(KnownIndex<4>());
    body(count);
}

/// Calls `body(i)` for each `i` below `count`.
template <class Body>
BLANCH_INLINE void for_each_below(Index count, const Body& body) noexcept {
    for (Index i = 0; i < count; ++i) body(i);
}

template <Index Count, class Body>
BLANCH_INLINE void for_each_below(KnownIndex<Count> /*count*/, const Body& body) noexcept {
    unrolled<Count>([&]<int I>() BLANCH_KERNEL { body(KnownIndex<I>()); });
}

}  // namespace blanch::detail
