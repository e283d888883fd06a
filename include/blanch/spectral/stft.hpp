#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "blanch/simd/denormals.hpp"
#include "blanch/spectral/frame_analyzer.hpp"
#include "blanch/spectral/frame_buffer.hpp"

namespace blanch {

/// The streaming short-time Fourier transform. Frame `t` starts at sample `t * hop_size`.
template <Sample T>
class Stft {
public:
    explicit Stft(const Framing& framing, Window window = Window::hann)
        : analyzer_(framing, window), frames_(framing.frame_size, framing.hop_size) {}

    /// Calls `on_frame(const FrameAnalyzer<T>&)` for each frame that `in` completes. Denormals
    /// count as zero during the call.
    template <class OnFrame>
    void process(std::span<const T> in, OnFrame&& on_frame) {
        frames_.process(in, [&](std::span<const T> frame) { analyze(frame, on_frame); });
    }

    /// Completes the last frame with zeros, if any sample has not been in a frame yet.
    template <class OnFrame>
    void flush(OnFrame&& on_frame) {
        frames_.flush([&](std::span<const T> frame) { analyze(frame, on_frame); });
    }

    void reset() noexcept { frames_.reset(); }

    [[nodiscard]] const FrameAnalyzer<T>& newest_frame() const noexcept { return analyzer_; }

    [[nodiscard]] std::size_t samples_until_frame() const noexcept {
        return frames_.samples_until_frame();
    }

    /// How many NaN, infinite or oversized samples were replaced by zero since the last reset.
    [[nodiscard]] std::uint64_t invalid_samples() const noexcept {
        return frames_.invalid_samples();
    }

private:
    template <class OnFrame>
    void analyze(std::span<const T> frame, OnFrame& on_frame) {
        const detail::ScopedFlushDenormals no_denormals;
        analyzer_.analyze(frame);
        on_frame(std::as_const(analyzer_));
    }

    FrameAnalyzer<T> analyzer_;
    FrameBuffer<T> frames_;
};

/// The periodograms of a signal's whole frames, one in each column.
template <Sample T>
Matrix<T> spectrogram(std::span<const T> signal, const Framing& framing,
                      Window window = Window::hann) {
    Stft<T> stft(framing, window);
    const Index spare = detail::to_index(signal.size()) - framing.frame_size;
    Matrix<T> periodograms(framing.bins(), spare < 0 ? 0 : spare / framing.hop_size + 1);
    T* next = periodograms.data();
    stft.process(signal, [&](const FrameAnalyzer<T>& frame) {
        next = std::copy_n(frame.periodogram().data(), framing.bins(), next);
    });
    return periodograms;
}

}  // namespace blanch
