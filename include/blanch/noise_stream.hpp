#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "blanch/noise/detail/presence_rule.hpp"
#include "blanch/noise/noise_estimator.hpp"
#include "blanch/spectral/stft.hpp"

namespace blanch {

/// One frame's estimate. The spectra are valid only during the callback.
template <Sample T>
struct NoiseFrame {
    double time_s;                   ///< The frame's centre in the input
    const Spectrum<T>& psd;          ///< One-sided, in power per hertz
    const Spectrum<T>& presence;     ///< The probability that each bin holds the signal
    T activity;                      ///< The probability that the frame does
    const Spectrum<T>& periodogram;  ///< Of the input, on the PSD's scale
};

/// The estimates for a whole signal.
template <Sample T>
struct NoiseSpectrogram {
    Framing framing;       ///< Gives each column's time and each row's frequency
    Matrix<T> psd;         ///< A frame in each column
    Matrix<T> presence{};  ///< Likewise
};

/// Samples in, a noise PSD and the signal's presence for each frame out, from any estimator.
template <NoiseEstimator Estimator>
class NoiseStream {
public:
    using Scalar = typename Estimator::Scalar;

    explicit NoiseStream(Estimator estimator)
        : estimator_(std::move(estimator)),
          stft_(framing()),
          rule_(framing().bins()),
          periodograms_(detail::to_size(delay_frames() + 1),
                        Spectrum<Scalar>::Zero(framing().bins())) {}

    /// Calls `on_frame(const NoiseFrame<Scalar>&)` for each frame whose estimate `in` completes.
    template <std::invocable<const NoiseFrame<Scalar>&> OnFrame>
    void process(std::span<const Scalar> in, OnFrame&& on_frame) noexcept(is_nothrow<OnFrame>) {
        if (ended_) reset();
        stft_.process(in, [&](const FrameAnalyzer<Scalar>& frame) { analyze(frame, on_frame); });
    }

    /// Ends the stream and reports the frames that are left, the last one padded with zeros.
    /// Another flush reports nothing, and `process` starts a new stream.
    template <std::invocable<const NoiseFrame<Scalar>&> OnFrame>
    void flush(OnFrame&& on_frame) noexcept(is_nothrow<OnFrame>) {
        if (std::exchange(ended_, true)) return;
        stft_.flush([&](const FrameAnalyzer<Scalar>& frame) { analyze(frame, on_frame); });
        if (steps_ == 0) return;
        for (int frame = 0; frame < delay_frames(); ++frame) {
            const detail::ScopedFlushDenormals no_denormals;
            drain();
            report(on_frame);
        }
    }

    /// The one-call form: a whole signal, from a fresh start.
    NoiseSpectrogram<Scalar> run(std::span<const Scalar> signal) {
        const Framing grid = framing();
        const Index beyond_first = (std::max<Index>)(std::ssize(signal) - grid.frame_size, 0);
        const Index frames = 1 + (beyond_first + grid.hop_size - 1) / grid.hop_size;
        NoiseSpectrogram<Scalar> all{grid, {grid.bins(), signal.empty() ? 0 : frames}};
        all.presence.resizeLike(all.psd);
        Index column = 0;
        const auto keep = [&](const NoiseFrame<Scalar>& frame) {
            all.psd.col(column) = frame.psd.matrix();
            all.presence.col(column++) = frame.presence.matrix();
        };
        reset();
        process(signal, keep);
        flush(keep);
        return all;
    }

    void reset() noexcept {
        estimator_.reset();
        stft_.reset();
        steps_ = 0;
        ended_ = false;
    }

    /// Samples from the start of a frame until its estimate is reported.
    [[nodiscard]] std::size_t latency() const noexcept {
        return detail::to_size(framing().frame_size + Index{delay_frames()} * framing().hop_size);
    }

    // A stream is itself an estimator, for consumers that make their own periodograms.
    void update(const Spectrum<Scalar>& periodogram) noexcept { estimator_.update(periodogram); }
    void drain() noexcept { drain_one_frame(estimator_); }
    [[nodiscard]] int delay_frames() const noexcept { return delay_frames_of(estimator_); }
    [[nodiscard]] Framing framing() const noexcept { return estimator_.framing(); }
    [[nodiscard]] NoiseEstimate<Scalar> estimate() const noexcept {
        return estimate_of(estimator_);
    }
    [[nodiscard]] const Spectrum<Scalar>& noise_psd() const noexcept { return estimate().steady; }
    [[nodiscard]] const Spectrum<Scalar>& quick_psd() const noexcept { return estimate().quick; }

    [[nodiscard]] const Estimator& estimator() const noexcept { return estimator_; }
    [[nodiscard]] Estimator& estimator() noexcept { return estimator_; }

    /// How many NaN, infinite or oversized samples were replaced by zero since the last reset.
    [[nodiscard]] std::uint64_t invalid_samples() const noexcept { return stft_.invalid_samples(); }

private:
    template <class OnFrame>
    static constexpr bool is_nothrow =
        std::is_nothrow_invocable_v<OnFrame&, const NoiseFrame<Scalar>&>;

    template <class OnFrame>
    void analyze(const FrameAnalyzer<Scalar>& frame, OnFrame& on_frame) {
        estimator_.update(frame.periodogram());
        periodogram_of(steps_) = frame.periodogram();
        report(on_frame);
    }

    template <class OnFrame>
    void report(OnFrame& on_frame) {
        const std::int64_t frame = steps_++ - delay_frames();
        if (frame < 0) return;
        const Spectrum<Scalar>& periodogram = periodogram_of(frame);
        const NoiseEstimate<Scalar> noise = rule_.complete(estimate(), periodogram);
        const NoiseFrame<Scalar> reported{framing().time_s(frame), noise.steady, *noise.presence,
                                          noise.activity.value_or(0), periodogram};
        on_frame(reported);
    }

    Spectrum<Scalar>& periodogram_of(std::int64_t frame) noexcept {
        return periodograms_[static_cast<std::size_t>(frame % std::ssize(periodograms_))];
    }

    Estimator estimator_;
    Stft<Scalar> stft_;
    detail::PresenceRule<Scalar> rule_;
    std::vector<Spectrum<Scalar>> periodograms_;  // Of the frames that await a late estimator
    std::int64_t steps_ = 0;
    bool ended_ = false;
};

}  // namespace blanch
