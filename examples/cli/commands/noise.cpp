#include <fmt/core.h>

#include "blanch/noise_stream.hpp"
#include "commands/comparison_plot.hpp"
#include "commands/filter_file.hpp"
#include "methods/method.hpp"
#include "support/frame_table.hpp"
#include "support/progress.hpp"

namespace blanch::cli {
namespace {

std::vector<std::string> frequency_names(const Framing& framing) {
    std::vector<std::string> names(detail::to_size(framing.bins()));
    Index bin = 0;
    for (std::string& name : names) name = fmt::format("{:.10g}", framing.frequency_hz(bin++));
    return names;
}

}  // namespace

void run_noise(const NoiseOptions& options) {
    const FileOptions& files = options.files;
    AudioReader input(files.input);
    require_distinct({files.input, options.method.model_path}, {files.output, files.plot});
    const Method method = Method::from(options.method);
    std::vector streams(input.channels(), NoiseStream(method.estimator(input.sample_rate_hz())));
    const Framing framing = streams[0].estimator().framing();

    FrameTable table(files.output, frequency_names(framing), input.channels());
    std::optional<ComparisonPlot> plot;
    std::optional<SpectrogramSketch> estimate;
    if (!files.plot.empty()) {
        plot.emplace(files.plot, input);
        estimate = sketch_for(framing);
    }
    const auto keeper = [&](std::size_t channel) {
        return [&, channel](const NoiseFrame<float>& frame) {
            table.add(channel, frame.time_s, detail::as_span(frame.psd));
            if (channel == 0 && estimate) estimate->add(detail::as_span(frame.psd));
        };
    };

    Progress progress("Estimating", input.expected_s());
    while (input.read() > 0) {
        if (plot) plot->add_input(input.channel(0));
        parallel_for(streams.size(),
                     [&](std::size_t c) { streams[c].process(input.channel(c), keeper(c)); });
        table.write();
        progress.advance(input.block_s());
    }
    parallel_for(streams.size(), [&](std::size_t c) { streams[c].flush(keeper(c)); });

    if (plot && estimate) plot->draw("Noise estimate", *estimate);
    table.commit();
    if (plot) plot->commit();
    input.warn_of_damage(invalid_samples_of(streams));
}

}  // namespace blanch::cli
