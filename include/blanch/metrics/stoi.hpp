#pragma once

// Short-time objective intelligibility. C. H. Taal, R. C. Hendriks, R. Heusdens, J. Jensen, "An
// algorithm for intelligibility prediction of time-frequency weighted noisy speech", IEEE TASLP
// 19(7), 2011.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <span>
#include <vector>

#include "blanch/spectral/detail/resampler.hpp"
#include "blanch/spectral/fft.hpp"
#include "blanch/spectral/framing.hpp"

namespace blanch {
namespace detail::intelligibility {

inline constexpr double rate_hz = 10'000;
inline constexpr int frame_size = 256;
inline constexpr int hop_size = frame_size / 2;
inline constexpr int fft_size = 2 * frame_size;
inline constexpr int thirds = 15;             // Of an octave, with centres from 150 Hz
inline constexpr int frames_in_segment = 30;  // 384 ms

template <Lazy F>
using Envelope = Eigen::Array<F, 1, frames_in_segment>;

template <Lazy F>
using Table = Eigen::Array<F, Eigen::Dynamic, Eigen::Dynamic>;

template <Sample T>
Spectrum<double> resampled(std::span<const T> signal, double from_hz) {
    const std::vector<T> out = Resampler<T>(from_hz, rate_hz).run(signal);
    return Eigen::Map<const Spectrum<T>>(out.data(), std::ssize(out)).template cast<double>();
}

/// A windowed frame in each column.
template <Lazy F>
Table<F> frames_of(const Spectrum<F>& signal) {
    const Spectrum<F> window =
        (Spectrum<F>::LinSpaced(frame_size, 1, frame_size) * (std::numbers::pi / (frame_size + 1)))
            .sin()
            .square();
    Table<F> frames(frame_size, (std::max<Index>)(signal.size() / hop_size - 1, 0));
    for (Index t = 0; t < frames.cols(); ++t) {
        frames.col(t) = window * signal.segment(t * hop_size, frame_size);
    }
    return frames;
}

/// The frames within 40 dB of the loudest.
template <Lazy F>
std::vector<Index> loud_frames(const Table<F>& frames) {
    const Spectrum<F> energies = frames.square().colwise().sum().transpose();
    const double least = energies.size() > 0 ? 1e-4 * energies.maxCoeff() : 0;
    std::vector<Index> loud;
    for (Index t = 0; t < energies.size(); ++t) {
        if (energies[t] > least) loud.push_back(t);
    }
    return loud;
}

/// The magnitude in each third of an octave, over time, of the kept frames joined up again.
template <Lazy F>
Table<F> envelopes(const Table<F>& all, const std::vector<Index>& kept) {
    Spectrum<F> joined = Spectrum<F>::Zero((std::ssize(kept) + 1) * hop_size);
    for (Index t = 0; t < std::ssize(kept); ++t) {
        joined.segment(t * hop_size, frame_size) += all.col(kept[to_size(t)]);
    }
    const auto first_bin = [](int third) {
        return static_cast<std::size_t>(
            std::lround(150 * std::exp2((third - 0.5) / 3) * fft_size / rate_hz));
    };
    const Table<F> frames = frames_of(joined);
    Table<F> powers = Table<F>::Zero(thirds, frames.cols());
    RealFft<F> fft(fft_size);
    for (Index t = 0; t < frames.cols(); ++t) {
        std::ranges::fill(fft.samples(), 0.0);
        std::copy_n(&frames(0, t), frame_size, fft.samples().begin());
        fft.forward();
        for (int third = 0; third < thirds; ++third) {
            for (std::size_t bin = first_bin(third), end = first_bin(third + 1); bin < end; ++bin) {
                powers(third, t) += std::norm(fft.bins()[bin]);
            }
        }
    }
    return powers.sqrt();
}

/// The correlation, once the degraded envelope is scaled to the clean one and its distortion is
/// limited to 15 dB above that.
template <Lazy F>
double likeness(const Envelope<F>& clean, const Envelope<F>& degraded) noexcept {
    const auto unit = [](const Envelope<F>& values) -> Envelope<F> {
        return values.matrix().normalized().array();
    };
    const Envelope<F> clipped =
        unit(degraded).cwiseMin((1 + std::pow(10, 15.0 / 20)) * unit(clean));
    return (unit(clean - clean.mean()) * unit(clipped - clipped.mean())).sum();
}

}  // namespace detail::intelligibility

/// How intelligible `signal` is, up to 1, against the aligned `clean` speech. Empty if that has
/// less than 0.4 s of speech.
template <Sample T>
std::optional<double> stoi(std::span<const T> clean, std::span<const T> signal,
                           double sample_rate_hz) {
    using namespace detail::intelligibility;
    detail::Checks()
        .also(Framing::rate_problem(sample_rate_hz))
        .that(clean.size() == signal.size(), "the signal and the clean speech differ in length")
        .enforce();
    const auto clean_frames = frames_of(resampled(clean, sample_rate_hz));
    const std::vector<Index> loud = loud_frames(clean_frames);
    const Index segments = std::ssize(loud) - frames_in_segment + 1;
    if (segments < 1) return std::nullopt;
    const auto wanted = envelopes(clean_frames, loud);
    const auto actual = envelopes(frames_of(resampled(signal, sample_rate_hz)), loud);
    double total = 0;
    for (Index t = 0; t < segments; ++t) {
        for (Index third = 0; third < thirds; ++third) {
            total += likeness<double>(wanted.template block<1, frames_in_segment>(third, t),
                                      actual.template block<1, frames_in_segment>(third, t));
        }
    }
    return total / static_cast<double>(segments * thirds);
}

}  // namespace blanch
