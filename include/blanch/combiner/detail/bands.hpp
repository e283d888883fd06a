#pragma once

// The NMF before the combiner works on 48 bands over a frame's lowest 256 bins (8 kHz): 16
// bands of 2 bins, 16 of 4 and 16 of 10. The bands are the same at every sample rate, and part of
// the model format.

#include <algorithm>
#include <array>
#include <numeric>

#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail::bands {

inline constexpr int count = 48;
inline constexpr int covered_bins = 256;

inline constexpr int group_size = 16;
inline constexpr std::array<int, 4> first_row_of_group{0, 2, 6, 16};

constexpr int first_row(int band) noexcept {
    return first_row_of_group[to_size(band / group_size)];
}

constexpr int width(int band) noexcept { return first_row(band + group_size) - first_row(band); }

constexpr int first_bin(int band) noexcept {
    return first_row(band) * group_size + band % group_size * width(band);
}

/// How many bands a spectrum reaches. One bin alone does not make a band.
constexpr int within(Index bins) noexcept {
    int reached = 0;
    while (reached < count && first_bin(reached) + 1 < bins) ++reached;
    return reached;
}

template <std::size_t Size>
struct alignas(vector_alignment) Floats : std::array<float, Size> {
    template <class P>
    [[nodiscard]] BLANCH_INLINE P load(int first) const noexcept {
        return P::load(this->data() + first);
    }

    template <class P>
    BLANCH_INLINE void store(int first, const P& pack) noexcept {
        pack.store(this->data() + first);
    }
};

/// A value for each band.
using Values = Floats<count>;

/// Runs `[&]<class P>(int band) BLANCH_KERNEL {...}` for each pack of bands.
template <class Body>
void for_each_pack(const Body& body) noexcept {
    vectorised<float>([body]<class P>() BLANCH_KERNEL {
        for (int band = 0; band < count; band += P::lanes) body.template operator()<P>(band);
    });
}

/// Each band's mean, of a spectrum of 129 bins or more. Bands beyond its end repeat the last. It
/// reads whole packs, so the spectrum must be padded.
BLANCH_FLATTEN inline void pool(const float* spectrum, int bins, Values& means) noexcept {
    using P = BaselinePack<float>;
    const auto pool_group = [&]<int Group>() {
        constexpr int first = Group * group_size;
        constexpr int size = width(first);
        for (int band = first; band < first + group_size; band += P::lanes) {
            std::array<P, P::lanes> totals;
            BLANCH_UNROLL
            for (int i = 0; i < P::lanes; ++i) {
                const int bin = first_bin(first) + (band + i - first) * size;
                const float* values = spectrum + (std::min)(bin, bins - size);
                P& total = totals[to_size(i)];
                BLANCH_UNROLL
                for (int k = 0; k < size; k += P::lanes) {
                    const P part = select_less(lane_numbers<P>(), static_cast<float>(size - k),
                                               P::load(values + k), 0.0F);
                    total = k == 0 ? part : total + part;
                }
            }
            means.store(band, add_runs<P::lanes, 1>(totals.data()) * (1.0F / size));
        }
    };
    unrolled<count / group_size>(pool_group);
}

/// Each column's mean over each band that its rows reach, scaled to a sum of one.
inline Matrix<float> pool_atoms(const Matrix<float>& atoms) {
    Matrix<float> pooled(within(atoms.rows()), atoms.cols());
    for (Index atom = 0; atom < atoms.cols(); ++atom) {
        float total = 0;
        for (int band = 0; band < pooled.rows(); ++band) {
            const Index bins = (std::min<Index>)(width(band), atoms.rows() - first_bin(band));
            const float* first = &atoms(first_bin(band), atom);
            pooled(band, atom) = std::reduce(first, first + bins) / static_cast<float>(bins);
            total += pooled(band, atom);
        }
        for (Index band = 0; band < pooled.rows(); ++band) pooled(band, atom) /= total;
    }
    return pooled;
}

}  // namespace blanch::detail::bands
