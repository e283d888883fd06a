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

void report_snr(const Detectors& detectors, FileJob& job) {
    for (std::size_t c = 0; c < detectors.size(); ++c) {
        const std::optional<double> snr_db = detectors[c].snr_db();
        job.report(
            fmt::format("SNR{}: {}", detectors.size() > 1 ? fmt::format(" of channel {}", c) : "",
                        snr_db ? fmt::format("{:.1f} dB", *snr_db) : "none, since it is silent"));
    }
}

void detect_in_file(FileJob& job, const DetectOptions& options, const NoiseTeacher& teacher) {
    AudioReader& input = job.input;
    NoiseLesson lesson(options.sample, teacher, input);
    Detectors detectors;
    for (Estimator& estimator : lesson.estimators(Hearing::own_channel))
        detectors.emplace_back(std::move(estimator));

    std::optional<LabelFile> labels;
    std::optional<FrameTable> table;
    if (extension_of(job.output) == ".txt") {
        labels.emplace(job.output, detectors[0].framing(),
                       teacher.method().signal() == Signal::speech ? "speech" : "event");
    } else {
        table.emplace(job.output, std::vector<std::string>{"presence", "snr_db"}, input.channels());
    }
    std::optional<DetectionPlot> plot;
    if (!job.plot.empty()) plot.emplace(job.plot, input);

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

    while (job.read()) {
        if (plot) plot->add_input(input.channel(0));
        parallel_for(detectors.size(),
                     [&](std::size_t c) { detectors[c].process(input.channel(c), keeper(c)); });
        write_found();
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
    report_snr(detectors, job);
}

}  // namespace

void run_detect(const DetectOptions& options) {
    const FileJobs jobs(options.files, SideFiles::of(options.method, options.sample));
    const NoiseTeacher teacher(options.sample, MethodChoice::from(options.method));
    jobs.run("Detecting", [&](FileJob& job) { detect_in_file(job, options, teacher); });
}

}  // namespace blanch::cli
