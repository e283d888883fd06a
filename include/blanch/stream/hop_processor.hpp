#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "blanch/core/aligned_run.hpp"
#include "blanch/noise/noise_estimator.hpp"
#include "blanch/noise/noise_sample.hpp"
#include "blanch/spectral/detail/linked_stft.hpp"
#include "blanch/stream/detail/hop_ring.hpp"

namespace blanch {
namespace detail {

/// A stage that serves several channels, and may filter samples at once instead of hop by hop.
template <class Stage, class T>
concept PerChannelStage = requires(Stage stage, std::size_t channel, std::span<T> samples) {
    stage.rewrite(samples, channel);
    stage.pass_at_once(samples, samples, channel);
    { stage.is_immediate() } -> std::same_as<bool>;
};

/// A stage that observes and rewrites all channels together. Their estimator hears them all.
template <class Stage, class T>
concept PoolingStage = requires(Stage stage, const LinkedStft<T>& stft,
                                std::span<const std::span<T>> hops) {
    stage.observe(stft);
    stage.rewrite(hops);
};

}  // namespace detail

/// The life cycle of a processor that rewrites audio, hop by hop, from the noise in its first
/// channel or, for an enhancer, in all.
///
/// `Stage` is not for users to write, and may change. It is built from the framing, the estimator's
/// delay in frames and a config. It has
/// - `observe(frame)`, called for each frame from -1 on, the one that ends with the first hop;
/// - `estimate(noise)`, called in turn for each frame that lies within the signal;
/// - `rewrite`, as one of the two concepts above has it, called next with the first half of that
///   frame, and again for each later hop;
/// - `reset()`, and `extra_hops`, by which its output lags.
template <NoiseEstimator Estimator, class Stage>
class HopProcessor {
public:
    using Scalar = typename Estimator::Scalar;
    using Input = std::span<const Scalar>;
    using Output = std::span<Scalar>;

    /// The spans have the same length, any length, and may be the same span.
    void process(Input in, Output out) noexcept { process({&in, 1}, {&out, 1}); }

    /// One span for each channel, all of the same length. Anything else, such as interleaved
    /// channels in one span, fails an assertion; without assertions it gives silence.
    void process(std::span<const Input> in, std::span<const Output> out) noexcept {
        if (!fits(in, out)) return silence(out);
        if (ended_) reset();
        pass(in, out, in[0].size());
    }

    /// Ends the stream and gives its last `latency()` samples. The estimate stays readable;
    /// another flush gives zeros, and `process` starts a new stream.
    void flush(Output tail) noexcept { flush({&tail, 1}); }

    void flush(std::span<const Output> tails) noexcept {
        silence(tails);
        if (!fits(tails, tails) || std::exchange(ended_, true)) return;
        pass(tails, tails, (std::min)(latency(), tails[0].size()));
    }

    void reset() noexcept {
        estimator_.reset();
        stft_.reset();
        for (detail::HopRing<Scalar>& ring : rings_) ring.reset();
        stage_.reset();
        ended_ = false;
        start();
    }

    /// Starts a new stream that knows the noise in this sample; `reset` keeps it. Fails, naming the
    /// cause, if nothing can be learnt; a bad sample leaves the stream as it was. It allocates.
    void adapt_to(Input sample) requires AdaptingNoiseEstimator<Estimator> {
        detail::Checks().also(noise_sample_problem(sample, framing().sample_rate_hz)).enforce();
        reset();
        if (!estimator_.adapt_to(sample))
            fail("this method, preset or model takes no noise sample");
    }

    /// In samples.
    [[nodiscard]] std::size_t latency() const noexcept {
        if constexpr (is_linked) {
            if (stage_.is_immediate()) return 0;
        }
        return rings_[0].delay() + detail::to_size(Stage::extra_hops * framing().hop_size);
    }

    /// The newest frame's estimate, one-sided, in power per hertz.
    [[nodiscard]] const Spectrum<Scalar>& noise_psd() const noexcept {
        return estimator_.noise_psd();
    }

    [[nodiscard]] const Estimator& estimator() const noexcept { return estimator_; }
    [[nodiscard]] Framing framing() const noexcept { return estimator_.framing(); }

