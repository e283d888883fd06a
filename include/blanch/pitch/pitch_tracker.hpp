#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "blanch/core/aligned_run.hpp"
#include "blanch/core/detail/visit.hpp"
#include "blanch/models/model.hpp"
#include "blanch/pitch/detail/framewise_pitch.hpp"
#include "blanch/pitch/detail/mains_canceller.hpp"
#include "blanch/pitch/detail/recent_samples.hpp"
#include "blanch/pitch/detail/smoothed_pitch.hpp"
#include "blanch/spectral/detail/resampler.hpp"

namespace blanch {

/// Stands in for a whitener where the noise is white already.
template <Sample T>
struct NoWhitening {
    using Scalar = T;

    void process(std::span<const T> in, std::span<T> out) noexcept {
        if (in.data() != out.data()) std::ranges::copy(in, out.begin());
    }
    void flush(std::span<T> /*tail*/) noexcept {}
    void reset() noexcept {}
    [[nodiscard]] std::size_t latency() const noexcept { return 0; }
};

/// Samples at any rate in, the pitch every 10 ms out. The input is resampled to `pitch_rate_hz`,
/// whitened there, and searched for harmonics. `PitchConfig::cancel_hum` says whether mains
/// hum is subtracted first.
template <AudioProcessor Whitening>
class PitchTracker {
public:
    using Scalar = typename Whitening::Scalar;

    /// The whitener runs at `pitch_rate_hz`, not at the rate of the input.
    PitchTracker(Whitening whitener, const PitchConfig& config)
        : config_(checked(config, whitener)),
          cancels_hum_(config.cancel_hum.value_or(config.preset != Preset::paper &&
                                                  !std::same_as<Whitening, NoWhitening<Scalar>>)),
          resampler_(config.sample_rate_hz, pitch_rate_hz),
          whitener_(std::move(whitener)),
          whitener_tail_(whitener_.latency()),
          analysis_(config.preset == Preset::paper ? Analysis(Framewise(config))
                                                   : Analysis(Smoothed(config))),
          past_(detail::visit_either(analysis_, [](const auto& method) { return method.past(); })),
          future_(
              detail::visit_either(analysis_, [](const auto& method) { return method.future(); })),
          whitened_(detail::to_size(past_ + future_)),
          plain_(detail::to_size(past_ + wait())) {
        if constexpr (requires { whitener_.estimator(); })
            take_noise_sample_of(whitener_.estimator());
        reset();
    }

    /// Calls `on_frame(const PitchFrame&)` for each frame that `in` completes.
    template <std::invocable<const PitchFrame&> OnFrame>
    void process(std::span<const Scalar> in, OnFrame&& on_frame) noexcept(is_nothrow<OnFrame>) {
        if (ended_) reset();
        samples_ += std::ssize(in);
        whiten(in, on_frame);
    }

    /// Ends the stream and reports the frames up to its end. Another flush reports nothing, and
    /// `process` starts a new stream.
    template <std::invocable<const PitchFrame&> OnFrame>
    void flush(OnFrame&& on_frame) noexcept(is_nothrow<OnFrame>) {
        if (std::exchange(ended_, true)) return;
        auto padding =
            detail::to_size(std::llround(resampler_.lookahead_s() * config_.sample_rate_hz));
        for (; padding > 0; --padding) whiten(std::span(zeros).first(1), on_frame);
        whitener_.flush(std::span(whitener_tail_));
        for (std::span<const Scalar> tail = whitener_tail_; next_frame_ < frames_in_input();) {
            const std::size_t count =
                tail.empty() ? until_frame_ : (std::min)(tail.size(), until_frame_);
            const std::span<const Scalar> silence = std::span(zeros).first(count);
            advance(tail.empty() ? silence : tail.first(count), silence, on_frame);
            if (!tail.empty()) tail = tail.subspan(count);
        }
    }

    /// The one-call form: a whole signal, from a fresh start.
    std::vector<PitchFrame> run(std::span<const Scalar> signal) {
        std::vector<PitchFrame> track;
        const auto keep = [&](const PitchFrame& frame) { track.push_back(frame); };
        reset();
        process(signal, keep);
        flush(keep);
        return track;
    }

    void reset() noexcept {
        resampler_.reset();
        mains_.reset();
        whitener_.reset();
        detail::visit_either(analysis_, [](auto& method) { method.reset(); });
        // The method sees every hop, so the first frames that it completes lie before time zero.
        next_frame_ = -((wait() - 1) / detail::pitch_hop);
        until_frame_ = detail::to_size(wait() + next_frame_ * detail::pitch_hop);
        whitened_.reset();
        plain_.reset();
        samples_ = 0;
        ended_ = false;
    }

    /// How many samples of input past a frame's `time_s` it takes, at most, until it is reported.
    [[nodiscard]] std::size_t latency() const noexcept {
        const double delay_s =
            static_cast<double>(wait()) / pitch_rate_hz + resampler_.lookahead_s();
        return static_cast<std::size_t>(std::ceil(delay_s * config_.sample_rate_hz - 1e-6));
    }

