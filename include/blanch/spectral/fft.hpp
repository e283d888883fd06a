#pragma once

#include <complex>
#include <span>

#include "blanch/core/error.hpp"
#include "blanch/core/limits.hpp"
#include "blanch/core/types.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/spectral/detail/fft_engine.hpp"

namespace blanch {

/// The DFT of a real signal. It transforms between its own two buffers, which meets FFTW's rules
/// on alignment: fill one, transform, read the other.
template <Sample T>
class RealFft {
public:
    explicit RealFft(int size)
        : samples_(checked(size)), bins_(samples_.size() / 2 + 1), engine_(samples_, bins_) {}

    [[nodiscard]] int size() const noexcept { return static_cast<int>(samples_.size()); }

    [[nodiscard]] std::span<T> samples() noexcept { return samples_; }
    [[nodiscard]] std::span<const T> samples() const noexcept { return samples_; }

    /// From DC to Nyquist.
    [[nodiscard]] std::span<std::complex<T>> bins() noexcept { return bins_; }
    [[nodiscard]] std::span<const std::complex<T>> bins() const noexcept { return bins_; }

    /// From `samples()` to `bins()`, unscaled. The samples are kept.
    void forward() noexcept { engine_.forward(samples_, bins_); }

    /// From `bins()` to `samples()`, unscaled: a round trip multiplies by `size()`. The bins are
    /// overwritten.
    void inverse() noexcept { engine_.inverse(bins_, samples_); }

private:
    static std::size_t checked(int size) {
        detail::Checks().range("FFT size", size, 2, limits::max_fft_size).enforce();
        return detail::to_size(size);
    }

    detail::AlignedVector<T> samples_;
    detail::AlignedVector<std::complex<T>> bins_;
    detail::FftEngine<T> engine_;
};

}  // namespace blanch
