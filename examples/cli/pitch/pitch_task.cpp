// `blanch evaluate pitch`.

#include <algorithm>
#include <memory>

#include "blanch/noise/oracle_estimator.hpp"
#include "evaluate/task.hpp"
#include "pitch/any_whitener.hpp"
#include "pitch/reference_track.hpp"
#include "support/parallel.hpp"
#include "support/recordings.hpp"

namespace blanch::cli {
namespace {

/// The oracle must hear the noise as the tracker's whitener does.
AnyEstimator pitch_oracle(const Mixture& mixture) {
    std::vector<float> noise;
    detail::Resampler<float>(mixture.framing.sample_rate_hz, pitch_rate_hz)
        .process(mixture.noise, [&](std::span<const float> block) {
            noise.insert(noise.end(), block.begin(), block.end());
        });
    return AnyEstimator(OracleEstimator<float>(Framing::for_rate(pitch_rate_hz), noise));
}

AnyWhitener whitener_for(const Mixture& mixture, const Method& method, std::optional<int> order) {
    if (method.name == "none") return {};
    return {method.name == "oracle" ? pitch_oracle(mixture) : method.estimator(pitch_rate_hz),
            {.preset = method.preset, .order = order}};
}

}  // namespace

Task pitch_task(const EvaluateOptions& options) {
    const auto references = std::make_shared<std::vector<ReferenceTrack>>();

    const auto score = [&options, references](const Mixture& mixture, const Method& method) {
        PitchTracker tracker(
            whitener_for(mixture, method, options.order),
            {.sample_rate_hz = mixture.framing.sample_rate_hz, .preset = method.preset});
        const PitchErrorMeter errors = pitch_errors(
            tracker.run(mixture.noisy), (*references)[mixture.scene_index % references->size()]);
        return Scores{errors.gross_errors(), errors.voiced_errors(), errors.frame_errors()};
    };

    // Each noise gets one whole recording, taking them in turn.
    const auto speech = [references](const std::vector<std::string>& clips, std::size_t count,
                                     int rate_hz) {
        std::vector<std::vector<float>> recordings(count);
        references->resize(std::min(count, clips.size()));
        parallel_for(references->size(), [&](std::size_t j) {
            recordings[j] = load_recording(clips[j], rate_hz);
            (*references)[j] = reference_for(clips[j], recordings[j], rate_hz);
        });
        for (std::size_t j = clips.size(); j < count; ++j) {
            recordings[j] = recordings[j % clips.size()];
        }
        return recordings;
    };

    return {.metrics = {{"gross_errors_pct", "Gross errors, %", 1},
                        {"voiced_errors_pct", "Voiced errors, %", 1},
                        {"frame_errors_pct", "Frame errors, %", 1}},
            .rate_hz = 8000,
            .snrs_db = {-4, 2, 8},
            .methods = {"none", "minstat", "imcra", "mmse", "parnmf", "oracle"},
            .score = score,
            .speech = speech};
}

}  // namespace blanch::cli
