#pragma once

#include <algorithm>
#include <bit>
#include <complex>
#include <cstdint>
#include <numbers>
#include <span>
#include <vector>

#include "blanch/simd/aligned.hpp"
#include "blanch/spectral/detail/fft_engine.hpp"

namespace blanch::detail {

/// A real DFT of any size N by Bluestein's method, for the sizes at which `FftEngine` would
/// allocate. With the chirp w(n) = exp(-i pi n^2 / N), the DFT of x is w times the convolution of
/// x w with conj(w), which transforms of a power of two compute.
template <Sample T>
class ChirpTransform {
public:
    explicit ChirpTransform(std::size_t size)
        : chirp_(size),
          real_(std::bit_ceil(2 * size - 1)),
          imag_(real_),
          engine_(real_.samples, real_.bins),
          kernel_(real_.bins.size()) {
        const std::size_t padded_size = real_.samples.size();
        for (std::size_t n = 0; n < size; ++n) {
            const auto half_turns = static_cast<double>(std::uint64_t{n} * n % (2 * size));
            chirp_[n] = Complex(
                std::polar(1.0, -std::numbers::pi * half_turns / static_cast<double>(size)));
            store(n, std::conj(chirp_[n]));
            store((padded_size - n) % padded_size, std::conj(chirp_[n]));
        }
        // Both parts of the kernel are even, so their spectra are real.
        transform_parts();
        for (std::size_t k = 0; k < kernel_.size(); ++k) {
            kernel_[k] =
                Complex(real_.bins[k].real(), imag_.bins[k].real()) / static_cast<T>(padded_size);
        }
    }

    void forward(std::span<T> samples, std::span<std::complex<T>> bins) noexcept {
        for (std::size_t n = 0; n < samples.size(); ++n) store(n, samples[n] * chirp_[n]);
        convolve(samples.size());
        for (std::size_t k = 0; k < bins.size(); ++k) {
            bins[k] = is_own_mirror(k) ? result(k).real() : result(k);
        }
    }

    /// The real part of the DFT of the conjugate bins, each of which also stands for its mirror.
    void inverse(std::span<std::complex<T>> bins, std::span<T> samples) noexcept {
        for (std::size_t k = 0; k < bins.size(); ++k) {
            const Complex both = is_own_mirror(k) ? bins[k].real() : T(2) * std::conj(bins[k]);
            store(k, both * chirp_[k]);
        }
        convolve(bins.size());
        for (std::size_t n = 0; n < samples.size(); ++n) samples[n] = result(n).real();
    }

private:
    using Complex = std::complex<T>;

    /// The real or the imaginary part of a sequence, and that part's spectrum.
    struct Part {
        explicit Part(std::size_t size) : samples(size), bins(size / 2 + 1) {}

        AlignedVector<T> samples;
        AlignedVector<Complex> bins;
    };

    [[nodiscard]] bool is_own_mirror(std::size_t bin) const noexcept {
        return bin == 0 || 2 * bin == chirp_.size();
    }

    void store(std::size_t n, Complex value) noexcept {
        real_.samples[n] = value.real();
        imag_.samples[n] = value.imag();
    }

    [[nodiscard]] Complex result(std::size_t n) const noexcept {
        return chirp_[n] * Complex(real_.samples[n], imag_.samples[n]);
    }

    void transform_parts() noexcept {
        for (Part* part : {&real_, &imag_}) engine_.forward(part->samples, part->bins);
    }

    void convolve(std::size_t stored) noexcept {
        for (Part* part : {&real_, &imag_}) {
            std::ranges::fill(std::span(part->samples).subspan(stored), T(0));
        }
        transform_parts();
        for (std::size_t k = 0; k < kernel_.size(); ++k) {
            const Complex real = real_.bins[k];
            const Complex imag = imag_.bins[k];
            real_.bins[k] = kernel_[k].real() * real - kernel_[k].imag() * imag;
            imag_.bins[k] = kernel_[k].imag() * real + kernel_[k].real() * imag;
        }
        for (Part* part : {&real_, &imag_}) engine_.inverse(part->bins, part->samples);
    }

    std::vector<Complex> chirp_;
    Part real_;
    Part imag_;
    FftEngine<T> engine_;
    std::vector<Complex> kernel_;
};

}  // namespace blanch::detail
