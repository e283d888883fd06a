#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "blanch/core/aligned_run.hpp"
#include "blanch/pitch/framewise_pitch.hpp"
#include "blanch/pitch/smoothed_pitch.hpp"
#include "blanch/spectral/frame_buffer.hpp"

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
/// whitened there, and searched for harmonics.
template <AudioProcessor Whitening>
class PitchTracker {
public:
    using Scalar = typename Whitening::Scalar;

    /// The whitener runs at `pitch_rate_hz`, not at the rate of the input.
    PitchTracker(Whitening whitener, const PitchConfig& config)
        : config_(checked(config, whitener)),
          resampler_(config.sample_rate_hz, pitch_rate_hz),
          whitener_(std::move(whitener)),
          whitener_tail_(whitener_.latency()),
          method_(config.preset == Preset::paper ? Method(Framewise(config))
                                                 : Method(Smoothed(config))),
          past_(with_method([](const auto& method) { return method.past(); })),
          future_(with_method([](const auto& method) { return method.future(); })),
          frames_(past_ + future_, detail::pitch_hop) {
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
        feed_zeros(std::llround(resampler_.lookahead_s() * config_.sample_rate_hz),
                   [&](std::span<const Scalar> zeros) { whiten(zeros, on_frame); });
        whitener_.flush(std::span(whitener_tail_));
        analyze(whitener_tail_, on_frame);
        feed_zeros(future_ + detail::pitch_hop,
                   [&](std::span<const Scalar> zeros) { analyze(zeros, on_frame); });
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
        whitener_.reset();
        with_method([](auto& method) { method.reset(); });
        // The method sees every hop, so the first frames that it completes lie before time zero.
        next_frame_ = -((wait() - 1) / detail::pitch_hop);
        const std::int64_t until_first = wait() + next_frame_ * detail::pitch_hop;
        frames_.reset();
        feed_zeros(past_ + future_ - until_first, [this](std::span<const Scalar> zeros) {
            frames_.process(zeros, [](std::span<const Scalar>) {});
        });
        samples_ = 0;
        ended_ = false;
    }

    /// How many samples of input past a frame's `time_s` it takes, at most, until it is reported.
    [[nodiscard]] std::size_t latency() const noexcept {
        const double delay_s =
            static_cast<double>(wait()) / pitch_rate_hz + resampler_.lookahead_s();
        return static_cast<std::size_t>(std::ceil(delay_s * config_.sample_rate_hz - 1e-6));
    }

    [[nodiscard]] const Whitening& whitener() const noexcept { return whitener_; }

    /// How many NaN, infinite or oversized samples were replaced by zero since the last reset.
    [[nodiscard]] std::uint64_t invalid_samples() const noexcept {
        return resampler_.invalid_samples();
    }

private:
    using Framewise = detail::FramewisePitch<Scalar>;
    using Smoothed = detail::SmoothedPitch<Scalar>;
    using Method = std::variant<Framewise, Smoothed>;

    template <class OnFrame>
    static constexpr bool is_nothrow = std::is_nothrow_invocable_v<OnFrame&, const PitchFrame&>;

    static PitchConfig checked(const PitchConfig& config, const Whitening& whitener) {
        detail::Checks checks;
        checks.also(config.problem());
        if constexpr (requires { whitener.framing(); }) {
            const double rate_hz = whitener.framing().sample_rate_hz;
            checks.that(rate_hz == pitch_rate_hz,
                        "the whitener runs at " + detail::to_text(rate_hz) +
                            " Hz, but a pitch tracker needs one at pitch_rate_hz, 8000");
        }
        checks.enforce();
        return config;
    }

    template <class Sink>
    static void feed_zeros(std::int64_t count, const Sink& sink) {
        static constexpr std::array<Scalar, detail::pitch_hop> zeros{};
        for (; count > 0; count -= detail::pitch_hop) {
            sink(std::span(zeros).first(
                detail::to_size((std::min)(count, std::int64_t{detail::pitch_hop}))));
        }
    }

    // Unlike `std::visit`, this has no way to throw.
    template <class Action>
    auto with_method(const Action& action) noexcept {
        auto* framewise = std::get_if<Framewise>(&method_);
        return framewise != nullptr ? action(*framewise) : action(*std::get_if<Smoothed>(&method_));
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

    template <class OnFrame>
    void whiten(std::span<const Scalar> in, OnFrame& on_frame) {
        resampler_.process(in, [&](std::span<Scalar> block) {
            whitener_.process(std::span<const Scalar>(block), block);
            analyze(block, on_frame);
        });
    }

    template <class OnFrame>
    void analyze(std::span<const Scalar> whitened, OnFrame& on_frame) {
        frames_.process(whitened, [&](std::span<const Scalar> samples) {
            PitchFrame frame = with_method([&](auto& method) {
                const detail::ScopedFlushDenormals no_denormals;
                return method.estimate(samples);
            });
            frame.time_s = static_cast<double>(next_frame_++) / detail::pitch_frames_per_s;
            if (frame.time_s < 0 || (ended_ && next_frame_ > frames_in_input())) return;
            if (frame.f0_hz > 0)
                frame.f0_hz = std::clamp(frame.f0_hz, config_.min_hz, config_.max_hz);
            on_frame(std::as_const(frame));
        });
    }

    PitchConfig config_;
    detail::Resampler<Scalar> resampler_;
    Whitening whitener_;
    std::vector<Scalar> whitener_tail_;
    Method method_;
    int past_;
    int future_;
    FrameBuffer<Scalar> frames_;
    std::int64_t next_frame_ = 0;
    std::int64_t samples_ = 0;
    bool ended_ = false;
};

}  // namespace blanch
