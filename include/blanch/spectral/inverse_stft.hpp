#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <span>
#include <vector>

#include "blanch/spectral/stft.hpp"

namespace blanch {
namespace detail {

/// Picks each lane twice, for `shuffle`: once for a real and once for an imaginary part.
template <int First>
constexpr int doubled(int lane) noexcept {
    return (First + lane) / 2;
}

}  // namespace detail

/// The streaming inverse of `Stft`, by weighted overlap-add with the least-squares window
/// (D. Griffin, J. Lim, IEEE Trans. ASSP 32(2), 1984). A sample is restored once every frame that
/// overlaps it has been added, so pad a signal with `frame_size - hop_size` zeros at each end to
/// get its first and last samples back; `filter_frames` does.
template <Sample T>
class InverseStft {
public:
    /// `window` is the one that the frames were analysed with.
    explicit InverseStft(const Framing& framing, Window window = Window::hann)
        : fft_(detail::validated(framing).frame_size),
          hop_(framing.hop_size),
          window_(synthesis_window(framing, window)),
          overlap_(detail::to_size(framing.frame_size)) {}

    /// Adds the next frame, given as `FrameAnalyzer::dft()`, and writes the `hop_size` samples at
    /// its start, which are now complete.
    void add(std::span<const std::complex<T>> dft, std::span<T> hop) noexcept {
        detail::copy_span(dft, fft_.bins().data());
        overlap_add(hop.data());
    }

    /// The same, with each bin multiplied by its gain.
    void add(std::span<const std::complex<T>> dft, const Spectrum<T>& gains,
             std::span<T> hop) noexcept {
        const T* in = reinterpret_cast<const T*>(dft.data());
        T* out = reinterpret_cast<T*>(fft_.bins().data());
        const T* gain = gains.data();
        detail::for_each_pack<T>(gains.size(), [=]<class P>(Index k) BLANCH_KERNEL {
            const P g = P::load(gain + k);
            const Index low = 2 * k;
            const Index high = low + P::lanes;
            (P::load(in + low) * detail::shuffle<detail::doubled<0>, P::lanes>(g, g))
                .store(out + low);
            (P::load(in + high) * detail::shuffle<detail::doubled<P::lanes>, P::lanes>(g, g))
                .store(out + high);
        });
        overlap_add(hop.data());
    }

    void reset() noexcept { std::ranges::fill(overlap_, T(0)); }

private:
    static detail::AlignedVector<T> synthesis_window(const Framing& framing, Window window) {
        const auto analysis = make_window<double>(window, framing.frame_size);
        const std::size_t hop = detail::to_size(framing.hop_size);
        std::vector<double> coverage(hop);
        for (std::size_t i = 0; i < analysis.size(); ++i) {
            coverage[i % hop] += analysis[i] * analysis[i];
        }
        detail::Checks()
            .that(std::ranges::all_of(coverage, [](double sum) { return sum > 1e-4; }),
                  "hop_size is " + std::to_string(hop) + ", too long to invert this window")
            .enforce();
        detail::AlignedVector<T> synthesis(analysis.size());
        for (std::size_t i = 0; i < analysis.size(); ++i) {
            synthesis[i] = static_cast<T>(analysis[i] / (coverage[i % hop] * framing.frame_size));
        }
        return synthesis;
    }

    void overlap_add(T* hop) noexcept {
        fft_.inverse();
        const auto add_from = [this](Index first, Index count, T* sums) {
            const T* frame = fft_.samples().data() + first;
            const T* window = window_.data() + first;
            const T* earlier = overlap_.data() + first;
            detail::for_each_pack<T>(count, [=]<class P>(Index i) BLANCH_KERNEL {
                multiply_add(P::load(frame + i), P::load(window + i), P::load(earlier + i))
                    .store(sums + i);
            });
        };
        add_from(0, hop_, hop);
        add_from(hop_, fft_.size() - hop_, overlap_.data());
    }

    RealFft<T> fft_;
    Index hop_;
    detail::AlignedVector<T> window_;
    detail::AlignedVector<T> overlap_;  // What earlier frames add to the next; ends in zeros
};

/// Filters a whole signal frame by frame: `gains_for(const FrameAnalyzer<T>&)` returns a
/// `Spectrum<T>` for each frame, those that reach past the ends included. The result is aligned
/// with the signal, and equal to it if every gain is one.
template <Sample T, class GainsFor>
std::vector<T> filter_frames(std::span<const T> signal, const Framing& framing,
                             GainsFor&& gains_for, Window window = Window::hann) {
    Stft<T> stft(framing, window);
    InverseStft<T> inverse(framing, window);
    const std::size_t hop = detail::to_size(framing.hop_size);
    const std::vector<T> zeros(detail::to_size(framing.frame_size));
    const std::span<const T> lead_in = std::span(zeros).subspan(hop);
    std::vector<T> out;
    for (const std::span<const T> part : {lead_in, signal, std::span(zeros)}) {
        stft.process(part, [&](const FrameAnalyzer<T>& frame) {
            out.resize(out.size() + hop);
            inverse.add(frame.dft(), gains_for(frame), std::span(out).last(hop));
        });
    }
    out.erase(out.begin(), out.begin() + std::ssize(lead_in));
    out.resize(signal.size());
    return out;
}

}  // namespace blanch
