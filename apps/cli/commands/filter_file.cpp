#include "commands/filter_file.hpp"

#include <algorithm>
#include <optional>

#include "commands/comparison_plot.hpp"
#include "support/audio_writer.hpp"

namespace blanch::cli {

void filter_file(FileJob& job, const ChannelFilter& filter, const Presentation& shown,
                 const std::function<void()>& before_commit) {
    AudioReader& input = job.input;
    AudioWriter output(job.output, input.description(), job.bits);
    std::optional<ComparisonPlot> plot;
    std::optional<SignalSketch> result;
    if (!job.plot.empty()) {
        plot.emplace(job.plot, input);
        result.emplace(Framing::for_rate(input.sample_rate_hz()));
    }

    std::vector<std::span<float>> block(input.channels());
    std::size_t to_skip = filter.latency;
    const auto write_block = [&] {
        const std::size_t skipped = std::min(to_skip, block[0].size());
        to_skip -= skipped;
        for (std::span<float>& channel : block) channel = channel.subspan(skipped);
        if (result) result->add(block[0]);
        output.write(block);
    };

    while (job.read()) {
        for (std::size_t c = 0; c < block.size(); ++c) block[c] = input.channel(c);
        if (plot) plot->add_input(block[0]);
        filter.process(block);
        write_block();
    }
    std::vector tails(block.size(), std::vector<float>(filter.latency));
    std::ranges::copy(tails, block.begin());
    filter.flush(block);
    write_block();

    if (plot && result) plot->draw(shown.result, result->finish(), shown.scales);
    before_commit();
    output.commit();
    if (plot) plot->commit();
    output.warn_of_rounding(shown.to_make_louder);
    input.warn_of_damage(filter.invalid_samples());
}

}  // namespace blanch::cli
