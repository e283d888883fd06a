#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "blanch/detector.hpp"
#include "commands/detection_plot.hpp"
#include "commands/filter_file.hpp"
#include "commands/label_file.hpp"
#include "commands/noise_lesson.hpp"
#include "methods/method.hpp"
#include "support/frame_table.hpp"
#include "support/messages.hpp"
#include "support/progress.hpp"

namespace blanch::cli {
namespace {

using Detectors = std::vector<Detector<Estimator>>;

/// The new frames of each channel.
using Detections = std::vector<std::vector<DetectionFrame>>;

void add_rows(const Detections& found, FrameTable& table) {
    for (std::size_t channel = 0; channel < found.size(); ++channel) {
        for (const DetectionFrame& frame : found[channel]) {
            table.add(channel, frame.time_s,
                      std::array{rounded(frame.presence, 6), rounded(frame.snr_db, 2)});
        }
    }
    table.write();
}

/// A label stands for the signal in any channel.
void add_labels(const Detections& found, LabelFile& labels) {
    for (std::size_t i = 0; i < found[0].size(); ++i) {
        double presence = 0;
        for (const auto& frames : found) presence = std::max(presence, frames[i].presence);
        labels.add(found[0][i].time_s, presence);
    }
}

/// Keeps off standard output when a result may be going there.
void print_snr(const Detectors& detectors, const AudioReader& input, bool output_is_taken) {
    for (std::size_t c = 0; c < detectors.size(); ++c) {
        const std::optional<double> snr_db = detectors[c].snr_db();
        const std::string line =
            fmt::format("SNR{}: {}", detectors.size() > 1 ? fmt::format(" of channel {}", c) : "",
                        snr_db ? fmt::format("{:.1f} dB", *snr_db) : "none, since it is silent");
        if (output_is_taken) {
            note(input.name(), line);
        } else {
            OutputFile("-").write(line + '\n');
        }
    }
}

}  // namespace

void run_detect(const DetectOptions& options) {
    const FileOptions& files = options.files;
    AudioReader input(files.input);
    require_distinct({files.input, options.method.model_path, options.sample.path},
                     {files.output, files.plot, options.sample.save_model});
    const MethodChoice method = MethodChoice::from(options.method);
    NoiseLesson lesson(options.sample, method, input);
    Detectors detectors;
    for (Estimator& estimator : lesson.estimators(Hearing::own_channel))
        detectors.emplace_back(std::move(estimator));

    std::optional<LabelFile> labels;
    std::optional<FrameTable> table;
    if (extension_of(files.output) == ".txt") {
        labels.emplace(files.output, detectors[0].framing(),
                       method.signal() == Signal::speech ? "speech" : "event");
    } else {
        table.emplace(files.output, std::vector<std::string>{"presence", "snr_db"},
                      input.channels());
    }
    std::optional<DetectionPlot> plot;
    if (!files.plot.empty()) plot.emplace(files.plot, input);

    Detections found(detectors.size());
    const auto keeper = [&](std::size_t channel) {
        return [&, channel](const DetectionFrame& frame) { found[channel].push_back(frame); };
    };
    const auto write_found = [&] {
        if (table) add_rows(found, *table);
        if (labels) add_labels(found, *labels);
        if (plot) plot->add(found[0]);
        for (auto& frames : found) frames.clear();
    };

    Progress progress("Detecting", input.expected_s());
    while (input.read() > 0) {
        if (plot) plot->add_input(input.channel(0));
        parallel_for(detectors.size(),
                     [&](std::size_t c) { detectors[c].process(input.channel(c), keeper(c)); });
        write_found();
        progress.advance(input.block_s());
    }
    parallel_for(detectors.size(), [&](std::size_t c) { detectors[c].flush(keeper(c)); });
    write_found();

    lesson.conclude(detectors);
    if (plot) plot->draw();
    if (labels) labels->commit(input.position_s());
    if (table) table->commit();
    if (plot) plot->commit();
    lesson.commit();
    input.warn_of_damage(invalid_samples_of(detectors));
    print_snr(detectors, input, is_standard_output(files.output) || is_standard_output(files.plot));
}

}  // namespace blanch::cli