    /// If the estimator has a noise sample, what that holds is no pitch, even a tone on its own.
    /// The constructor does this for a whitener that shows its `estimator()`.
    template <class Estimator>
    void take_noise_sample_of(const Estimator& estimator) {
        if constexpr (requires { estimator.adapted_model(); }) {
            auto* smoothed = std::get_if<Smoothed>(&analysis_);
            if (smoothed == nullptr || !estimator.is_adapted()) return;
            const std::shared_ptr<const Model> model = estimator.adapted_model();
            if (!model || !model->noise_print || !model->has_noise_sample()) return;
            smoothed->set_noise_sample(*model->noise_print);
        }
    }

    /// Whether mains hum has been subtracted since the last reset. The whitener has then heard less
    /// noise than a sample of the input holds.
    [[nodiscard]] bool has_cancelled_hum() const noexcept { return mains_.has_cancelled(); }

    [[nodiscard]] const Whitening& whitener() const noexcept { return whitener_; }

    /// How many NaN, infinite or oversized samples were replaced by zero since the last reset.
    [[nodiscard]] std::uint64_t invalid_samples() const noexcept {
        return resampler_.invalid_samples();
    }

private:
    using Framewise = detail::FramewisePitch<Scalar>;
    using Smoothed = detail::SmoothedPitch<Scalar>;
    using Analysis = std::variant<Framewise, Smoothed>;

    static constexpr std::array<Scalar, detail::pitch_hop> zeros{};

    template <class OnFrame>
    static constexpr bool is_nothrow = std::is_nothrow_invocable_v<OnFrame&, const PitchFrame&>;

    static PitchConfig checked(const PitchConfig& config, const Whitening& whitener) {
        detail::Checks checks;
        checks.also(config.problem());
        if constexpr (requires { whitener.framing(); }) {
            checks.also(detail::pitch_whitener_problem(whitener.framing()));
        }
        checks.enforce();
        return config;
    }

    /// Samples at `pitch_rate_hz` from a frame's time until it is complete.
    [[nodiscard]] std::int64_t wait() const noexcept {
        return future_ + std::ssize(whitener_tail_);
    }

    /// How many frames lie before the end of the input so far.
    [[nodiscard]] std::int64_t frames_in_input() const noexcept {
        const auto scaled = static_cast<double>(samples_ * detail::pitch_frames_per_s);
        return static_cast<std::int64_t>(std::ceil(scaled / config_.sample_rate_hz - 1e-7));
    }

    /// Takes a hop at most.
    std::span<const Scalar> without_hum(std::span<const Scalar> samples) noexcept {
        if (!cancels_hum_) return samples;
        const std::span<Scalar> cleaned = std::span(cleaned_).first(samples.size());
        mains_.process(samples, cleaned);
        return cleaned;
    }

    template <class OnFrame>
    void whiten(std::span<const Scalar> in, OnFrame& on_frame) {
        resampler_.process(in, [&](std::span<const Scalar> block) {
            while (!block.empty()) {
                const std::span<const Scalar> plain =
                    without_hum(block.first((std::min)(block.size(), until_frame_)));
                const std::span<Scalar> whitened = std::span(scratch_).first(plain.size());
                whitener_.process(plain, whitened);
                advance(whitened, plain, on_frame);
                block = block.subspan(plain.size());
            }
        });
    }

    /// Takes the whitener's output and its input, up to the end of the next frame at most.
    template <class OnFrame>
    void advance(std::span<const Scalar> whitened, std::span<const Scalar> plain,
                 OnFrame& on_frame) {
        whitened_.push(whitened);
        plain_.push(plain);
        until_frame_ -= plain.size();
        if (until_frame_ > 0) return;
        until_frame_ = detail::pitch_hop;

        PitchFrame frame = detail::visit_either(analysis_, [this](auto& method) {
            const detail::ScopedFlushDenormals no_denormals;
            return method.estimate(whitened_.samples(),
                                   plain_.samples().first(whitened_.samples().size()));
        });
        frame.time_s = static_cast<double>(next_frame_++) / detail::pitch_frames_per_s;
        if (frame.f0_hz > 0) frame.f0_hz = std::clamp(frame.f0_hz, config_.min_hz, config_.max_hz);
        if (frame.time_s >= 0) on_frame(std::as_const(frame));
    }

    PitchConfig config_;
    bool cancels_hum_;
    detail::Resampler<Scalar> resampler_;
    detail::MainsCanceller<Scalar> mains_;
    Whitening whitener_;
    std::vector<Scalar> whitener_tail_;
    Analysis analysis_;
    int past_;
    int future_;
    std::array<Scalar, detail::pitch_hop> cleaned_{};
    std::array<Scalar, detail::pitch_hop> scratch_{};
    detail::RecentSamples<Scalar> whitened_;
    detail::RecentSamples<Scalar>
        plain_;  // longer by the whitener's latency, so both start together
    std::size_t until_frame_ = 0;
    std::int64_t next_frame_ = 0;
    std::int64_t samples_ = 0;
    bool ended_ = false;
};

}  // namespace blanch
