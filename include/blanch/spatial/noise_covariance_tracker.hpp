#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <complex>
#include <span>
#include <vector>

#include "blanch/noise/noise_estimator.hpp"
#include "blanch/noise/noise_sample.hpp"
#include "blanch/noise/pause.hpp"
#include "blanch/spatial/array_frame.hpp"
#include "blanch/spatial/detail/covariance_shapes.hpp"

namespace blanch {

/// Why the noise's covariance for `channels` microphones cannot be learnt from this sample, if so.
template <Sample T>
Problem array_sample_problem(ArraySamples<T> sample, std::size_t channels, double sample_rate_hz) {
    constexpr double shortest_s = 0.25;
    if (sample.size() != channels || !detail::have_one_length(sample)) {
        return detail::joined({"the noise sample must have ",
                               detail::to_text(static_cast<double>(channels)),
                               " channels of one length, one for each microphone"});
    }
    if (static_cast<double>(sample[0].size()) < (shortest_s - Pause::rounding_s) * sample_rate_hz) {
        return "the noise sample is too short: for an array it must last 0.25 s";
    }
    return noise_sample_problem(sample, sample_rate_hz);
}

/// Tracks the noise's covariance across microphones in each bin, and the matrix that whitens it.
/// The level is the frames' noise PSD, and the shape is learnt where the signal's presence is low.
template <Sample T>
class NoiseCovarianceTracker {
public:
    using Scalar = T;
    /// A row and a column for each microphone. It does not use the heap.
    using BinMatrix =
        Eigen::Matrix<std::complex<T>, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor,
                      limits::max_microphones, limits::max_microphones>;

    /// The shape's memory, in seconds of noise: a bin that holds the signal forgets nothing.
    static constexpr double memory_s = 5;

    NoiseCovarianceTracker(const Framing& framing, int channels)
        : framing_(detail::validated(framing)),
          channels_(detail::checked_microphone_count(channels)),
          shapes_(bins(), channels_),
          presence_(bins(), 1),
          weights_(bins(), 1),
          psd_(Spectrum<T>::Zero(bins())),
          sample_psd_(psd_) {}

    /// Takes one frame, as `ArrayStream` gives it. A bin's shape changes on every eighth.
    void update(const ArrayFrame<T>& frame) noexcept {
        const bool fits = frame.spectra.rows() == channels_ && frame.spectra.cols() == bins() &&
                          frame.noise_psd.size() == bins() && frame.presence.size() == bins();
        assert(fits);
        if (!fits) return;
        detail::copy_span(detail::as_span(frame.noise_psd), psd_.data());
        if (is_adapted_) return;
        const detail::ScopedFlushDenormals no_denormals;
        weigh(frame.presence);
        shapes_.learn(frame.spectra, weights_, static_cast<T>(1 - framing_.decay(memory_s)));
    }

    /// Learns the noise from a sample, after which `update` follows only its level; `reset` keeps
    /// it. Fails on an `array_sample_problem`. This call allocates.
    void adapt_to(ArraySamples<T> sample) {
        const double rate_hz = framing_.sample_rate_hz;
        detail::Checks()
            .also(array_sample_problem(sample, detail::to_size(channels_), rate_hz))
            .enforce();
        std::vector<std::span<const T>> used(sample.begin(), sample.end());
        const auto longest = static_cast<std::size_t>(longest_noise_sample_s * rate_hz);
        for (std::span<const T>& samples : used) {
            samples = samples.first((std::min)(samples.size(), longest));
        }
        detail::LinkedStft<T> stft(framing_, static_cast<int>(channels_));
        ComplexMatrix<T> spectra(channels_, bins());
        std::fill_n(weights_.of(0), bins(), T(1));
        shapes_.reset();
        sample_psd_.setZero();
        T frames = 0;
        stft.process(used, [&] {
            detail::gather_spectra(stft, spectra);
            shapes_.learn(spectra, weights_, 0);
            sample_psd_ += (stft.periodogram() - sample_psd_) / ++frames;
        });
        shapes_.renew(0, 1);
        is_adapted_ = true;
        reset();
    }

    void reset() noexcept {
        detail::copy_span(detail::as_span(sample_psd_), psd_.data());
        presence_.clear();
        if (!is_adapted_) shapes_.reset();
    }

    /// The expectation of `x xᴴ` for a column `x` of `ArrayFrame::spectra` that holds noise alone.
    /// It is shrunk towards the identity by how little has been learnt, and by 0.001 at least, so
    /// it is never singular.
    [[nodiscard]] BinMatrix covariance(Index bin) const noexcept {
        BinMatrix matrix = lower_triangle(shapes_.shapes(), bin, level(bin));
        for (Index i = 0; i < channels_; ++i) {
            for (Index j = 0; j < i; ++j) matrix(j, i) = std::conj(matrix(i, j));
        }
        return matrix;
    }

    /// The lower triangular `W` that turns such an `x` into `W x`, whose covariance is the
    /// identity. Apply it to steering vectors too.
    [[nodiscard]] BinMatrix whitening(Index bin) const noexcept {
        return lower_triangle(shapes_.whitenings(), bin, 1 / std::sqrt(level(bin)));
    }

    /// How many frames of noise a bin's shape rests on.
    [[nodiscard]] T frames_learnt(Index bin) const noexcept {
        return *shapes_.frames_learnt().of(bin);
    }

    [[nodiscard]] bool is_adapted() const noexcept { return is_adapted_; }
    [[nodiscard]] Framing framing() const noexcept { return framing_; }

private:
    template <NoiseEstimator>
    friend class DirectionFinder;

    [[nodiscard]] Index bins() const noexcept { return framing_.bins(); }

    // One, until there is an estimate.
    [[nodiscard]] T level(Index bin) const noexcept {
        return psd_[bin] > 0 ? (std::max)(psd_[bin], detail::faintest_power<T>) : 1;
    }

    [[nodiscard]] BinMatrix lower_triangle(const detail::BinTiles<T>& tiles, Index bin,
                                           T scale) const noexcept {
        BinMatrix matrix(channels_, channels_);
        for (Index i = 0; i < channels_; ++i) {
            for (Index j = 0; j < channels_; ++j) {
                matrix(i, j) = j <= i ? scale * tiles.complex(bin, detail::below(i, j)) : T(0);
            }
        }
        return matrix;
    }

    void weigh(const Spectrum<T>& presence) noexcept {
        constexpr double echo_s = 0.15;  // A signal's echo outlasts its presence.
        const auto hold = static_cast<T>(framing_.decay(echo_s));
        const T* fresh = presence.data();
        T* held = presence_.of(0);
        T* weights = weights_.of(0);
        detail::for_each_pack<T>(bins(), [=]<class P>(Index k) BLANCH_KERNEL {
            const P present = smaller(larger(P::load(fresh + k), hold * P::load(held + k)), T(1));
            const P absent = (T(1) - present) * (T(1) - present);
            present.store(held + k);
            (absent * absent).store(weights + k);
        });
    }

    Framing framing_;
    Index channels_;
    detail::CovarianceShapes<T> shapes_;
    detail::BinTiles<T> presence_;
    detail::BinTiles<T> weights_;
    Spectrum<T> psd_;
    Spectrum<T> sample_psd_;
    bool is_adapted_ = false;
};

}  // namespace blanch
