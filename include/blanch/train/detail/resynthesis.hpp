#pragma once

#include <algorithm>
#include <complex>
#include <span>
#include <vector>

#include "blanch/spectral/inverse_stft.hpp"
#include "blanch/train/detail/recorded_frame.hpp"

namespace blanch::detail::subbands {

/// Adds frames up to a signal, as the enhancer does, and analyses that again. What the frames
/// disagree on where they overlap is lost. The frames around a run count as zero.
template <Lazy F = float>
class Resynthesis {
public:
    explicit Resynthesis(const Framing& framing)
        : inverse_(framing),
          analyzer_(framing),
          dft_(to_size(framing.bins())),
          samples_(to_size(framing.frame_size)) {}

    void apply(std::span<SplitDft> frames) noexcept {
        const std::size_t hop = samples_.size() / 2;
        inverse_.reset();
        for (std::size_t next = 0; next <= frames.size(); ++next) {
            std::ranges::fill(dft_, 0.0F);
            if (next < frames.size()) join(frames[next]);
            std::copy_n(&samples_[hop], hop, samples_.begin());
            inverse_.add(dft_, std::span(samples_).last(hop));
            if (next == 0) continue;
            analyzer_.analyze(samples_);
            split(frames[next - 1]);
        }
    }

    /// Takes a gradient back through `apply`. That is an orthogonal projection, and so its own
    /// transpose, once the first and last bin count half as much as the others.
    void apply_transposed(std::span<SplitDft> frames) noexcept {
        scale_end_bins(frames, 2);
        apply(frames);
        scale_end_bins(frames, 0.5F);
    }

private:
    void join(const SplitDft& frame) noexcept {
        for (std::size_t bin = 0; bin < dft_.size(); ++bin) {
            dft_[bin] = {frame.real[bin], frame.imaginary[bin]};
        }
    }

    void split(SplitDft& frame) const noexcept {
        const std::span<const std::complex<F>> dft = analyzer_.dft();
        for (std::size_t bin = 0; bin < dft.size(); ++bin) {
            frame.real[bin] = dft[bin].real();
            frame.imaginary[bin] = dft[bin].imag();
        }
    }

    void scale_end_bins(std::span<SplitDft> frames, float factor) const noexcept {
        for (SplitDft& frame : frames) {
            frame.real.front() *= factor;
            frame.real[dft_.size() - 1] *= factor;
        }
    }

    InverseStft<F> inverse_;
    FrameAnalyzer<F> analyzer_;
    AlignedVector<std::complex<F>> dft_;
    AlignedVector<F> samples_;
};

}  // namespace blanch::detail::subbands
