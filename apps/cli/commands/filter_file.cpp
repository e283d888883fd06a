#include "commands/filter_file.hpp"

#include <algorithm>

#include "commands/comparison_plot.hpp"
#include "support/audio_writer.hpp"
#include "support/progress.hpp"

namespace blanch::cli {

void filter_file(AudioReader& input, const ChannelFilter& filter, const FileOptions& files,
                 std::optional<int> bits, const Presentation& shown,
                 const std::function<void()>& before_commit) {
    AudioWriter output(files.output, input.description(), bits);
    std::optional<ComparisonPlot> plot;
    std::optional<SignalSketch> result;
    if (!files.plot.empty()) {
        plot.emplace(files.plot, input);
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

    Progress progress(shown.activity, input.expected_s());
    while (input.read() > 0) {
        for (std::size_t c = 0; c < block.size(); ++c) block[c] = input.channel(c);
        if (plot) plot->add_input(block[0]);
        filter.process(block);
        write_block();
        progress.advance(input.block_s());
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
