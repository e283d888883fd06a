// `blanch evaluate`: scores each method on each noise at each SNR.

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "evaluate/pairs.hpp"
#include "evaluate/report.hpp"
#include "evaluate/task.hpp"
#include "pitch/reference_track.hpp"
#include "plot/canvas.hpp"
#include "support/messages.hpp"
#include "support/output_file.hpp"
#include "support/parallel.hpp"
#include "support/progress.hpp"
#include "support/recordings.hpp"

namespace blanch::cli {
namespace {

Task task_for(const EvaluateOptions& options) {
    const std::map<std::string, Task (*)(const EvaluateOptions&)> tasks{
        {"whiten", whiten_task},
        {"noise", noise_task},
        {"pitch", pitch_task},
        {"enhance", enhance_task},
    };
    return tasks.at(options.task)(options);
}

/// What was asked for, in its order and without repeats, or else the default.
template <class Value>
std::vector<Value> chosen(const std::vector<Value>& asked, const std::vector<Value>& fallback) {
    std::vector<Value> values;
    for (const Value& value : asked.empty() ? fallback : asked) {
        if (std::ranges::find(values, value) == values.end()) values.push_back(value);
    }
    return values;
}

/// Each file's name without its extension, or its whole path where two would be the same.
std::vector<std::string> short_names(const std::vector<std::string>& paths) {
    const auto stem = [](const std::string& path) {
        return std::filesystem::path(path).stem().string();
    };
    std::map<std::string, int> uses;
    for (const std::string& path : paths) ++uses[stem(path)];
    std::vector<std::string> names = paths;
    for (std::string& name : names) {
        if (uses[stem(name)] == 1) name = stem(name);
    }
    return names;
}

/// Where the noises go round more than once, each scene also needs the name of its speech.
std::vector<std::string> scene_names(const std::vector<std::string>& noises,
                                     const std::vector<std::string>& clips, std::size_t count) {
    std::vector<std::string> noise_names = short_names(noises);
    if (count == noises.size()) return noise_names;
    std::vector<std::string> names = short_names(clips);
    for (std::size_t j = 0; j < count; ++j)
        names[j] = noise_names[j % noises.size()] + "+" + names[j];
    return names;
}

/// By method, then by scene, then by SNR.
std::vector<Trial> planned_trials(const Results& plan) {
    std::vector<Trial> trials;
    for (std::size_t method = 0; method < plan.methods.size(); ++method) {
        for (std::size_t noise = 0; noise < plan.noises.size(); ++noise) {
            for (std::size_t snr = 0; snr < plan.snrs_db.size(); ++snr) {
                trials.push_back({method, noise, snr});
            }
        }
    }
    return trials;
}

struct Material {
    std::vector<std::string> clips;
    std::vector<std::string> noises;
    std::vector<MethodChoice> methods;
};

/// Holds only a few scenes at a time, since there can be many noises.
void score_excerpts(const Task& task, const Material& material, Results& results) {
    const Excerpts excerpts(material.clips, material.noises, results.rate_hz);
    constexpr std::size_t at_once = 32;
    Progress progress("Evaluating", static_cast<double>(results.trials.size()));
    for (std::size_t first = 0; first < material.noises.size(); first += at_once) {
        const std::vector<Scene> scenes = excerpts.scenes(first, at_once);
        parallel_for(results.trials.size(), [&](std::size_t i) {
            Trial& trial = results.trials[i];
            if (trial.noise < first || trial.noise >= first + at_once) return;
            const Mixture mixture(scenes[trial.noise - first], results.snrs_db[trial.snr],
                                  results.rate_hz);
            trial.scores = task.score(mixture, material.methods[trial.method]);
            progress.advance();
        });
    }
}

void score_whole_recordings(const Task& task, const Material& material, Results& results) {
    std::vector<MeasuredSpeech> speech(material.clips.size());
    parallel_for(speech.size(), [&](std::size_t j) {
        speech[j] = {material.clips[j], results.rate_hz};
    });
    const SceneScorer score = task.scene_scorer(speech);
    std::vector<std::vector<Scores>> scores(results.noises.size());
    Progress progress("Evaluating", static_cast<double>(scores.size()));
    parallel_for(scores.size(), [&](std::size_t j) {
        const std::size_t recording = j % speech.size();
        const StreamedScene scene(speech[recording], material.noises[j % material.noises.size()]);
        scores[j] = score(scene, recording, material.methods, results.snrs_db);
        progress.advance();
    });
    for (Trial& trial : results.trials) {
        trial.scores = scores[trial.noise][trial.method * results.snrs_db.size() + trial.snr];
    }
}

/// Opens the outputs before the work, so that a bad path fails early.
class Report {
public:
    Report(const EvaluateOptions& options, std::vector<std::string> inputs)
        : prints_tables_(options.csv != "-" && options.plot != "-") {
        inputs.push_back(options.model_path);
        require_distinct(inputs, {options.csv, options.plot});
        require_no_recording(options.csv, "a table");
        if (!options.csv.empty()) csv_.emplace(options.csv);
        if (!options.plot.empty()) require_png(plot_.emplace(options.plot));
    }

