#pragma once

#include <span>

#include "blanch/spectral/stft.hpp"
#include "plot/spectrogram_sketch.hpp"

namespace blanch::cli {

/// An empty sketch of a framing's bins up to `top_hz`.
inline SpectrogramSketch sketch_for(const Framing& framing,
                                    double top_hz = limits::max_sample_rate_hz) {
    return {detail::to_size(framing.nearest_bin(top_hz) + 1), framing.bin_width_hz(),
            framing.hop_s()};
}

/// Sketches the spectrogram of streamed samples.
class SignalSketch {
public:
    explicit SignalSketch(const Framing& framing, double top_hz = limits::max_sample_rate_hz)
        : stft_(framing), sketch_(sketch_for(framing, top_hz)) {}

    void add(std::span<const float> samples) {
        stft_.process(samples, [this](const FrameAnalyzer<float>& frame) { keep(frame); });
    }

    /// Call it after the last samples.
    const SpectrogramSketch& finish() {
        stft_.flush([this](const FrameAnalyzer<float>& frame) { keep(frame); });
        return sketch_;
    }

private:
    void keep(const FrameAnalyzer<float>& frame) {
        sketch_.add(detail::as_span(frame.periodogram()));
    }

    Stft<float> stft_;
    SpectrogramSketch sketch_;
};

}  // namespace blanch::cli
