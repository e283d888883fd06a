#pragma once

// Audio in, aligned audio out: what `whiten` and `enhance` share.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "jobs/file_jobs.hpp"
#include "plot/spectrogram_figure.hpp"
#include "support/parallel.hpp"

namespace blanch::cli {

using Channels = std::span<const std::span<float>>;

/// A processor's life cycle for all channels at once, in place.
struct ChannelFilter {
    std::size_t latency;
    std::function<void(Channels)> process;
    std::function<void(Channels)> flush;
    std::function<std::uint64_t()> invalid_samples;
};

template <class Processor>
std::uint64_t invalid_samples_of(const std::vector<Processor>& processors) {
    std::uint64_t count = 0;
    for (const Processor& processor : processors) count += processor.invalid_samples();
    return count;
}

/// Runs a processor for each channel, in parallel. It refers to `processors`.
template <class Processor>
ChannelFilter independent(std::vector<Processor>& processors) {
    return {.latency = processors.front().latency(),
            .process =
                [&](Channels audio) {
                    parallel_for(audio.size(),
                                 [&](std::size_t c) { processors[c].process(audio[c], audio[c]); });
                },
            .flush =
                [&](Channels tails) {
                    parallel_for(tails.size(),
                                 [&](std::size_t c) { processors[c].flush(tails[c]); });
                },
            .invalid_samples = [&] { return invalid_samples_of(processors); }};
}

/// Runs all channels through one processor. It refers to `processor`.
template <class Processor>
ChannelFilter together(Processor& processor) {
    return {.latency = processor.latency(),
            .process =
                [&](Channels audio) {
                    const std::vector<std::span<const float>> in(audio.begin(), audio.end());
                    processor.process(in, audio);
                },
            .flush = [&](Channels tails) { processor.flush(tails); },
            .invalid_samples = [&] { return processor.invalid_samples(); }};
}

/// How a filter's work is shown.
struct Presentation {
    std::string result{};  ///< For the plot
    Scales scales = Scales::shared;
    std::string to_make_louder{};  ///< Advice for a result that is too quiet for its integers
};

/// Streams the job's input through the filter into its output, with the latency taken out. Calls
/// `before_commit` at the end, which may still fail.
void filter_file(FileJob& job, const ChannelFilter& filter, const Presentation& shown,
                 const std::function<void()>& before_commit);

}  // namespace blanch::cli
