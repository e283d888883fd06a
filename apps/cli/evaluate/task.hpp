#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "blanch/stream/whitener_config.hpp"
#include "evaluate/mixture.hpp"
#include "options.hpp"

namespace blanch::cli {

struct Metric {
    std::string column;  ///< In the CSV file
    std::string title;   ///< In tables and plots
    int decimals = 2;
};

/// A value for each of a task's metrics; empty where one does not apply.
using Scores = std::vector<std::optional<double>>;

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
    std::function<Scores(const Mixture&, const MethodChoice&)> score;

    /// The clean speech for each of `count` scenes, or for one scene a clip if that gives more.
    /// Called once, before any `score`.
    std::function<std::vector<std::vector<float>>(const std::vector<std::string>& clips,
                                                  std::size_t count, int rate_hz)>
        speech = speech_excerpts;
};

/// The scores of `whiten_task` for any estimator and whitener.
Scores score_whitening(const Mixture& mixture, const Estimator& estimator, WhitenerConfig config);

// The options must outlive the task.
Task whiten_task(const EvaluateOptions& options);
Task noise_task(const EvaluateOptions& options);
Task pitch_task(const EvaluateOptions& options);
Task enhance_task(const EvaluateOptions& options);

}  // namespace blanch::cli
