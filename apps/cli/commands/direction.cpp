#include <fmt/core.h>

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "blanch/runtime/make_direction_finder.hpp"
#include "blanch/runtime/streams/teach_array.hpp"
#include "commands/direction_plot.hpp"
#include "commands/noise_lesson.hpp"
#include "jobs/file_jobs.hpp"
#include "support/frame_table.hpp"
#include "support/messages.hpp"
#include "support/microphone_file.hpp"
#include "support/text_table.hpp"

namespace blanch::cli {
namespace {

using Finder = AnyDirectionFinder<float>;

DirectionConfig direction_config(const DirectionOptions& options) {
    const std::string& path = options.microphones_path;
    DirectionConfig config{
        .microphones = parse_microphones(read_text(path, "a list of microphones", 1), path),
        .elevation_deg = options.elevation_deg,
        .speed_of_sound_m_s = options.speed_of_sound_m_s,
        .tracking = !options.no_tracking};
    if (const Problem problem = config.problem()) fail_on(path, *problem);
    if (const std::optional<HalfPlane> side = half_plane_of(config.microphones)) {
        note(path, fmt::format("a line of microphones cannot tell its two sides apart, so all "
                               "azimuths are given in the half-plane from {:g} to {:g} degrees",
                               side->first_deg, side->first_deg + 180));
    }
    return config;
}

void find_directions(FileJob& job, const DirectionOptions& options, const DirectionConfig& config,
                     const NoiseTeacher& teacher) {
    AudioReader& input = job.input;
    if (const Problem problem = config.problem(input.channels())) {
        fail_on(input.name(),
                fmt::format("does not match {}: {}", options.microphones_path, *problem));
    }
    NoiseLesson lesson(options.sample, teacher, input);
    std::vector<Finder> finders;
    Finder& finder = finders.emplace_back(
        make_direction_finder(lesson.method().estimator(input.sample_rate_hz()), config));
    if (const Problem problem = teach_array(finder, lesson.sample())) {
        fail_on(lesson.sample().source, *problem);
    }

    FrameTable table(job.output, {"azimuth_deg", "strength"}, 1);
    std::optional<DirectionPlot> plot;
    if (!job.plot.empty()) plot.emplace(job.plot, input);
    const auto keep = [&](const DirectionFrame& frame) {
        const float azimuth_deg = rounded(frame.azimuth_deg, 1);
        table.add(0, frame.time_s,
                  std::array{azimuth_deg < 360 ? azimuth_deg : 0, rounded(frame.strength, 4)});
        if (plot) plot->add(frame);
    };

    std::vector<std::span<const float>> channels(input.channels());
    while (job.read()) {
        for (std::size_t c = 0; c < channels.size(); ++c) channels[c] = input.channel(c);
        if (plot) plot->add_input(channels[0]);
        finder.process(channels, keep);
        table.write();
    }
    finder.flush(keep);

    lesson.conclude(finders);
    if (const Problem problem = array_problem(finder)) fail_on(input.name(), *problem);
    for (const std::string& fault : channel_faults(finder)) warn(input.name(), fault);
    if (plot) plot->draw();
    table.commit();
    if (plot) plot->commit();
    input.warn_of_damage(finder.invalid_samples());
}

}  // namespace

void run_direction(const DirectionOptions& options) {
    if (options.microphones_path == "-") throw UsageError("--mics cannot be standard input");
    SideFiles others = SideFiles::of(options.method, options.sample);
    others.read.push_back(options.microphones_path);
    const FileJobs jobs(options.files, others);
    const DirectionConfig config = direction_config(options);
    const NoiseTeacher teacher(options.sample, MethodChoice::from(options.method));
    jobs.run("Finding directions",
             [&](FileJob& job) { find_directions(job, options, config, teacher); });
}

}  // namespace blanch::cli
