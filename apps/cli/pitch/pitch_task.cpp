// `blanch evaluate pitch`.

#include "pitch/pitch_task.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "blanch/metrics/pitch_errors.hpp"
#include "blanch/runtime/make_pitch_tracker.hpp"
#include "support/messages.hpp"
#include "support/parallel.hpp"

namespace blanch::cli {
namespace {

/// Compares each reference frame with the tracker's frame nearest in time, as those come.
class TrackScorer {
public:
    explicit TrackScorer(const ReferenceTrack& reference) : ahead_(reference) {}

    void operator()(const PitchFrame& frame) noexcept {
        for (; !ahead_.empty(); ahead_ = ahead_.subspan(1)) {
            const long nearest = std::lround(ahead_[0].time_s * detail::pitch_frames_per_s);
            if (nearest > frames_) break;
            if (nearest == frames_) errors_.add(frame.f0_hz, ahead_[0].f0_hz);
        }
        ++frames_;
    }

    [[nodiscard]] Scores scores() const {
        return {errors_.gross_errors(), errors_.voiced_errors(), errors_.frame_errors()};
    }

private:
    std::span<const ReferencePitch> ahead_;
    long frames_ = 0;
    PitchErrorMeter errors_;
};

std::optional<Estimator> pitch_estimator(const StreamedScene& scene, double snr_db,
                                         const MethodChoice& method) {
    if (method.source == NoiseSource::none) return std::nullopt;
    if (method.source == NoiseSource::oracle) return scene.oracle(snr_db, pitch_rate_hz);
    return method.estimator(pitch_rate_hz);
}

std::vector<Scores> score_scene(const StreamedScene& scene, const ReferenceTrack& reference,
                                std::span<const MethodChoice> methods,
                                std::span<const double> snrs_db, std::optional<int> order) {
    std::vector<AnyPitchTracker<float>> trackers;
    for (const MethodChoice& method : methods) {
        const PitchConfig config{.sample_rate_hz = static_cast<double>(scene.rate_hz()),
                                 .preset = method.settings.preset};
        for (const double snr_db : snrs_db) {
            trackers.push_back(
                make_pitch_tracker(pitch_estimator(scene, snr_db, method), config, order));
        }
    }
    std::vector scorers(trackers.size(), TrackScorer(reference));
    scene.play(snrs_db, [&](std::size_t snr, std::span<const float> noisy) {
        parallel_for(methods.size(), [&](std::size_t method) {
            const std::size_t i = method * snrs_db.size() + snr;
            trackers[i].process(noisy, scorers[i]);
        });
    });
    std::vector<Scores> scores(trackers.size());
    parallel_for(scores.size(), [&](std::size_t i) {
        trackers[i].flush(scorers[i]);
        scores[i] = scorers[i].scores();
    });
    return scores;
}

}  // namespace

std::vector<Metric> pitch_metrics() {
    return {{"gross_errors_pct", "Gross errors, %", 1},
            {"voiced_errors_pct", "Voiced errors, %", 1},
            {"frame_errors_pct", "Frame errors, %", 1}};
}

Scores pitch_scores(std::span<const PitchFrame> track, const ReferenceTrack& reference) {
    return std::for_each(track.begin(), track.end(), TrackScorer(reference)).scores();
}

Task pitch_task(const EvaluateOptions& options) {
    if (options.signal) throw UsageError("--signal does not apply to `evaluate pitch`");
    const auto scorer = [order = options.order](const std::vector<MeasuredSpeech>& speech) {
        std::vector<ReferenceTrack> all(speech.size());
        parallel_for(all.size(), [&](std::size_t j) { all[j] = reference_for(speech[j]); });
        return [order, references = std::move(all)](
                   const StreamedScene& scene, std::size_t recording,
                   std::span<const MethodChoice> methods, std::span<const double> snrs_db) {
            return score_scene(scene, references[recording], methods, snrs_db, order);
        };
    };
    return {.metrics = pitch_metrics(),
            .rate_hz = 8000,
            .snrs_db = {-4, 2, 8},
            .methods = {"none", "minstat", "imcra", "mmse", "parnmf", "oracle"},
            .scene_scorer = scorer};
}

}  // namespace blanch::cli
