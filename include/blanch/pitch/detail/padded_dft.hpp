#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <numbers>
#include <span>

#include "blanch/pitch/detail/goertzel.hpp"
#include "blanch/simd/aligned.hpp"

namespace blanch::detail {

/// Picks from two packs in turn, for `shuffle`: from place `First` on in that order.
template <int Lanes, int First>
constexpr int zipped(int lane) noexcept {
    return (First + lane) / 2 + (First + lane) % 2 * Lanes;
}

/// Stands in for a `RealFft` of `Size` where all but the first few samples are zero, and is quicker
/// there. It leaves out the bin at Nyquist.
template <std::size_t Samples, int Size>
class PaddedDft {
public:
    PaddedDft() {
        for (std::size_t bin = 0; bin < count; ++bin) {
            const double angle = 2 * std::numbers::pi * static_cast<double>(bin) / Size;
            const auto put = [&](Row row, double value) {
                table_[row * count + bin] = static_cast<float>(value);
            };
            put(cosine, std::cos(angle));
            put(newer_to_real, std::cos(angle * (Samples - 1)));
            put(newer_to_imaginary, -std::sin(angle * (Samples - 1)));
            put(older_to_real, -std::cos(angle * Samples));
            put(older_to_imaginary, std::sin(angle * Samples));
        }
    }

    [[nodiscard]] static int size() noexcept { return Size; }
    [[nodiscard]] std::span<float> samples() noexcept { return samples_; }
    [[nodiscard]] std::span<const float> samples() const noexcept { return samples_; }
    [[nodiscard]] std::span<const std::complex<float>> bins() const noexcept { return bins_; }

    void forward() noexcept {
        vectorised<float>([this]<class P>() BLANCH_KERNEL {
            constexpr std::size_t together = Goertzel<P>::packs * P::lanes;
            static_assert(count % together == 0);
            for (std::size_t first = 0; first < count; first += together)
                this->template transform_from<P>(first);
        });
    }

private:
    static constexpr std::size_t count = Size / 2;

    /// A bin is a weighted sum of its recursion's two states.
    enum Row : std::size_t {
        cosine,
        newer_to_real,
        newer_to_imaginary,
        older_to_real,
        older_to_imaginary,
        rows
    };

    template <class P>
    BLANCH_INLINE void transform_from(std::size_t first) noexcept {
        const auto load = [table = &table_[first]](Row row, std::size_t pack) BLANCH_KERNEL {
            return P::load(table + row * count + pack * P::lanes);
        };
        const auto [newer, older] =
            Goertzel<P>(std::span<const float>(samples_),
                        [=](std::size_t i) BLANCH_KERNEL { return load(cosine, i); });
        auto* parts = reinterpret_cast<float*>(&bins_[first]);
        BLANCH_UNROLL
        for (std::size_t i = 0; i < Goertzel<P>::packs; ++i, parts += 2 * P::lanes) {
            const P real = newer[i] * load(newer_to_real, i) + older[i] * load(older_to_real, i);
            const P imaginary =
                newer[i] * load(newer_to_imaginary, i) + older[i] * load(older_to_imaginary, i);
            shuffle<zipped<P::lanes, 0>, P::lanes>(real, imaginary).store(parts);
            shuffle<zipped<P::lanes, P::lanes>, P::lanes>(real, imaginary).store(parts + P::lanes);
        }
    }

    std::array<float, Samples> samples_{};
    AlignedVector<float> table_ = AlignedVector<float>(rows * count);
    AlignedVector<std::complex<float>> bins_ = AlignedVector<std::complex<float>>(count);
};

}  // namespace blanch::detail
