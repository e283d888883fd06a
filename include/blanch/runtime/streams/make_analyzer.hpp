#pragma once

// Including this compiles every method, so do it in one source file.

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "blanch/detector.hpp"
#include "blanch/noise_stream.hpp"
#include "blanch/runtime/make_direction_finder.hpp"
#include "blanch/runtime/make_pitch_tracker.hpp"
#include "blanch/runtime/streams/detail/processor_bank.hpp"
#include "blanch/runtime/streams/detail/stream_method.hpp"
#include "blanch/runtime/streams/teach_array.hpp"

namespace blanch {
namespace detail {

/// A `NoiseStream` or a `Detector` for each channel.
template <class Processor, class Frame>
std::unique_ptr<Analyzer> make_noise_analyzer(const StreamSettings& stream,
                                              OnFrame<Frame> on_frame) {
    const MethodSettings method = method_of(stream, Method::adaptive_nmf, Signal::speech);
    auto processors = processors_on(
        estimators_for(stream, method, Hearing::own_channel),
        [](AnyEstimator<float> estimator) { return Processor(std::move(estimator)); });
    const double hop_s = processors[0].framing().hop_s();
    return std::make_unique<AnalyzerBank<Processor, Frame>>(std::move(processors), stream.channels,
                                                            hop_s, std::move(on_frame));
}

class PitchBank final : public AnalyzerBank<AnyPitchTracker<float>, PitchFrame> {
public:
    using AnalyzerBank::AnalyzerBank;

private:
    [[nodiscard]] std::vector<Problem> mismatches() const override {
        std::vector<Problem> all;
        for (const AnyPitchTracker<float>& tracker : processors) {
            const auto* whitener = tracker.whitener().target<Whitener<AnyEstimator<float>>>();
            const bool can_tell = whitener != nullptr && !tracker.has_cancelled_hum();
            all.push_back(can_tell ? whitener->estimator().sample_mismatch() : Problem());
        }
        return all;
    }
};

class DirectionBank final : public AnalyzerBank<AnyDirectionFinder<float>, DirectionFrame> {
public:
    using AnalyzerBank::AnalyzerBank;

    [[nodiscard]] Problem problem() const override {
        if (Problem mismatch = AnalyzerBank::problem()) return mismatch;
        return array_problem(processors[0]);
    }

    [[nodiscard]] std::vector<std::string> warnings() const override {
        std::vector<std::string> found = AnalyzerBank::warnings();
        if (problem()) return found;
        for (std::string& fault : channel_faults(processors[0])) found.push_back(std::move(fault));
        return found;
    }
};

}  // namespace detail

/// What `blanch noise` runs.
inline std::unique_ptr<Analyzer> make_analyzer(const StreamSettings& stream,
                                               const NoiseJob& /*job*/,
                                               OnFrame<NoiseFrame<float>> on_frame) {
    return detail::make_noise_analyzer<NoiseStream<AnyEstimator<float>>>(stream,
                                                                         std::move(on_frame));
}

/// What `blanch detect` runs.
inline std::unique_ptr<Analyzer> make_analyzer(const StreamSettings& stream,
                                               const DetectJob& /*job*/,
                                               OnFrame<DetectionFrame> on_frame) {
    return detail::make_noise_analyzer<Detector<AnyEstimator<float>>>(stream, std::move(on_frame));
}

/// What `blanch pitch` runs.
inline std::unique_ptr<Analyzer> make_analyzer(const StreamSettings& stream, const PitchJob& job,
                                               OnFrame<PitchFrame> on_frame) {
    detail::Checks()
        .that(!stream.signal, "pitch has no choice of signal")
        .that(job.whiten || !(stream.method || stream.model || stream.preset == Preset::fast ||
                              stream.noise_sample.is_given()),
              "without whitening, pitch takes no method, model, fast preset or noise sample")
        .enforce();
    StreamSettings whitening = stream;
    whitening.sample_rate_hz = pitch_rate_hz;
    const MethodSettings method = detail::method_of(whitening, Method::parnmf, Signal::speech);
    PitchConfig config{.sample_rate_hz = stream.sample_rate_hz, .preset = stream.preset};
    if (job.min_hz) config.min_hz = *job.min_hz;
    if (job.max_hz) config.max_hz = *job.max_hz;
    const auto tracker_on = [&](const std::optional<AnyEstimator<float>>& estimator) {
        return make_pitch_tracker(estimator, config);
    };
    auto trackers =
        job.whiten
            ? detail::processors_on(detail::estimators_for(whitening, method, Hearing::own_channel),
                                    tracker_on)
            : std::vector(detail::to_size(stream.channels), tracker_on(std::nullopt));
    return std::make_unique<detail::PitchBank>(std::move(trackers), stream.channels,
                                               1.0 / detail::pitch_frames_per_s,
                                               std::move(on_frame));
}

/// What `blanch direction` runs.
inline std::unique_ptr<Analyzer> make_analyzer(const StreamSettings& stream,
                                               const DirectionJob& job,
                                               OnFrame<DirectionFrame> on_frame) {
    const MethodSettings method = detail::method_of(stream, Method::parnmf, Signal::anything);
    detail::Checks().also(job.problem(detail::to_size(stream.channels))).enforce();
    std::vector<AnyDirectionFinder<float>> finder;
    finder.push_back(
        make_direction_finder(make_estimator<float>(method, stream.sample_rate_hz), job));
    detail::Checks().also(teach_array(finder[0], stream.noise_sample)).enforce();
    return std::make_unique<detail::DirectionBank>(std::move(finder), stream.channels,
                                                   DirectionFrame::block_s, std::move(on_frame));
}

}  // namespace blanch
