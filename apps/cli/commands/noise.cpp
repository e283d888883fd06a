#include <fmt/core.h>

#include "blanch/noise_stream.hpp"
#include "commands/comparison_plot.hpp"
#include "commands/filter_file.hpp"
#include "commands/noise_lesson.hpp"
#include "methods/method.hpp"
#include "support/frame_table.hpp"
#include "support/messages.hpp"

namespace blanch::cli {
namespace {

std::vector<std::string> frequency_names(const Framing& framing) {
    std::vector<std::string> names(detail::to_size(framing.bins()));
    Index bin = 0;
    for (std::string& name : names) name = fmt::format("{:.10g}", framing.frequency_hz(bin++));
    return names;
}

using Streams = std::vector<NoiseStream<Estimator>>;

void warn_if_unadapted(const Streams& streams, const AudioReader& input) {
    std::string channels;
    for (std::size_t c = 0; c < streams.size(); ++c) {
        if (streams[c].estimator().is_adapted()) continue;
        channels += fmt::format("{}{}", channels.empty() ? " in channel " : ", ", c);
    }
    if (channels.empty()) return;
    warn(input.name(),
         fmt::format("the noise basis met only silence{} and did not adapt; see --pause",
                     streams.size() > 1 ? channels : ""));
}

void estimate_file(FileJob& job, const NoiseOptions& options, const NoiseTeacher& teacher) {
    AudioReader& input = job.input;
    NoiseLesson lesson(options.sample, teacher, input);
    Streams streams;
    for (Estimator& estimator : lesson.estimators(Hearing::own_channel))
        streams.emplace_back(std::move(estimator));
    const Framing framing = streams[0].estimator().framing();

    FrameTable table(job.output, frequency_names(framing), input.channels());
    std::optional<FrameTable> presence;
    if (!options.presence.empty()) {
        presence.emplace(options.presence, frequency_names(framing), input.channels());
    }
    std::optional<ComparisonPlot> plot;
    std::optional<SpectrogramSketch> estimate;
    if (!job.plot.empty()) {
        plot.emplace(job.plot, input);
        estimate = sketch_for(framing);
    }
    const auto keeper = [&](std::size_t channel) {
        return [&, channel](const NoiseFrame<float>& frame) {
            table.add(channel, frame.time_s, detail::as_span(frame.psd));
            if (presence) presence->add(channel, frame.time_s, detail::as_span(frame.presence));
            if (channel == 0 && estimate) estimate->add(detail::as_span(frame.psd));
        };
    };

    while (job.read()) {
        if (plot) plot->add_input(input.channel(0));
        parallel_for(streams.size(),
                     [&](std::size_t c) { streams[c].process(input.channel(c), keeper(c)); });
        table.write();
        if (presence) presence->write();
    }
    parallel_for(streams.size(), [&](std::size_t c) { streams[c].flush(keeper(c)); });

    if (plot && estimate) plot->draw("Noise estimate", *estimate, Scales::shared);
    lesson.conclude(streams);
    if (presence) presence->write();
    table.commit();
    if (presence) presence->commit();
    if (plot) plot->commit();
    lesson.commit();
    input.warn_of_damage(invalid_samples_of(streams));
    if (teacher.method().settings.method == Method::adaptive_nmf &&
        input.position_s() >= Pause::shortest_s) {
        warn_if_unadapted(streams, input);
    }
}

}  // namespace

void run_noise(const NoiseOptions& options) {
    SideFiles others = SideFiles::of(options.method, options.sample);
    others.written.push_back(options.presence);
    const FileJobs jobs(options.files, others);
    const NoiseTeacher teacher(options.sample, MethodChoice::from(options.method));
    jobs.run("Estimating", [&](FileJob& job) { estimate_file(job, options, teacher); });
}

}  // namespace blanch::cli
