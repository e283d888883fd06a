// `blanch evaluate pitch`.

#include "pitch/pitch_task.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "blanch/metrics/pitch_errors.hpp"
#include "blanch/noise/oracle_estimator.hpp"
#include "blanch/runtime/make_pitch_tracker.hpp"
#include "support/messages.hpp"
#include "support/parallel.hpp"
#include "support/recordings.hpp"

namespace blanch::cli {
namespace {

/// The oracle must hear the noise as the tracker's whitener does.
Estimator pitch_oracle(const Mixture& mixture) {
    std::vector<float> noise;
    detail::Resampler<float>(mixture.framing.sample_rate_hz, pitch_rate_hz)
        .process(mixture.noise, [&](std::span<const float> block) {
            noise.insert(noise.end(), block.begin(), block.end());
        });
    return Estimator(OracleEstimator<float>(Framing::for_rate(pitch_rate_hz), noise));
}

std::optional<Estimator> pitch_estimator(const Mixture& mixture, const MethodChoice& method) {
    if (method.source == NoiseSource::none) return std::nullopt;
    if (method.source == NoiseSource::oracle) return pitch_oracle(mixture);
    return method.estimator(pitch_rate_hz);
}

}  // namespace

LabelledSpeech labelled_speech(const std::vector<std::string>& clips, std::size_t count,
                               int rate_hz) {
    LabelledSpeech speech{std::vector<std::vector<float>>(count),
                          std::vector<ReferenceTrack>(count)};
    parallel_for(std::min(count, clips.size()), [&](std::size_t j) {
        speech.recordings[j] = load_recording(clips[j], rate_hz);
        speech.references[j] = reference_for(clips[j], speech.recordings[j], rate_hz);
    });
    for (std::size_t j = clips.size(); j < count; ++j) {
        speech.recordings[j] = speech.recordings[j - clips.size()];
        speech.references[j] = speech.references[j - clips.size()];
    }
    return speech;
}

std::vector<Metric> pitch_metrics() {
    return {{"gross_errors_pct", "Gross errors, %", 1},
            {"voiced_errors_pct", "Voiced errors, %", 1},
            {"frame_errors_pct", "Frame errors, %", 1}};
}

Scores pitch_scores(std::span<const PitchFrame> track, const ReferenceTrack& reference) {
    PitchErrorMeter errors;
    for (const ReferencePitch& truth : reference) {
        const auto frame = detail::to_size(std::lround(truth.time_s * detail::pitch_frames_per_s));
        if (frame < track.size()) errors.add(track[frame].f0_hz, truth.f0_hz);
    }
    return {errors.gross_errors(), errors.voiced_errors(), errors.frame_errors()};
}

Task pitch_task(const EvaluateOptions& options) {
    if (options.signal) throw UsageError("--signal does not apply to `evaluate pitch`");
    const auto references = std::make_shared<std::vector<ReferenceTrack>>();
    const auto speech = [references](const std::vector<std::string>& clips, std::size_t count,
                                     int rate_hz) {
        LabelledSpeech labelled = labelled_speech(clips, std::max(count, clips.size()), rate_hz);
        *references = std::move(labelled.references);
        return std::move(labelled.recordings);
    };
    const auto score = [references, order = options.order](const Mixture& mixture,
                                                           const MethodChoice& method) {
        const PitchConfig config{.sample_rate_hz = mixture.framing.sample_rate_hz,
                                 .preset = method.settings.preset};
        auto tracker = make_pitch_tracker(pitch_estimator(mixture, method), config, order);
        return pitch_scores(tracker.run(mixture.noisy), (*references)[mixture.scene_index]);
    };
    return {.metrics = pitch_metrics(),
            .rate_hz = 8000,
            .snrs_db = {-4, 2, 8},
            .methods = {"none", "minstat", "imcra", "mmse", "parnmf", "oracle"},
            .score = score,
            .speech = speech};
}

}  // namespace blanch::cli
