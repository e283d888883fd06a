#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <span>
#include <utility>

#include "blanch/core/aligned_run.hpp"
#include "blanch/detail/hop_ring.hpp"
#include "blanch/noise/noise_estimator.hpp"
#include "blanch/spectral/stft.hpp"

namespace blanch::detail {

/// The noise in one frame, as an estimator gives it.
template <Sample T>
struct FrameNoise {
    const Spectrum<T>& steady;
    const Spectrum<T>& quick;
};

/// The life cycle of a processor that rewrites one channel, hop by hop, from a noise estimate.
/// `Stage` is built from the framing, the estimator's delay in frames and a config. It has
/// - `observe(frame)`, called for each frame from -1 on, the one that ends with the first hop;
/// - `estimate(noise)`, called in turn for each frame that lies within the signal;
/// - `rewrite(hop)`, called next with the first half of that frame, and again for each later hop;
/// - `reset()`, and `extra_hops`, by which its output lags.
template <NoiseEstimator Estimator, class Stage>
class HopProcessor {
public:
    using Scalar = typename Estimator::Scalar;

    /// The spans have the same length, any length, and may be the same span.
    void process(std::span<const Scalar> in, std::span<Scalar> out) noexcept {
        assert(in.size() == out.size());
        if (ended_) reset();
        pass(in, out);
    }

    /// Ends the stream and gives its last `latency()` samples. The estimate stays readable;
    /// another flush gives zeros, and `process` starts a new stream.
    void flush(std::span<Scalar> tail) noexcept {
        std::ranges::fill(tail, Scalar(0));
        if (std::exchange(ended_, true)) return;
        tail = tail.first((std::min)(latency(), tail.size()));
        pass(tail, tail);
    }

    void reset() noexcept {
        estimator_.reset();
        stft_.reset();
        ring_.reset();
        stage_.reset();
        ended_ = false;
        start();
    }

    /// In samples.
    [[nodiscard]] std::size_t latency() const noexcept {
        return ring_.delay() + to_size(Stage::extra_hops * framing().hop_size);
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
    HopProcessor(Estimator estimator, const Config& config)
        : estimator_(checked(std::move(estimator), config)),
          delay_frames_(delay_frames_of(estimator_)),
          stft_(framing()),
          ring_(framing().hop_size, 2 + delay_frames_),
          stage_(framing(), delay_frames_, config) {
        start();
    }

private:
    template <class Config>
    static Estimator checked(Estimator estimator, const Config& config) {
        Checks().also(config.problem(estimator.framing())).enforce();
        return estimator;
    }

    // The empty ring supplies the zeros that frame -1 starts with.
    void start() noexcept {
        stft_.process(ring_.oldest_hop(), [](const FrameAnalyzer<Scalar>& /*frame*/) {});
        newest_ = -2;
        learnt_ = 0;
    }

    void pass(std::span<const Scalar> in, std::span<Scalar> out) noexcept {
        for (std::size_t done = 0; done < in.size();) {
            const std::size_t count = (std::min)(in.size() - done, ring_.samples_until_hop());
            stft_.process(ring_.exchange(in.subspan(done, count), out.subspan(done, count)),
                          [this](const FrameAnalyzer<Scalar>& frame) { advance(frame); });
            done += count;
        }
    }

    void advance(const FrameAnalyzer<Scalar>& frame) noexcept {
        stage_.observe(frame);
        if (++newest_ < 0) return;
        const std::int64_t due = newest_ - delay_frames_;
        // Padding is not noise. Only a signal shorter than a frame is analysed with it.
        if (!ended_ || learnt_ == 0) {
            estimator_.update(frame.periodogram());
            ++learnt_;
        } else if (due < learnt_) {
            drain_one_frame(estimator_);
        }
        if (due < 0) return;
        if (due < learnt_) stage_.estimate({estimator_.noise_psd(), quick_psd_of(estimator_)});
        stage_.rewrite(ring_.oldest_hop());
    }

    Estimator estimator_;
    int delay_frames_;
    Stft<Scalar> stft_;
    HopRing<Scalar> ring_;
    Stage stage_;
    std::int64_t newest_ = 0;  // The last frame analysed
    std::int64_t learnt_ = 0;  // How many frames the estimator has had
    bool ended_ = false;
};

}  // namespace blanch::detail
