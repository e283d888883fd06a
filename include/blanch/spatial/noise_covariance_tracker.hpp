#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdint>
#include <span>
#include <vector>

#include "blanch/noise/noise_sample.hpp"
#include "blanch/spatial/array_frame.hpp"
#include "blanch/spatial/detail/hermitian.hpp"

namespace blanch {

/// Why the noise's covariance for `channels` microphones cannot be learnt from this sample, if so.
template <Sample T>
Problem array_sample_problem(ArraySamples<T> sample, std::size_t channels, double sample_rate_hz) {
    constexpr double shortest_s = 0.25;
    constexpr double rounding_s = 0.001;
    if (sample.size() != channels || !detail::have_one_length(sample)) {
        return detail::joined({"the noise sample must have ",
                               detail::to_text(static_cast<double>(channels)),
                               " channels of one length, one for each microphone"});
    }
    if (static_cast<double>(sample[0].size()) < (shortest_s - rounding_s) * sample_rate_hz) {
        return "the noise sample is too short: for an array it must last 0.25 s";
    }
    return noise_sample_problem(sample, sample_rate_hz);
}

/// Tracks the noise's covariance across microphones in each bin, and the matrix that whitens it.
///
/// The level is the frames' noise PSD. The shape is learnt where the signal's presence is low, by
/// a recursive form of the estimator of D. E. Tyler (Annals of Statistics 15(1), 1987): a frame
/// counts by its direction and not by its level, so a loud signal that leaks in does little harm.
template <Sample T>
class NoiseCovarianceTracker {
public:
    using Scalar = T;
    using MatrixView = Eigen::Map<const ComplexMatrix<T>>;

    /// The shape's memory, in seconds of noise: a bin that holds the signal forgets nothing.
    static constexpr double memory_s = 5;
    /// Every eigenvalue of a covariance is at least about this share of their mean.
    static constexpr T least_eigenvalue = T(0.001);

    NoiseCovarianceTracker(const Framing& framing, int channels)
        : framing_(detail::validated(framing)),
          channels_(detail::checked_microphone_count(channels)),
          bins_(detail::to_size(framing.bins())),
          sums_(bins_.size() * detail::to_size(channels_ * channels_)),
          covariances_(sums_.size()),
          whitenings_(sums_.size()) {
        reset();
    }

    /// Takes one frame, as `ArrayStream` gives it. Each bin's matrices are renewed on every eighth.
    void update(const ArrayFrame<T>& frame) noexcept {
        const bool fits =
            frame.spectra.rows() == channels_ && frame.spectra.cols() == bin_count() &&
            frame.noise_psd.size() == bin_count() && frame.presence.size() == bin_count();
        assert(fits);
        if (!fits) return;
        const auto renewal = static_cast<T>(1 - framing_.decay(memory_s));
        const auto hold = static_cast<T>(framing_.decay(echo_s));
        ++frames_;
        for (Index k = 0; k < bin_count(); ++k) {
            Bin& bin = bins_[detail::to_size(k)];
            bin.presence = std::clamp(frame.presence[k], hold * bin.presence, T(1));
            const T absence = (1 - bin.presence) * (1 - bin.presence);
            if (!is_adapted_) learn(k, &frame.spectra(0, k), absence * absence, renewal);
            if (is_due(k)) renew(k, frame.noise_psd[k]);
        }
    }

    /// Learns the noise from a sample, after which `update` follows only its level; `reset` keeps
    /// it. Fails on an `array_sample_problem`. This call allocates.
    void adapt_to(ArraySamples<T> sample) {
        const double rate_hz = framing_.sample_rate_hz;
        detail::Checks()
            .also(array_sample_problem(sample, detail::to_size(channels_), rate_hz))
            .enforce();
        is_adapted_ = false;
        reset();
        std::vector<std::span<const T>> used(sample.begin(), sample.end());
        const auto longest = static_cast<std::size_t>(longest_noise_sample_s * rate_hz);
        for (std::span<const T>& samples : used) {
            samples = samples.first((std::min)(samples.size(), longest));
        }
        detail::LinkedStft<T> stft(framing_, static_cast<int>(channels_));
        ComplexMatrix<T> spectra(channels_, bin_count());
        stft.process(used, [&] {
            detail::gather_spectra(stft, spectra);
            const T share = 1 / static_cast<T>(++frames_);
            for (Index k = 0; k < bin_count(); ++k) {
                T& psd = bins_[detail::to_size(k)].sample_psd;
                psd += share * (stft.periodogram()[k] - psd);
                learn(k, &spectra(0, k), 1, 0);
                if (is_due(k)) renew(k, psd);
            }
        });
        is_adapted_ = true;
        reset();
    }

    void reset() noexcept {
        frames_ = 0;
        if (!is_adapted_) {
            std::ranges::fill(sums_, std::complex<T>());
            std::ranges::fill(bins_, Bin());
        }
        for (Index k = 0; k < bin_count(); ++k) renew(k, bins_[detail::to_size(k)].sample_psd);
    }

