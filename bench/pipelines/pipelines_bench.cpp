// Whole pipelines against the peers, and against themselves at another rate or block size.

#include <fmt/core.h>

#include <algorithm>

#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/enhancer.hpp"
#include "blanch/par_nmf_prewhitener.hpp"
#include "nmf/workload.hpp"
#include "support/audio.hpp"
#include "support/suite.hpp"
#include "suppressors/suppressors.hpp"

namespace blanch::bench {
namespace {

constexpr std::size_t one_block = 1 << 20;

using NoisePipeline = AdaptiveNmfNoiseEstimator<float>;

template <class Pipeline>
void feed(Pipeline& pipeline, std::span<const float> in, std::span<float> out) {
    pipeline.process(in, out);
    keep(out.data());
}

void feed(NoisePipeline& pipeline, std::span<const float> in, std::span<float> /*out*/) {
    pipeline.process(in, [](const NoiseFrame<float>& frame) { keep(frame.psd.data()); });
}

/// Declares `timed_seconds` of audio through `make(rate_hz)`, and returns the benchmark's name.
template <class Make>
std::string add_stream(const std::string& title, Make make, int rate_hz, std::size_t block) {
    const std::string blocks = block == one_block ? "" : fmt::format(", blocks of {}", block);
    std::string name = fmt::format("pipeline/{} at {} kHz{}", title, rate_hz / 1000, blocks);
    add(name, [=] {
        const std::vector<float> in = noisy_speech(rate_hz, timed_seconds);
        return [in, out = in, pipeline = make(rate_hz), block]() mutable {
            for (std::size_t first = 0; first < in.size(); first += block) {
                const std::size_t count = std::min(block, in.size() - first);
                feed(pipeline, std::span(in).subspan(first, count),
                     std::span(out).subspan(first, count));
            }
        };
    });
    return name;
}

/// Adds the rows that every pipeline has, and returns the name of its benchmark at 16 kHz.
template <class Make>
std::string add_pipeline(const std::string& title, Make make) {
    std::string usual = add_stream(title, make, 16000, one_block);
    add_ratio({.work = title + " at 48 kHz",
               .ours = add_stream(title, make, 48000, one_block),
               .peers = {usual},
               .target = 3.5,
               .bound = Bound::at_most});
    add_ratio({.work = title + " in blocks of 64",
               .ours = add_stream(title, make, 16000, 64),
               .peers = {usual},
               .target = 1.15,
               .bound = Bound::at_most});
    return usual;
}

template <class Make>
void add_default_pipeline(const std::string& title, Make make, double speed_up) {
    add_ratio({.work = title + " at 16 kHz",
               .ours = add_pipeline(title, make),
               .peers = {suppressor_benchmark("SpeexDSP"), suppressor_benchmark("WebRTC")},
               .target = speed_up});
}

auto whitener(Preset preset) {
    return [=](double rate_hz) {
        return ParNmfPrewhitener<float>({.sample_rate_hz = rate_hz, .preset = preset});
    };
}

auto noise_estimator(Preset preset) {
    return [=](double rate_hz) {
        return NoisePipeline({.sample_rate_hz = rate_hz, .preset = preset});
    };
}

const Area pipelines([] {
    add_default_pipeline("Default whitener", whitener(Preset::standard), 2);
    add_default_pipeline("Default noise estimator", noise_estimator(Preset::standard), 2);
    add_default_pipeline(
        "Default enhancer",
        [](double rate_hz) { return Enhancer(NoisePipeline({.sample_rate_hz = rate_hz})); }, 1.5);

    add_pipeline("Paper noise estimator", noise_estimator(Preset::paper));
    add_pipeline("Paper whitener", whitener(Preset::paper));
    add_nmf_benchmarks({});
    add_ratio({.work = "Paper whitener at 8 kHz, against 40 IS updates a frame",
               .ours = add_stream("Paper whitener", whitener(Preset::paper), 8000, one_block),
               .peers = {NmfWorkload{}.name("Eigen")},
               .scale = timed_seconds / Framing::for_rate(8000).hop_s(),
               .target = 1.5});
});

}  // namespace
}  // namespace blanch::bench
