#pragma once

// The combiner and the NMF before it work on 48 bands over a frame's lowest 256 bins (8 kHz): 16
// bands of 2 bins, 16 of 4 and 16 of 10. The bands are the same at every sample rate.

#include <algorithm>
#include <array>
#include <cstdint>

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

/// A value for each covered bin, in rows that hold one bin from each band of a group. A pack of
/// bins then lines up with a pack of bands, so pooling and spreading need no shuffles.
using Bins = Floats<covered_bins>;

/// Calls `visit(slot)` with each place in `Bins` of a band, or of the pack of bands from there.
template <class Visit>
BLANCH_INLINE constexpr void for_each_slot(int band, const Visit& visit) noexcept {
    const int end = first_row(band + group_size);
    for (int row = first_row(band); row < end; ++row) visit(row * group_size + band % group_size);
}

/// Runs `[&]<class P>(int band) BLANCH_KERNEL {...}` for each pack of bands.
template <class Body>
void for_each_pack(const Body& body) noexcept {
    vectorised<float>([body]<class P>() BLANCH_KERNEL {
        for (int band = 0; band < count; band += P::lanes) body.template operator()<P>(band);
    });
}

inline constexpr std::array<std::uint8_t, covered_bins> slot_of_bin = [] {
    std::array<std::uint8_t, covered_bins> slots{};
    std::size_t bin = 0;
    for (int band = 0; band < count; ++band) {
        for_each_slot(band, [&](int slot) { slots[bin++] = static_cast<std::uint8_t>(slot); });
    }
    return slots;
}();

/// A spectrum of 129 bins or more. If it ends early, its mirror image fills the other slots.
template <Sample T>
void gather(const Spectrum<T>& spectrum, Bins& out) noexcept {
    const T* values = spectrum.data();
    const std::size_t last = to_size(spectrum.size() - 1);
    BLANCH_UNROLL
    for (std::size_t k = 0; k < covered_bins; ++k) {
        out[slot_of_bin[k]] = static_cast<float>(values[k <= last ? k : 2 * last - k]);
    }
}

/// The reverse of `gather`. Bins beyond the bands keep their values.
template <Sample T>
void scatter(const Bins& bins, Spectrum<T>& spectrum) noexcept {
    T* values = spectrum.data();
    const std::size_t end = to_size((std::min<Index>)(spectrum.size(), covered_bins));
    BLANCH_UNROLL
    for (std::size_t k = 0; k < end; ++k) values[k] = bins[slot_of_bin[k]];
}

/// Each column's mean over each band that its rows reach, scaled to a sum of one.
inline Matrix<float> pool_atoms(const Matrix<float>& atoms) {
    Matrix<float> pooled(within(atoms.rows()), atoms.cols());
    for (Index atom = 0; atom < atoms.cols(); ++atom) {
        for (int band = 0; band < pooled.rows(); ++band) {
            const Index bins = (std::min<Index>)(width(band), atoms.rows() - first_bin(band));
            pooled(band, atom) = atoms.col(atom).segment(first_bin(band), bins).mean();
        }
        pooled.col(atom) /= pooled.col(atom).sum();
    }
    return pooled;
}

}  // namespace blanch::detail::bands
