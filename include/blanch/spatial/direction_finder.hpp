#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "blanch/spatial/array_stream.hpp"
#include "blanch/spatial/detail/azimuth_scan.hpp"
#include "blanch/spatial/detail/azimuth_track.hpp"
#include "blanch/spatial/detail/copy_finder.hpp"
#include "blanch/spatial/detail/fault_tally.hpp"
#include "blanch/spatial/detail/steady_source.hpp"
#include "blanch/spatial/direction_config.hpp"
#include "blanch/spatial/direction_frame.hpp"
#include "blanch/spatial/noise_covariance_tracker.hpp"

namespace blanch {

/// Finds the azimuth of whatever the estimator takes for the signal, in each block of 128 ms, after
/// whitening the noise across the microphones.
template <NoiseEstimator Estimator>
class DirectionFinder {
public:
    using Scalar = typename Estimator::Scalar;
    using Input = ArraySamples<Scalar>;

    DirectionFinder(Estimator estimator, DirectionConfig config)
        : config_(checked(std::move(config), estimator.framing())),
          half_plane_(half_plane_of(config_.microphones)),
          stream_(std::move(estimator), static_cast<int>(channels())),
          noise_(framing(), static_cast<int>(channels())),
          block_(framing(), detail::to_index(channels())),
          whitened_(block_),
          scan_(config_, framing()),
          copies_(half_plane_.has_value()),
          track_(config_.tracking) {}

    /// Calls `on_frame(const DirectionFrame&)` for each block that `in` completes. Anything but a
    /// span for each microphone, all of one length, fails an assertion; without assertions it is
    /// ignored.
    template <std::invocable<const DirectionFrame&> OnFrame>
    void process(Input in, OnFrame&& on_frame) noexcept(is_nothrow<OnFrame>) {
        if (ended_) reset();
        if (in.size() == channels() && detail::have_one_length(in)) samples_ += in[0].size();
        stream_.process(in, [&](const ArrayFrame<Scalar>& frame) { add(frame, on_frame); });
    }

    /// Ends the stream and reports the blocks that are left, a partial one too. Another flush
    /// reports nothing, and `process` starts a new stream.
    template <std::invocable<const DirectionFrame&> OnFrame>
    void flush(OnFrame&& on_frame) noexcept(is_nothrow<OnFrame>) {
        ended_ = true;
        stream_.flush([&](const ArrayFrame<Scalar>& frame) {
            if (!is_cut_off(frame) || (blocks_ == 0 && block_.frames() == 0)) add(frame, on_frame);
        });
        if (block_.frames() > 0) on_frame(judge_block());
    }

    /// The one-call form: a whole recording, from a fresh start. Fails if its channels do not match
    /// the microphones.
    std::vector<DirectionFrame> run(Input recording) {
        detail::Checks()
            .also(config_.problem(recording.size()))
            .that(detail::have_one_length(recording), "the channels differ in length")
            .enforce();
        std::vector<DirectionFrame> frames;
        const auto keep = [&](const DirectionFrame& frame) { frames.push_back(frame); };
        reset();
        process(recording, keep);
        flush(keep);
        return frames;
    }

    /// Starts a new stream that knows the noise in this sample, recorded by the same microphones;
    /// `reset` keeps it. The estimator learns too, if it can. Fails on an `array_sample_problem`.
    /// This call allocates.
    void adapt_to(Input sample) {
        noise_.adapt_to(sample);
        if constexpr (AdaptingNoiseEstimator<Estimator>) {
            stream_.estimator().adapt_to(typical_channel(sample));
        }
        reset();
    }

    void reset() noexcept {
        stream_.reset();
        noise_.reset();
        block_.reset();
        whitened_.reset();
        copies_.reset();
        track_.reset();
        steady_ = {};
        faults_ = {};
        samples_ = 0;
        blocks_ = 0;
        ended_ = false;
    }

    /// Samples from the start of a block until it is reported, at most.
    [[nodiscard]] std::size_t latency() const noexcept {
        const double block_size = std::ceil(DirectionFrame::block_s * framing().sample_rate_hz);
        return static_cast<std::size_t>(block_size) + stream_.latency() -
               detail::to_size(framing().frame_size / 2);
    }

    /// For a line of microphones, the side of it that all azimuths are on.
    [[nodiscard]] std::optional<HalfPlane> half_plane() const noexcept { return half_plane_; }

    /// Since the last reset.
    [[nodiscard]] ChannelHealth health(std::size_t channel) const noexcept {
        return faults_.health(channel);
    }