    void write(const Results& results) {
        if (csv_) csv_->write(csv_of(results));
        if (plot_) draw_curves(curves_of(results), *plot_);
        if (prints_tables_) OutputFile("-").write(tables_of(results));
        if (csv_) csv_->commit();
        if (plot_) plot_->commit();
    }

private:
    bool prints_tables_;
    std::optional<OutputFile> csv_;
    std::optional<OutputFile> plot_;
};

void score_mixtures(const EvaluateOptions& options, const Task& task,
                    const MethodSettings& settings, Results results) {
    const std::vector<std::string> clips = list_recordings(options.speech);
    const std::vector<std::string> all_noises = list_recordings(options.noise);
    std::vector<std::string> inputs = all_noises;
    for (const std::string& clip : clips) inputs.insert(inputs.end(), {clip, reference_path(clip)});
    Report report(options, inputs);

    Material material{clips, usable_noises(all_noises, results.rate_hz), {}};
    for (const std::string& name : results.methods) {
        material.methods.push_back(MethodChoice::named(name, settings));
    }
    const std::size_t scenes = std::max(material.noises.size(), task.score ? 0 : clips.size());
    results.noises = scene_names(material.noises, clips, scenes);
    results.noise_recordings = material.noises.size();
    results.snrs_db = chosen(options.snrs_db, task.snrs_db);
    std::ranges::sort(results.snrs_db);
    results.trials = planned_trials(results);
    (task.score ? score_excerpts : score_whole_recordings)(task, material, results);
    report.write(results);
}

/// Holds only the pairs in work, since a test set can be long.
void score_pairs(const EvaluateOptions& options, const Task& task, const MethodSettings& settings,
                 Results results) {
    const std::vector<RecordingPair> pairs = list_pairs(options.clean, options.noisy);
    std::vector<std::string> inputs;
    for (const RecordingPair& pair : pairs) {
        inputs.insert(inputs.end(), {pair.clean_path, pair.noisy_path});
        results.noises.push_back(pair.name);
    }
    Report report(options, inputs);

    if (options.methods.empty()) results.methods.insert(results.methods.begin(), "none");
    results.trials.resize(results.methods.size() * pairs.size());
    Progress progress("Evaluating", static_cast<double>(results.trials.size()));
    parallel_for(pairs.size(), [&](std::size_t pair) {
        const Scene scene = load_pair(pairs[pair], results.rate_hz);
        const Mixture mixture(scene, std::nullopt, results.rate_hz);
        for (std::size_t i = 0; i < results.methods.size(); ++i) {
            const auto method = MethodChoice::named(results.methods[i], settings);
            results.trials[i * pairs.size() + pair] = {i, pair, 0, task.score(mixture, method)};
            progress.advance();
        }
    });
    report.write(results);
}

}  // namespace

void run_evaluate(const EvaluateOptions& options) {
    const bool has_pairs = !options.clean.empty() || !options.noisy.empty();
    if (options.task != "enhance") {
        if (options.conventional)
            throw UsageError("--conventional applies only to `evaluate enhance`");
        if (has_pairs) throw UsageError("--clean and --noisy apply only to `evaluate enhance`");
    }
    if (!has_pairs && options.speech.empty()) throw UsageError("--speech is required");
    if (!has_pairs && options.noise.empty()) throw UsageError("--noise is required");
    const Task task = task_for(options);
    const Results plan{.task = options.task,
                       .preset = std::string(name_of(options.preset)),
                       .rate_hz = options.rate_hz.value_or(task.rate_hz),
                       .metrics = task.metrics,
                       .methods = chosen(options.methods, task.methods)};
    require_usable_order(options.order, plan.rate_hz);
    const MethodSettings settings = settings_for({.preset = options.preset,
                                                  .model_path = options.model_path,
                                                  .signal = options.signal,
                                                  .usual_signal = task.signal},
                                                 plan.methods);
    if (has_pairs) {
        score_pairs(options, task, settings, plan);
    } else {
        score_mixtures(options, task, settings, plan);
    }
}

}  // namespace blanch::cli
