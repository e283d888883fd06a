// Whole pipelines against the peers, and against themselves at another rate or block size.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/detector.hpp"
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

void feed(Detector<NoisePipeline>& pipeline, std::span<const float> in, std::span<float> /*out*/) {
    pipeline.process(in, [](const DetectionFrame& frame) { keep(&frame); });
}

/// Gives both channels of a linked pipeline the same samples.
template <class Pipeline>
struct Stereo {
    Pipeline pipeline;
    std::vector<float> right{};

    void process(std::span<const float> in, std::span<float> left) {
        right.resize(in.size());
        pipeline.process(std::array{in, in}, std::array{left, std::span(right)});
    }
};

std::set<std::string>& declared() {
    static std::set<std::string> names;
    return names;
}

/// Declares `timed_seconds` of audio through `make(rate_hz)`, unless it exists already, and returns
/// the benchmark's name.
template <class Make>
std::string add_stream(const std::string& title, Make make, int rate_hz = 16000,
                       std::size_t block = one_block) {
    const std::string blocks = block == one_block ? "" : fmt::format(" in blocks of {}", block);
    std::string name = fmt::format("pipeline/{} at {} kHz{}", title, rate_hz / 1000, blocks);
    if (!declared().insert(name).second) return name;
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

/// A pipeline's rows are named after its benchmarks. Users choose by these.
bool is_in_summary(const std::string& work) {
    static const std::set<std::string> summary{"Default whitener at 16 kHz",
                                               "Default noise estimator at 16 kHz",
                                               "Default detector at 16 kHz",
                                               "Default enhancer at 16 kHz",
                                               "Fast whitener at 16 kHz",
                                               "Fast enhancer at 16 kHz",
                                               "Default enhancer on avx2 at 16 kHz",
                                               "Fast enhancer on avx2 at 16 kHz",
                                               "Default enhancer at 48 kHz",
                                               "Stereo enhancer at 48 kHz",
                                               "Default enhancer at 16 kHz in blocks of 64",
                                               "Zero-latency whitener at 16 kHz in blocks of 1"};
    return summary.contains(work);
}

void add_row(const std::string& ours, std::vector<std::string> peers, double target, Bound bound) {
    const std::string work = ours.substr(ours.find('/') + 1);
    add_ratio({.work = work,
               .ours = ours,
               .peers = std::move(peers),
               .target = target,
               .bound = bound,
               .in_summary = is_in_summary(work)});
}

void add_speed_up(const std::string& ours, double target) {
    add_row(ours, {suppressor_benchmark("SpeexDSP"), suppressor_benchmark("WebRTC")}, target,
            Bound::at_least);
}

/// A pipeline against itself, at another rate and in short blocks.
template <class Make>
void add_costs(const std::string& title, Make make) {
    const std::string usual = add_stream(title, make);
    add_row(add_stream(title, make, 48000), {usual}, 2, Bound::at_most);
    add_row(add_stream(title, make, 16000, 64), {usual}, 1.15, Bound::at_most);
    add_row(add_stream(title, make, 16000, 1), {usual}, 3, Bound::at_most);
}

template <class Make>
void add_stereo(const std::string& title, Make make, const std::string& mono) {
    const auto stereo = [=](double rate_hz) { return Stereo<decltype(make(1))>{make(rate_hz)}; };
    add_row(add_stream(title, stereo, 48000), {mono}, 2.6, Bound::at_most);
}

auto whitener(const ParNmfPrewhitenerConfig& config = {}) {
    return [=](double rate_hz) {
        ParNmfPrewhitenerConfig at_rate = config;
        at_rate.sample_rate_hz = rate_hz;
        return ParNmfPrewhitener<float>(at_rate);
    };
}

auto noise_estimator(Preset preset = Preset::standard) {
    return [=](double rate_hz) {
        return NoisePipeline({.sample_rate_hz = rate_hz, .preset = preset});
    };
}

auto detector(Preset preset = Preset::standard) {
    return [=](double rate_hz) { return Detector(noise_estimator(preset)(rate_hz)); };
}

auto enhancer(Preset preset = Preset::standard, int channels = 1) {
    return [=](double rate_hz) {
        return Enhancer(noise_estimator(preset)(rate_hz), {.channels = channels});
    };
}

/// What a processor without AVX-512 would run.
template <class Pipeline>
struct OnAvx2 {
    Pipeline pipeline;

    void process(std::span<const float> in, std::span<float> out) {
        limit_instruction_set(InstructionSet::avx2);
        pipeline.process(in, out);
        limit_instruction_set(widest_instruction_set());
    }
};

void add_enhancer_on_avx2(const std::string& title, Preset preset, double target) {
    const auto make = [=](double rate_hz) {
        return OnAvx2<Enhancer<NoisePipeline>>{enhancer(preset)(rate_hz)};
    };
    add_speed_up(add_stream(title + " on avx2", make), target);
}

/// The sample is like the timed audio, which costs as much as any other.
void add_enhancer_with_sample(const std::string& title, Signal signal) {
    const auto make = [=](double rate_hz) {
        Enhancer taught(NoisePipeline({.sample_rate_hz = rate_hz, .signal = signal}));
        constexpr double sample_s = 4;
        taught.adapt_to(noisy_speech(static_cast<int>(rate_hz), sample_s));
        return taught;
    };
    add_ratio({.work = title + " at 48 kHz",
               .ours = add_stream(title, make, 48000),
               .peers = {add_stream("Default enhancer", enhancer(), 48000)},
               .target = 1.5,
               .bound = Bound::at_most});
}

void add_learned_pipelines() {
    const auto for_each_job = [](Preset preset, const std::string& prefix, auto add_rows) {
        add_rows(prefix + " whitener", whitener({.preset = preset}));
        add_rows(prefix + " enhancer", enhancer(preset));
        add_rows(prefix + " noise estimator", noise_estimator(preset));
        add_rows(prefix + " detector", detector(preset));
    };
    for (const auto& [preset, prefix, target] :
         {std::tuple{Preset::standard, std::string("Default"), 1.5},
          std::tuple{Preset::fast, std::string("Fast"), 2.5}}) {
        for_each_job(preset, prefix, [speed_up = target](const std::string& title, auto make) {
            add_speed_up(add_stream(title, make), speed_up);
        });
        if (widest_instruction_set() == InstructionSet::avx512) {
            add_enhancer_on_avx2(prefix + " enhancer", preset, target);
        }
    }
    for_each_job(Preset::standard, "Default",
                 [](const std::string& title, auto make) { add_costs(title, make); });
    add_stereo("Stereo whitener", whitener({.channels = 2}),
               add_stream("Default whitener", whitener()));
    add_stereo("Stereo enhancer", enhancer(Preset::standard, 2),
               add_stream("Default enhancer", enhancer()));
    add_costs("Zero-latency whitener", whitener({.zero_latency = true}));
}

const Area pipelines([] {
    add_learned_pipelines();
    add_enhancer_with_sample("Enhancer of speech with a sample", Signal::speech);
    add_enhancer_with_sample("Enhancer of anything with a sample", Signal::anything);
    add_costs("Paper noise estimator", noise_estimator(Preset::paper));
    add_costs("Paper whitener", whitener({.preset = Preset::paper}));
    add_nmf_benchmarks({});
    add_ratio({.work = "Paper whitener at 8 kHz, against 40 IS updates a frame",
               .ours = add_stream("Paper whitener", whitener({.preset = Preset::paper}), 8000),
               .peers = {NmfWorkload{}.name("Eigen")},
               .scale = timed_seconds / Framing::for_rate(8000).hop_s(),
               .target = 1.5});
});

}  // namespace
}  // namespace blanch::bench