    /// As of the last block that was reported.
    [[nodiscard]] const NoiseCovarianceTracker<Scalar>& noise() const noexcept { return noise_; }

    [[nodiscard]] std::size_t channels() const noexcept { return config_.microphones.size(); }
    [[nodiscard]] Framing framing() const noexcept { return stream_.framing(); }
    [[nodiscard]] const Estimator& estimator() const noexcept { return stream_.estimator(); }

    /// How many NaN, infinite or oversized samples were replaced by zero since the last reset.
    [[nodiscard]] std::uint64_t invalid_samples() const noexcept {
        return stream_.invalid_samples();
    }

private:
    template <class OnFrame>
    static constexpr bool is_nothrow = std::is_nothrow_invocable_v<OnFrame&, const DirectionFrame&>;

    static DirectionConfig checked(DirectionConfig config, const Framing& framing) {
        detail::Checks()
            .also(config.problem())
            .also(framing.problem())
            .that(framing.frame_size <= DirectionFrame::block_s * framing.sample_rate_hz,
                  "the estimator's frames must not be longer than a block of 128 ms")
            .enforce();
        return config;
    }

    // The median of those that are heard is neither a dead microphone nor one in the wind.
    [[nodiscard]] std::span<const Scalar> typical_channel(Input sample) const {
        std::vector<std::pair<float, std::size_t>> levels;
        for (std::size_t m = 0; m < sample.size(); ++m) {
            const Matrix<float> heard =
                detail::heard_periodograms(sample.subspan(m, 1), framing(), longest_noise_sample_s);
            if (heard.cols() > 0) levels.emplace_back(heard.mean(), m);
        }
        std::ranges::sort(levels);
        return sample[levels.empty() ? 0 : levels[levels.size() / 2].second];
    }

    // The edge of its padding is a click that reaches all microphones at once.
    [[nodiscard]] bool is_cut_off(const ArrayFrame<Scalar>& frame) const noexcept {
        const double end = frame.time_s * framing().sample_rate_hz + 0.5 * framing().frame_size;
        return end > static_cast<double>(samples_) + 0.5;
    }

    // A frame belongs to the block that holds its centre, or ends at it.
    template <class OnFrame>
    void add(const ArrayFrame<Scalar>& frame, OnFrame& on_frame) {
        block_.add(frame);
        const double end_s = static_cast<double>(blocks_ + 1) * DirectionFrame::block_s;
        const double rounding_s = 0.01 / framing().sample_rate_hz;
        if (frame.time_s + framing().hop_s() > end_s + rounding_s) on_frame(judge_block());
    }

    // The noise is learnt afterwards, so that a block is never whitened by itself.
    const DirectionFrame& judge_block() noexcept {
        const detail::ScopedFlushDenormals no_denormals;
        whitened_.prepare(block_, &noise_.shapes_);
        const auto scan = [this](const auto& placement, auto& spectrum) {
            scan_.run(whitened_, placement, spectrum);
        };
        copies_.scan_best(block_, scan, newest_.spectrum);
        faults_.add(whitened_, std::span(copies_.believed()).first(channels()));
        track_.follow(newest_);
        if (config_.tracking) {
            steady_.stand_in(newest_, [&](auto& spectrum) {
                whitened_.prepare(block_, nullptr);
                scan(copies_.believed(), spectrum);
            });
        }
        if (half_plane_) newest_.azimuth_deg = half_plane_->fold(newest_.azimuth_deg);
        newest_.time_s = (static_cast<double>(blocks_++) + 0.5) * DirectionFrame::block_s;
        for (Index t = 0; t < block_.frames(); ++t) noise_.update(block_.frame(t));
        block_.clear();
        return newest_;
    }

    DirectionConfig config_;
    std::optional<HalfPlane> half_plane_;
    ArrayStream<Estimator> stream_;
    NoiseCovarianceTracker<Scalar> noise_;
    detail::SnapshotBlock<Scalar> block_;
    detail::WhitenedBlock<Scalar> whitened_;
    detail::AzimuthScan<Scalar> scan_;
    detail::CopyFinder<Scalar> copies_;
    detail::AzimuthTrack<Scalar> track_;
    detail::SteadySource<Scalar> steady_;
    detail::FaultTally<Scalar> faults_;
    DirectionFrame newest_;
    std::uint64_t samples_ = 0;
    std::int64_t blocks_ = 0;
    bool ended_ = false;
};

}  // namespace blanch
