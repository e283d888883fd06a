#include <fmt/core.h>

#include "blanch/noise_stream.hpp"
#include "commands/comparison_plot.hpp"
#include "commands/filter_file.hpp"
#include "commands/pause.hpp"
#include "methods/method.hpp"
#include "support/frame_table.hpp"
#include "support/messages.hpp"
#include "support/progress.hpp"

namespace blanch::cli {
namespace {

std::vector<std::string> frequency_names(const Framing& framing) {
    std::vector<std::string> names(detail::to_size(framing.bins()));
    Index bin = 0;
    for (std::string& name : names) name = fmt::format("{:.10g}", framing.frequency_hz(bin++));
    return names;
}

using Streams = std::vector<NoiseStream<Estimator>>;

Streams streams_for(const MethodChoice& method, const std::optional<TimeSpan>& pause,
                    AudioReader& input) {
    std::vector estimators(input.channels(), method.estimator(input.sample_rate_hz()));
    if (pause) adapt_on_pause(estimators, input, *pause);
    Streams streams;
    for (Estimator& estimator : estimators) streams.emplace_back(std::move(estimator));
    return streams;
}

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

}  // namespace

void run_noise(const NoiseOptions& options) {
    if (options.pause || !options.save_model.empty()) {
        require_ability(&MethodTraits::adapts, {options.method.name},
                        "--pause and --save-model need");
    }
    const FileOptions& files = options.files;
    AudioReader input(files.input);
    require_distinct({files.input, options.method.model_path},
                     {files.output, files.plot, options.save_model, options.presence});
    const MethodChoice method = MethodChoice::from(options.method);
    Streams streams = streams_for(method, options.pause, input);
    const Framing framing = streams[0].estimator().framing();

    FrameTable table(files.output, frequency_names(framing), input.channels());
    std::optional<FrameTable> presence;
    if (!options.presence.empty()) {
        presence.emplace(options.presence, frequency_names(framing), input.channels());
    }
    std::optional<ComparisonPlot> plot;
    std::optional<SpectrogramSketch> estimate;
    if (!files.plot.empty()) {
        plot.emplace(files.plot, input);
        estimate = sketch_for(framing);
    }
    std::optional<OutputFile> model;
    if (!options.save_model.empty()) require_extension(model.emplace(options.save_model), ".json");
    const auto keeper = [&](std::size_t channel) {
        return [&, channel](const NoiseFrame<float>& frame) {
            table.add(channel, frame.time_s, detail::as_span(frame.psd));
            if (presence) presence->add(channel, frame.time_s, detail::as_span(frame.presence));
            if (channel == 0 && estimate) estimate->add(detail::as_span(frame.psd));
        };
    };

    Progress progress("Estimating", input.expected_s());
    while (input.read() > 0) {
        if (plot) plot->add_input(input.channel(0));
        parallel_for(streams.size(),
                     [&](std::size_t c) { streams[c].process(input.channel(c), keeper(c)); });
        table.write();
        if (presence) presence->write();
        progress.advance(input.block_s());
    }
    parallel_for(streams.size(), [&](std::size_t c) { streams[c].flush(keeper(c)); });

    if (plot && estimate) plot->draw("Noise estimate", *estimate, Scales::shared);
    if (model) model->write(text_of(*streams[0].estimator().adapted_model()));
    if (presence) presence->write();
    table.commit();
    if (presence) presence->commit();
    if (plot) plot->commit();
    if (model) model->commit();
    input.warn_of_damage(invalid_samples_of(streams));
    if (traits_of(method.settings.method).adapts && input.position_s() >= shortest_pause_s) {
        warn_if_unadapted(streams, input);
    } else if (model && !streams[0].estimator().is_adapted()) {
        warn(input.name(), "too short to adapt on, so the saved noise basis is unchanged");
    }
}

}  // namespace blanch::cli