    /// The expectation of `x xᴴ` for a column `x` of `ArrayFrame::spectra` that holds noise alone.
    /// It is shrunk towards the identity by how little has been learnt, so it is never singular.
    [[nodiscard]] MatrixView covariance(Index bin) const noexcept {
        return view(covariances_, bin);
    }

    /// The lower triangular `W` that turns such an `x` into `W x`, whose covariance is the
    /// identity. Apply it to steering vectors too.
    [[nodiscard]] MatrixView whitening(Index bin) const noexcept { return view(whitenings_, bin); }

    /// How many frames of noise a bin's shape rests on.
    [[nodiscard]] T frames_learnt(Index bin) const noexcept {
        return bins_[detail::to_size(bin)].frames_learnt;
    }

    [[nodiscard]] bool is_adapted() const noexcept { return is_adapted_; }
    [[nodiscard]] Framing framing() const noexcept { return framing_; }

private:
    using Matrices = std::vector<std::complex<T>>;

    static constexpr double echo_s = 0.15;  // A signal's echo outlasts its presence.
    static constexpr std::int64_t frames_per_renewal = 8;

    struct Bin {
        T frames_learnt = 0;
        T presence = 0;
        T level = 1;  // The PSD that the matrices are scaled to
        T sample_psd = 0;
    };

    [[nodiscard]] Index bin_count() const noexcept { return std::ssize(bins_); }

    // Bins take turns, so that all frames cost the same.
    [[nodiscard]] bool is_due(Index k) const noexcept {
        return (frames_ + k) % frames_per_renewal == 0;
    }

    [[nodiscard]] MatrixView view(const Matrices& all, Index k) const noexcept {
        return {&all[detail::to_size(k * channels_ * channels_)], channels_, channels_};
    }

    detail::Square<std::complex<T>> square(Matrices& all, Index k) const noexcept {
        return {&all[detail::to_size(k * channels_ * channels_)], channels_};
    }

    void learn(Index k, const std::complex<T>* snapshot, T weight, T renewal) noexcept {
        // Tyler's weights would all but ignore a noise source that has just moved.
        constexpr T most_surprise = 10;
        const T power = detail::mean_power(snapshot, channels_);
        if (power < detail::faintest_power<T>) return;
        Bin& bin = bins_[detail::to_size(k)];
        // At the level of the matrices, nothing overflows however far the frame is from it.
        const T gain = std::sqrt(bin.level) / std::sqrt(power);
        for (Index i = 0; i < channels_; ++i) scaled_[detail::to_size(i)] = gain * snapshot[i];
        const T surprise =
            detail::whiten_snapshot(square(whitenings_, k), scaled_.data(), white_.data());
        const T keep = 1 - weight * renewal;
        const T scale = weight / (power * (std::min)(surprise, most_surprise));
        const auto sum = square(sums_, k);
        for (Index j = 0; j < channels_; ++j) {
            const std::complex<T> factor = scale * std::conj(snapshot[j]);
            for (Index i = j; i < channels_; ++i) {
                sum(i, j) = keep * sum(i, j) + detail::times(snapshot[i], factor);
            }
        }
        bin.frames_learnt = keep * bin.frames_learnt + weight;
    }

    // Without an estimate of the PSD, the level is one.
    void renew(Index k, T psd) noexcept {
        Bin& bin = bins_[detail::to_size(k)];
        bin.level = psd > 0 ? (std::max)(psd, detail::faintest_power<T>) : 1;
        const auto sum = square(sums_, k);
        const auto covariance = square(covariances_, k);
        const auto whitening = square(whitenings_, k);
        const auto count = static_cast<T>(channels_);
        T trace = detail::faintest_power<T>;
        for (Index i = 0; i < channels_; ++i) trace += sum(i, i).real();
        const T doubt = T(0.025) * count;
        const T shrinkage =
            (doubt + least_eigenvalue * bin.frames_learnt) / (doubt + bin.frames_learnt);
        for (Index j = 0; j < channels_; ++j) {
            for (Index i = j; i < channels_; ++i) {
                whitening(i, j) = (1 - shrinkage) * count / trace * sum(i, j);
                if (i == j) whitening(i, i) = whitening(i, i).real() + shrinkage;
                covariance(i, j) = bin.level * whitening(i, j);
                covariance(j, i) = std::conj(covariance(i, j));
            }
        }
        detail::to_whitening(whitening, shrinkage);
        const T gain = 1 / std::sqrt(bin.level);
        for (Index i = 0; i < channels_ * channels_; ++i) whitening.values[i] *= gain;
    }

    Framing framing_;
    Index channels_;
    std::vector<Bin> bins_;
    Matrices sums_;  // Lower triangles
    Matrices covariances_;
    Matrices whitenings_;
    detail::PerMicrophone<std::complex<T>> scaled_{};
    detail::PerMicrophone<std::complex<T>> white_{};
    std::int64_t frames_ = 0;
    bool is_adapted_ = false;
};

}  // namespace blanch
