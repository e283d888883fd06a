#pragma once

#include <complex>
#include <span>

#include "blanch/simd/dispatch.hpp"
#include "blanch/spectral/fft.hpp"
#include "blanch/spectral/framing.hpp"
#include "blanch/spectral/window.hpp"

namespace blanch {

/// The DFT and the periodogram of one windowed frame.
template <Sample T>
class FrameAnalyzer {
public:
    explicit FrameAnalyzer(const Framing& framing, Window window = Window::hann)
        : fft_(detail::validated(framing).frame_size),
          window_(make_window<T>(window, framing.frame_size)),
          periodogram_(Spectrum<T>::Zero(framing.bins())) {
        double energy = 0;
        for (const T value : window_) energy += static_cast<double>(value * value);
        density_scale_ = static_cast<T>(2 / (framing.sample_rate_hz * energy));
    }

    /// `frame` holds `frame_size` samples.
    void analyze(std::span<const T> frame) noexcept {
        apply_window(frame.data());
        fft_.forward();
        square_bins();
    }

    /// The unscaled DFT of the windowed frame.
    [[nodiscard]] std::span<const std::complex<T>> dft() const noexcept { return fft_.bins(); }

    /// One-sided, in power per hertz: white noise of variance s² averages 2s²/fs in every bin.
    [[nodiscard]] const Spectrum<T>& periodogram() const noexcept { return periodogram_; }

    /// The periodogram over the DFT's squared magnitude.
    [[nodiscard]] T density_scale() const noexcept { return density_scale_; }

private:
    void apply_window(const T* frame) noexcept {
        const T* window = window_.data();
        T* windowed = fft_.samples().data();
        detail::for_each_pack<T>(fft_.size(), [=]<class P>(Index i) BLANCH_KERNEL {
            (P::load(frame + i) * P::load(window + i)).store(windowed + i);
        });
    }

    void square_bins() noexcept {
        const T* parts = reinterpret_cast<const T*>(fft_.bins().data());
        T* power = periodogram_.data();
        const T scale = density_scale_;
        detail::for_each_pack<T>(periodogram_.size(), [=]<class P>(Index k) BLANCH_KERNEL {
            const P low = P::load(parts + 2 * k);
            const P high = P::load(parts + 2 * k + P::lanes);
            const P real = detail::shuffle<detail::strided<0, 2>, P::lanes>(low, high);
            const P imaginary = detail::shuffle<detail::strided<1, 2>, P::lanes>(low, high);
            (multiply_add(real, real, imaginary * imaginary) * scale).store(power + k);
        });
    }

    RealFft<T> fft_;
    detail::AlignedVector<T> window_;
    Spectrum<T> periodogram_;
    T density_scale_;
};

}  // namespace blanch
