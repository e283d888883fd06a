#pragma once

#include <complex>
#include <span>
#include <variant>

#include "blanch/core/detail/visit.hpp"
#include "blanch/core/error.hpp"
#include "blanch/core/limits.hpp"
#include "blanch/core/types.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/spectral/detail/chirp_transform.hpp"
#include "blanch/spectral/detail/fft_engine.hpp"

namespace blanch {

/// The DFT of a real signal. It transforms between its own two buffers, which meets FFTW's rules
/// on alignment: fill one, transform, read the other. No size allocates after construction, but
/// one that is odd or has a prime factor above 31 is several times slower.
template <Sample T>
class RealFft {
public:
    explicit RealFft(int size)
        : samples_(checked(size)), bins_(samples_.size() / 2 + 1), engine_(make_engine()) {}

    [[nodiscard]] int size() const noexcept { return static_cast<int>(samples_.size()); }

    [[nodiscard]] std::span<T> samples() noexcept { return samples_; }
    [[nodiscard]] std::span<const T> samples() const noexcept { return samples_; }

    /// From DC to Nyquist.
    [[nodiscard]] std::span<std::complex<T>> bins() noexcept { return bins_; }
    [[nodiscard]] std::span<const std::complex<T>> bins() const noexcept { return bins_; }

    /// From `samples()` to `bins()`, unscaled. The samples are kept.
    void forward() noexcept {
        detail::visit_either(engine_, [this](auto& engine) { engine.forward(samples_, bins_); });
    }

    /// From `bins()` to `samples()`, unscaled: a round trip multiplies by `size()`. The bins are
    /// overwritten.
    void inverse() noexcept {
        detail::visit_either(engine_, [this](auto& engine) { engine.inverse(bins_, samples_); });
    }

private:
    using Direct = detail::FftEngine<T>;
    using Chirp = detail::ChirpTransform<T>;
    using Engine = std::variant<Direct, Chirp>;

    static std::size_t checked(int size) {
        detail::Checks().range("FFT size", size, 2, limits::max_fft_size).enforce();
        return detail::to_size(size);
    }

    Engine make_engine() {
        if (Direct::may_allocate(samples_.size())) return Chirp(samples_.size());
        return Direct(samples_, bins_);
    }

    detail::AlignedVector<T> samples_;
    detail::AlignedVector<std::complex<T>> bins_;
    Engine engine_;
};

}  // namespace blanch
