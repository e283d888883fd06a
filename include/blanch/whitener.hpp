#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "blanch/core/aligned_run.hpp"
#include "blanch/detail/hop_ring.hpp"
#include "blanch/lpc/whitening_filter.hpp"
#include "blanch/noise/noise_estimator.hpp"
#include "blanch/spectral/stft.hpp"
#include "blanch/whitener_config.hpp"

namespace blanch {

/// Whitens the noise that any estimator finds: for each frame it fits an AR model to the noise
/// PSD and filters that frame's samples with A(z), cross-faded with its neighbours.
template <NoiseEstimator Estimator>
class Whitener {
public:
    using Scalar = typename Estimator::Scalar;
    using Input = std::span<const Scalar>;
    using Output = std::span<Scalar>;

    explicit Whitener(Estimator estimator, const WhitenerConfig& config = {})
        : estimator_(std::move(estimator)),
          config_(checked(config, estimator_.framing())),
          stft_(framing()),
          fitter_(framing(), config.fitter(framing().sample_rate_hz)),
          delay_frames_(delay_frames_of(estimator_)),
          channels_(detail::to_size(config.channels), {{framing().hop_size, 2 + delay_frames_},
                                                       {filter().order(), framing().hop_size}}) {}

    /// The spans have the same length, any length, and may be the same span.
    void process(Input in, Output out) noexcept { process({&in, 1}, {&out, 1}); }

    /// One span for each of `config.channels`, all of the same length.
    void process(std::span<const Input> in, std::span<const Output> out) noexcept {
        assert(in.size() == channels_.size() && out.size() == channels_.size());
        assert(in[0].size() == out[0].size());
        if (ended_) reset();
        for (std::size_t done = 0; done < in[0].size();) {
            const std::size_t count = next_block(in[0].size() - done);
            const Input first = pass(0, in[0].subspan(done, count), out[0].subspan(done, count));
            for (std::size_t c = 1; c < in.size(); ++c) {
                pass(c, in[c].subspan(done, count), out[c].subspan(done, count));
            }
            analyze(first);
            done += count;
        }
    }

    /// Ends the stream and gives its last `latency()` samples. The estimate stays readable;
    /// another flush gives zeros, and `process` starts a new stream.
    void flush(Output tail) noexcept { flush({&tail, 1}); }

    void flush(std::span<const Output> tails) noexcept {
        assert(tails.size() == channels_.size());
        for (const Output tail : tails) std::ranges::fill(tail, Scalar(0));
        if (std::exchange(ended_, true)) return;
        const std::size_t length = (std::min)(latency(), tails[0].size());
        for (std::size_t done = 0; done < length;) {
            const std::size_t count = next_block(length - done);
            const Output first_tail = tails[0].subspan(done, count);
            const Input zeros = pass(0, first_tail, first_tail);
            for (std::size_t c = 1; c < tails.size(); ++c) {
                pass(c, tails[c].subspan(done, count), tails[c].subspan(done, count));
            }
            // Padding is not noise, so the last whole frame's filter serves to the end. Only a
            // signal shorter than a frame is analysed with it.
            if (frames_ == 0) {
                analyze(zeros);
            } else if (at_hop_boundary()) {
                if (drained_++ < delay_frames_) drain_one_frame(estimator_);
                filter_next_hop();
            }
            done += count;
        }
    }

    void reset() noexcept {
        estimator_.reset();
        stft_.reset();
        fitter_.reset();
        for (Channel& channel : channels_) {
            channel.ring.reset();
            channel.filter.reset();
        }
        frames_ = drained_ = 0;
        ended_ = false;
    }

    /// In samples: one frame, plus the estimator's delay.
    [[nodiscard]] std::size_t latency() const noexcept {
        return config_.zero_latency ? 0 : channels_[0].ring.delay();
    }

    /// The newest frame's estimate, one-sided, in power per hertz.
    [[nodiscard]] const Spectrum<Scalar>& noise_psd() const noexcept {
        return estimator_.noise_psd();
    }

    /// The newest frame's monic A(z) and the variance of the noise that it leaves.
    [[nodiscard]] const ArModel& filter() const noexcept { return fitter_.model(); }

    [[nodiscard]] const Estimator& estimator() const noexcept { return estimator_; }
    [[nodiscard]] Framing framing() const noexcept { return estimator_.framing(); }

    /// How many NaN, infinite or oversized samples were replaced by zero since the last reset.
    [[nodiscard]] std::uint64_t invalid_samples() const noexcept {
        std::uint64_t count = stft_.invalid_samples();
        for (const Channel& channel : std::span(channels_).subspan(1)) {
            count += channel.filter.invalid_samples();
        }
        return count;
    }

private:
    struct Channel {
        detail::HopRing<Scalar> ring;
        WhiteningFilter<Scalar> filter;
    };

    static WhitenerConfig checked(const WhitenerConfig& config, const Framing& framing) {
        detail::Checks().also(config.problem(framing)).enforce();
        return config;
    }

    [[nodiscard]] std::size_t next_block(std::size_t wanted) const noexcept {
        return (std::min)(wanted, channels_[0].ring.samples_until_hop());
    }

    [[nodiscard]] bool at_hop_boundary() const noexcept {
        return channels_[0].ring.samples_until_hop() == detail::to_size(framing().hop_size);
    }

    /// Moves a block through a channel, and returns a copy of `in` that `out` cannot overwrite.
    Input pass(std::size_t channel, Input in, Output out) noexcept {
        const Input kept = channels_[channel].ring.exchange(in, out);
        if (config_.zero_latency) channels_[channel].filter.process(kept, out);
        return kept;
    }

    void analyze(Input block) noexcept {
        stft_.process(block, [this](const FrameAnalyzer<Scalar>& frame) {
            estimator_.update(frame.periodogram());
            filter_next_hop();
        });
    }

    void filter_next_hop() noexcept {
        if (++frames_ <= delay_frames_) return;
        // The quick PSD describes its own frame; samples yet to come are closer to the steady one.
        const ArModel& model =
            fitter_.fit(config_.zero_latency ? estimator_.noise_psd() : quick_psd_of(estimator_));
        const bool normalise = config_.unit_noise && model.variance > 0;
        const double gain = normalise ? 1 / std::sqrt(model.variance) : 1;
        for (Channel& channel : channels_) {
            channel.filter.fade_to(model, gain);
            if (config_.zero_latency) continue;
            if (frames_ == delay_frames_ + 1) channel.filter.finish_fade();
            channel.filter.process(channel.ring.oldest_hop(), channel.ring.oldest_hop());
        }
    }

    Estimator estimator_;
    WhitenerConfig config_;
    Stft<Scalar> stft_;
    ArFitter<Scalar> fitter_;
    int delay_frames_;
    std::vector<Channel> channels_;
    std::int64_t frames_ = 0;
    std::int64_t drained_ = 0;
    bool ended_ = false;
};

}  // namespace blanch
