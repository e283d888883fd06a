#pragma once

#include <algorithm>

#include "blanch/core/types.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// Each bin's minima in the last few sub-windows of a minimum search.
template <Sample T>
class MinimumRing {
public:
    MinimumRing(Index bins, int rows)
        : bins_(bins), rows_(rows), values_(to_size(padded<T>(bins) * rows)) {}

    void fill(T value) noexcept { std::ranges::fill(values_, value); }

    void fill(const T* minima) noexcept {
        for (int r = 0; r < rows_; ++r) std::copy_n(minima, bins_, row(r));
    }

    /// Replaces the oldest row by `minima`, and writes the least of all rows to `overall`.
    void push(const T* minima, T* overall) noexcept {
        std::copy_n(minima, bins_, row(oldest_));
        oldest_ = (oldest_ + 1) % rows_;
        std::copy_n(row(0), bins_, overall);
        for (int r = 1; r < rows_; ++r) {
            const T* other = row(r);
            for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
                smaller(P::load(overall + k), P::load(other + k)).store(overall + k);
            });
        }
    }

    /// Overwrites all rows in those bins where `replacements` is positive.
    void overwrite(const T* replacements) noexcept {
        for (int r = 0; r < rows_; ++r) {
            T* minima = row(r);
            for_each_pack<T>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
                const P value = P::load(replacements + k);
                select_less(P(T(0)), value, value, P::load(minima + k)).store(minima + k);
            });
        }
    }

private:
    T* row(int r) noexcept { return values_.data() + padded<T>(bins_) * r; }

    Index bins_;
    int rows_;
    int oldest_ = 0;
    AlignedVector<T> values_;
};

}  // namespace blanch::detail
