#pragma once

// The batch solver's storage, and its small passes over it.

#include <cmath>
#include <vector>

#include "blanch/core/random.hpp"
#include "blanch/core/types.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// The sum of the values, or -1 if one is negative.
template <Sample T>
T sum_unless_negative(const T* values, Index count) noexcept {
    return vectorised<T>([=]<class P>() BLANCH_KERNEL {
        P total = T(0);
        P negatives = T(0);
        for (Index i = 0; i < count; i += P::lanes) {
            const P value = P::load_up_to(values + i, count - i);
            total = total + value;
            negatives = smaller(negatives, value);
        }
        return sum(negatives) < 0 ? T(-1) : sum(total);
    });
}

template <Sample T>
void scale_with_floor(const T* in, Index count, T scale, T floor, T* out) noexcept {
    for_each_pack<T>(count, [=]<class P>(Index i) BLANCH_KERNEL {
        larger(P::load(in + i) * scale, floor).store(out + i);
    });
}

/// One factor, with a row for each atom, and the data turned so that its rows run the same way.
template <Sample T>
struct NmfSide {
    NmfSide(Index max_length, Index data_rows, Index atom_rows)
        : length(max_length),
          // An odd number of cache lines spreads a column over all the cache's sets.
          stride(padded<T>(max_length) | padded<T>(Index{1})),
          values(to_size(atom_rows * stride)),
          pushes(values.size()),
          data(to_size(data_rows * stride)),
          misfits(to_size(stride)),
          frozen(to_size(atom_rows), 1) {}

    T* row(Index atom) noexcept { return values.data() + atom * stride; }

    T sum_of(Index atom) noexcept { return sum_unless_negative(row(atom), length); }

    T norm_of(Index atom) noexcept {
        return std::sqrt(sum_over_packs<T>(
            length, [in = row(atom)]<class P>(Index i)
                        BLANCH_KERNEL { return P::load(in + i) * P::load(in + i); }));
    }

    void randomise(Index atom, double largest, Random& random) noexcept {
        for (Index i = 0; i < length; ++i)
            row(atom)[i] = static_cast<T>(largest * random.uniform());
    }

    /// Replaces each pack of a row by `change(pack)`.
    template <class Change>
    void transform(Index atom, const Change& change) noexcept {
        for_each_pack<T>(length, [change, at = row(atom)]<class P>(Index i)
                                     BLANCH_KERNEL { change(P::load(at + i)).store(at + i); });
    }

    Index length;
    Index stride;
    AlignedVector<T> values;
    AlignedVector<T> pushes;
    AlignedVector<T> data;
    AlignedVector<T> misfits;
    std::vector<unsigned char> frozen;
    bool has_moved = true;  ///< Since an update last held it
};

}  // namespace blanch::detail
