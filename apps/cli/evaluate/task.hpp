#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "blanch/stream/whitener_config.hpp"
#include "evaluate/mixture.hpp"
#include "evaluate/streamed_scene.hpp"
#include "options.hpp"

namespace blanch::cli {

struct Metric {
    std::string column;  ///< In the CSV file
    std::string title;   ///< In tables and plots
    int decimals = 2;
};

/// A value for each of a task's metrics; empty where one does not apply.
using Scores = std::vector<std::optional<double>>;

/// Runs each method at each SNR on a scene with the recording of this index. The scores are by
/// method, and within that by SNR. Called from many threads.
using SceneScorer = std::function<std::vector<Scores>(const StreamedScene&, std::size_t recording,
                                                      std::span<const MethodChoice> methods,
                                                      std::span<const double> snrs_db)>;

/// What differs between the kinds of `blanch evaluate`. Loading, mixing, threads and reports are
/// common.
struct Task {
    std::vector<Metric> metrics;

    // Defaults, for what the options leave out.
    int rate_hz;
    std::vector<double> snrs_db;
    std::vector<std::string> methods;
    Signal signal = Signal::speech;

    /// Runs one method, which may be `none` or `oracle`, on one mixture. Called from many threads.
    std::function<Scores(const Mixture&, const MethodChoice&)> score{};

    /// Or else, a task that scores whole recordings is told of them all, and gives its scorer.
    std::function<SceneScorer(const std::vector<MeasuredSpeech>&)> scene_scorer{};
};

/// The scores of `whiten_task` for any estimator and whitener.
Scores score_whitening(const Mixture& mixture, const Estimator& estimator, WhitenerConfig config);

// The options must outlive the task.
Task whiten_task(const EvaluateOptions& options);
Task noise_task(const EvaluateOptions& options);
Task pitch_task(const EvaluateOptions& options);
Task enhance_task(const EvaluateOptions& options);

}  // namespace blanch::cli
