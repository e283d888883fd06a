#pragma once

#include <algorithm>
#include <array>
#include <complex>

#include "blanch/core/limits.hpp"
#include "blanch/core/types.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

template <class Value>
using PerMicrophone = std::array<Value, to_size(limits::max_microphones)>;

/// Less than this power per hertz is silence.
template <Sample T>
inline constexpr T faintest_power = T(1e-30);

/// Bins in a tile: a whole number of any pack.
inline constexpr Index tile_bins = 16;

/// A complex number in each lane.
template <class P>
struct Phasor {
    P real;
    P imaginary;

    BLANCH_INLINE static Phasor zero() noexcept {
        return {typename P::Scalar(0), typename P::Scalar(0)};
    }
    [[nodiscard]] BLANCH_INLINE Phasor conjugate() const noexcept { return {real, -imaginary}; }
    [[nodiscard]] BLANCH_INLINE P power() const noexcept {
        return multiply_add(real, real, imaginary * imaginary);
    }
    BLANCH_INLINE Phasor operator*(const P& factor) const noexcept {
        return {real * factor, imaginary * factor};
    }
    BLANCH_INLINE void add_product(const Phasor& a, const Phasor& b) noexcept {
        real = multiply_add(a.real, b.real, real) - a.imaginary * b.imaginary;
        imaginary = multiply_add(a.real, b.imaginary, multiply_add(a.imaginary, b.real, imaginary));
    }
};

/// The entries of some neighbouring bins, one bin in each lane. `T` may be const. Complex entry `i`
/// is the real entries `2 i` and `2 i + 1`.
template <class P, class T = typename P::Scalar>
struct Lanes {
    T* first;

    [[nodiscard]] BLANCH_INLINE P real(Index i) const noexcept {
        return P::load(first + i * tile_bins);
    }
    [[nodiscard]] BLANCH_INLINE Phasor<P> complex(Index i) const noexcept {
        return {real(2 * i), real(2 * i + 1)};
    }
    BLANCH_INLINE void set(Index i, const P& value) const noexcept {
        value.store(first + i * tile_bins);
    }
    BLANCH_INLINE void set(Index i, const Phasor<P>& value) const noexcept {
        set(2 * i, value.real);
        set(2 * i + 1, value.imaginary);
    }
};

/// Some real entries for each bin, laid out so that a kernel works on many bins at once. They start
/// as zeros, and go on past the last bin to the end of its tile. With one entry, they are a
/// plain array.
template <Sample T>
class BinTiles {
public:
    BinTiles(Index bins, Index entries)
        : entries_(entries),
          values_(to_size((bins + tile_bins - 1) / tile_bins * tile_bins * entries)) {}

    /// Entry `i` of the bin is at `i * tile_bins` from here.
    [[nodiscard]] BLANCH_INLINE T* of(Index bin) noexcept { return values_.data() + offset(bin); }
    [[nodiscard]] BLANCH_INLINE const T* of(Index bin) const noexcept {
        return values_.data() + offset(bin);
    }

    /// `bin` is a multiple of the lanes.
    template <class P>
    [[nodiscard]] BLANCH_INLINE Lanes<P> lanes(Index bin) noexcept {
        return {of(bin)};
    }
    template <class P>
    [[nodiscard]] BLANCH_INLINE Lanes<P, const T> lanes(Index bin) const noexcept {
        return {of(bin)};
    }

    [[nodiscard]] T real(Index bin, Index i) const noexcept { return of(bin)[i * tile_bins]; }
    [[nodiscard]] std::complex<T> complex(Index bin, Index i) const noexcept {
        return {real(bin, 2 * i), real(bin, 2 * i + 1)};
    }

    /// Copies a matrix that has a column of `entries` values for each bin.
    void assign(const T* columns, Index first_bin, Index end_bin) noexcept {
        for (Index bin = first_bin; bin < end_bin; ++bin) {
            T* const out = of(bin);
            for (Index i = 0; i < entries_; ++i) out[i * tile_bins] = columns[bin * entries_ + i];
        }
    }
    void assign(const std::complex<T>* columns, Index first_bin, Index end_bin) noexcept {
        assign(reinterpret_cast<const T*>(columns), first_bin, end_bin);
    }

    void clear() noexcept { std::ranges::fill(values_, T(0)); }

private:
    [[nodiscard]] BLANCH_INLINE Index offset(Index bin) const noexcept {
        const Index lane = bin & (tile_bins - 1);
        return (bin - lane) * entries_ + lane;
    }

    Index entries_;
    AlignedVector<T> values_;
};

/// Runs `[&]<class P>(Index bin) BLANCH_KERNEL {...}` on whole packs, until they cover `bins`.
template <Sample T, class Body>
void for_each_bin_pack(Index bins, const Body& body) noexcept {
    vectorised<T>([&]<class P>() BLANCH_KERNEL {
        for (Index bin = 0; bin < bins; bin += P::lanes) body.template operator()<P>(bin);
    });
}

}  // namespace blanch::detail
