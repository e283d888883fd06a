#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "blanch/noise/detail/snr_meter.hpp"
#include "blanch/noise/detail/voice_calibration.hpp"
#include "blanch/noise_stream.hpp"

namespace blanch {

struct DetectionFrame {
    double time_s = 0;    ///< The frame's centre in the input
    double presence = 0;  ///< The probability that the frame holds the signal
    /// The frame's estimated signal power over its estimated noise power, from -60 to 120.
    double snr_db = 0;

    bool operator==(const DetectionFrame&) const = default;
};

/// Finds whatever the estimator takes for the signal: a voice, or any event. It has the life cycle
/// of `NoiseStream`.
template <NoiseEstimator Estimator>
class Detector {
public:
    using Scalar = typename Estimator::Scalar;

    explicit Detector(Estimator estimator)
        : stream_(std::move(estimator)),
          calibration_(framing()),
          keep_doubt_(framing().decay(settling_s)) {}

    /// Calls `on_frame(const DetectionFrame&)` for each frame that `in` completes.
    template <std::invocable<const DetectionFrame&> OnFrame>
    void process(std::span<const Scalar> in, OnFrame&& on_frame) noexcept(is_nothrow<OnFrame>) {
        if (ended_) reset();
        stream_.process(in, [&](const NoiseFrame<Scalar>& frame) { on_frame(judge(frame)); });
    }

    /// Ends the stream and reports the frames that are left. `snr_db()` stays readable.
    template <std::invocable<const DetectionFrame&> OnFrame>
    void flush(OnFrame&& on_frame) noexcept(is_nothrow<OnFrame>) {
        ended_ = true;
        stream_.flush([&](const NoiseFrame<Scalar>& frame) { on_frame(judge(frame)); });
    }

    /// The one-call form: a whole signal, from a fresh start.
    std::vector<DetectionFrame> run(std::span<const Scalar> signal) {
        std::vector<DetectionFrame> frames;
        const auto keep = [&](const DetectionFrame& frame) { frames.push_back(frame); };
        reset();
        process(signal, keep);
        flush(keep);
        return frames;
    }

    void reset() noexcept {
        stream_.reset();
        meter_.reset();
        calibration_.reset();
        doubt_ = 1;
        least_dc_ = (std::numeric_limits<double>::max)();
        ended_ = false;
    }

    /// The signal's energy over the noise's in the stream so far, pauses included. Empty while
    /// there has been only digital silence.
    [[nodiscard]] std::optional<double> snr_db() const noexcept { return meter_.snr_db(); }

    /// Samples from the start of a frame until it is reported.
    [[nodiscard]] std::size_t latency() const noexcept { return stream_.latency(); }
    [[nodiscard]] Framing framing() const noexcept { return stream_.framing(); }
    [[nodiscard]] const Spectrum<Scalar>& noise_psd() const noexcept { return stream_.noise_psd(); }
    [[nodiscard]] const Estimator& estimator() const noexcept { return stream_.estimator(); }

    /// How many NaN, infinite or oversized samples were replaced by zero since the last reset.
    [[nodiscard]] std::uint64_t invalid_samples() const noexcept {
        return stream_.invalid_samples();
    }

private:
    template <class OnFrame>
    static constexpr bool is_nothrow = std::is_nothrow_invocable_v<OnFrame&, const DetectionFrame&>;

    // At first the network takes some of a talker for noise.
    static constexpr double settling_s = 0.6;

    DetectionFrame judge(const NoiseFrame<Scalar>& frame) noexcept {
        const Spectrum<Scalar>& power = frame.periodogram;
        if (detail::PeriodogramFloor<Scalar>::of(detail::as_span(power)).is_silent()) {
            calibration_.reset();
            return {frame.time_s, 0, detail::bounded_snr_db(0, 0)};
        }
        // A Wiener-like gain is the signal's expected share of a bin's power. The rest is noise,
        // with the knocks and gusts that a smoothed PSD misses.
        const NoiseEstimate<Scalar> own = stream_.estimate();
        const Index bins = audible_bins(power);
        const auto total = [bins](const auto& spectrum) -> double {
            return spectrum.tail(bins).sum();
        };
        const double signal = own.gain != nullptr
                                  ? total(*own.gain * power)
                                  : total(frame.presence * (power - frame.psd).cwiseMax(Scalar(0)));
        const double noise = total(frame.psd);
        const bool is_speech = own.signal == Signal::speech;
        if (is_speech && own.gain != nullptr) {
            // Under a voice, what the gain removes holds more of that voice than the PSD does.
            const double removed = total((1 - *own.gain) * power);
            const double background = std::lerp(removed, noise, double{frame.activity});
            // The floor keeps it clear of the denormal range.
            doubt_ = (std::max)(doubt_ * keep_doubt_, 1e-9);
            meter_.add_speech(signal, removed, background, 1 - doubt_);
        } else {
            meter_.add(signal, noise);
        }
        const double presence = is_speech ? calibration_.next(frame.activity) : frame.activity;
        return {frame.time_s, presence, detail::bounded_snr_db(signal, noise)};
    }

    /// An offset is neither signal nor noise. It fills two bins, and unlike a rumble never fades.
    Index audible_bins(const Spectrum<Scalar>& power) noexcept {
        least_dc_ = (std::min<double>)(least_dc_, power[0]);
        return power.size() - (power[0] / 4 < least_dc_ ? 2 : 0);
    }

    NoiseStream<Estimator> stream_;
    detail::VoiceCalibration calibration_;
    double keep_doubt_;
    detail::SnrMeter meter_;
    double doubt_ = 1;
    double least_dc_ = (std::numeric_limits<double>::max)();
    bool ended_ = false;
};

}  // namespace blanch
