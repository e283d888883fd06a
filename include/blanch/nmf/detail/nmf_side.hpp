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
        const auto add = [&](const P& value) BLANCH_KERNEL {
            total = total + value;
            negatives = smaller(negatives, value);
        };
        Index i = 0;
        for (; i + P::lanes < count; i += P::lanes) add(P::load(values + i));
        add(P::load_up_to(values + i, count - i));
        return sum(negatives) < 0 ? T(-1) : sum(total);
    });
}

template <Sample T>
void scale_with_floor(const T* in, Index count, T scale, T floor, T* out) noexcept {
    vectorised<T>([=]<class P>() BLANCH_KERNEL {
        for (Index i = 0; i < count; i += P::lanes) {
            larger(P::load_up_to(in + i, count - i) * scale, floor).store_up_to(out + i, count - i);
        }
    });
}

/// One factor, with a row for each atom, and the data turned so that its rows run the same way.
template <Sample T>
struct NmfSide {
    NmfSide(Index max_length, Index data_rows, Index atom_rows, Index folded_size)
        : length(max_length),
          stride(stride_for(max_length)),
          values(to_size(atom_rows * stride)),
          pushes(values.size()),
          data(to_size(data_rows * stride)),
          folded_data(to_size(folded_size)),
          frozen(to_size(atom_rows), 1) {}

    /// An odd number of cache lines spreads a column over all the cache's sets.
    static constexpr Index stride_for(Index count) noexcept {
        return padded<T>(count) | padded<T>(Index{1});
    }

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

    /// Zeroes each atom up to the next multiple of `group` values.
    void clear_padding(Index atoms, Index group) noexcept {
        for (Index i = length; i % group != 0; ++i) {
            for (Index atom = 0; atom < atoms; ++atom) row(atom)[i] = 0;
        }
    }

    /// Replaces each pack, padding included, by `change(atom, pack)`.
    template <class Change>
    void transform(Index atoms, const Change& change) noexcept {
        vectorised<T>([=, this]<class P>() BLANCH_KERNEL {
            for (Index atom = 0; atom < atoms; ++atom) {
                T* const at = row(atom);
                for (Index i = 0; i < length; i += P::lanes)
                    change(atom, P::load(at + i)).store(at + i);
            }
        });
    }

    Index length;
    Index first_folded = 0;
    Index stride;
    AlignedVector<T> values;
    AlignedVector<T> pushes;
    AlignedVector<T> data;
    AlignedVector<T> folded_data;
    std::vector<unsigned char> frozen;
    bool has_moved = true;  ///< Since an update last held it
};

}  // namespace blanch::detail