    /// How many NaN, infinite or oversized samples were replaced by zero since the last reset.
    [[nodiscard]] std::uint64_t invalid_samples() const noexcept { return stft_.invalid_samples(); }

protected:
    template <class Config>
    HopProcessor(Estimator estimator, const Config& config, int channels = 1)
        : estimator_(checked(std::move(estimator), config)),
          delay_frames_(delay_frames_of(estimator_)),
          stft_(framing(), is_pooling ? channels : 1),
          rings_(detail::to_size(channels), {framing().hop_size, 2 + delay_frames_}),
          hops_(rings_.size()),
          stage_(framing(), delay_frames_, config) {
        start();
    }

    [[nodiscard]] const Stage& stage() const noexcept { return stage_; }
    [[nodiscard]] Stage& stage() noexcept { return stage_; }

private:
    static constexpr bool is_linked = detail::PerChannelStage<Stage, Scalar>;
    static constexpr bool is_pooling = detail::PoolingStage<Stage, Scalar>;

    template <class Config>
    static Estimator checked(Estimator estimator, const Config& config) {
        detail::Checks().also(config.problem(estimator.framing())).enforce();
        return estimator;
    }

    // The empty ring supplies the zeros that frame -1 starts with.
    void start() noexcept {
        stft_.lead_in(rings_[0].oldest_hop());
        newest_ = -2;
        learnt_ = 0;
    }

    template <class Samples>
    [[nodiscard]] bool fits(std::span<const Samples> in,
                            std::span<const Output> out) const noexcept {
        bool spans_fit = in.size() == rings_.size() && out.size() == rings_.size();
        for (std::size_t channel = 0; spans_fit && channel < in.size(); ++channel) {
            spans_fit = (std::min)(in[channel].size(), out[channel].size()) >= in[0].size();
        }
        assert(spans_fit);
        return spans_fit;
    }

    static void silence(std::span<const Output> channels) noexcept {
        for (const Output samples : channels) std::ranges::fill(samples, Scalar(0));
    }

    template <class Samples>
    void pass(std::span<const Samples> in, std::span<const Output> out,
              std::size_t length) noexcept {
        for (std::size_t done = 0; done < length;) {
            const std::size_t count = (std::min)(length - done, rings_[0].samples_until_hop());
            for (std::size_t channel = rings_.size(); channel-- > 0;) {
                const Output block = out[channel].subspan(done, count);
                // The ring's copy, since `out` may overwrite `in`.
                const Input kept =
                    rings_[channel].exchange(in[channel].subspan(done, count), block);
                if constexpr (is_linked) {
                    if (stage_.is_immediate()) stage_.pass_at_once(kept, block, channel);
                }
                if (channel < stft_.channels()) stft_.process(kept, channel, [this] { advance(); });
            }
            done += count;
        }
    }

    void advance() noexcept {
        if constexpr (is_pooling) {
            stage_.observe(stft_);
        } else {
            stage_.observe(stft_.frame(0));
        }
        if (++newest_ < 0) return;
        const std::int64_t due = newest_ - delay_frames_;
        // Padding is not noise. Only a signal shorter than a frame is analysed with it.
        if (!ended_ || learnt_ == 0) {
            estimator_.update(stft_.periodogram());
            ++learnt_;
        } else if (due < learnt_) {
            drain_one_frame(estimator_);
        }
        if (due < 0) return;
        if (due < learnt_) stage_.estimate(estimate_of(estimator_));
        for (std::size_t channel = 0; channel < rings_.size(); ++channel) {
            hops_[channel] = rings_[channel].oldest_hop();
            if constexpr (is_linked) stage_.rewrite(hops_[channel], channel);
        }
        if constexpr (is_pooling) stage_.rewrite(hops_);
    }

    Estimator estimator_;
    int delay_frames_;
    detail::LinkedStft<Scalar> stft_;
    std::vector<detail::HopRing<Scalar>> rings_;
    std::vector<Output> hops_;  // Valid only within `advance`
    Stage stage_;
    std::int64_t newest_ = 0;  // The last frame analysed
    std::int64_t learnt_ = 0;  // How many frames the estimator has had
    bool ended_ = false;
};

}  // namespace blanch
