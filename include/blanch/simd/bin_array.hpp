#pragma once

#include <algorithm>

#include "blanch/core/types.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/pack.hpp"

namespace blanch::detail {

/// A kernel's value for each bin. The storage is aligned, and has zeros beyond both ends so that
/// smoothing over frequency needs no special case there.
template <Sample T>
class BinArray {
public:
    static constexpr Index margin = 16;

    explicit BinArray(Index bins) : bins_(bins), values_(to_size(bins + 2 * margin)) {}

    [[nodiscard]] T* data() noexcept { return values_.data() + margin; }
    [[nodiscard]] const T* data() const noexcept { return values_.data() + margin; }

    void fill(T value) noexcept { std::fill_n(data(), bins_, value); }
    void assign(const T* source) noexcept { std::copy_n(source, bins_, data()); }

private:
    Index bins_;
    AlignedVector<T> values_;
};

/// The bins of a `BinArray` from `centre` on, each averaged with its neighbours by 1/4, 1/2, 1/4.
template <class P, class T>
BLANCH_INLINE P load_smoothed(const T* centre) noexcept {
    return multiply_add(P::load(centre - 1) + P::load(centre + 1), T(0.25),
                        P::load(centre) * T(0.5));
}

/// One step of a recursive average: `keep * old + (1 - keep) * fresh`. The shorter form
/// `fresh + keep * (old - fresh)` would lose an `old` that is far below `fresh`.
template <class P>
BLANCH_INLINE P blend(const P& keep, const P& old, const P& fresh) noexcept {
    return multiply_add(keep, old, (typename P::Scalar(1) - keep) * fresh);
}

}  // namespace blanch::detail
