// What a plug-in in a host adds to the class that it runs.

#include <array>
#include <memory>
#include <string>

#include "apps/lv2/host.hpp"
#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/enhancer.hpp"
#include "blanch/par_nmf_prewhitener.hpp"
#include "support/audio.hpp"
#include "support/suite.hpp"

namespace blanch::bench {
namespace {

constexpr int rate_hz = 48000;
constexpr std::size_t length = 2 * std::size_t{rate_hz};

/// Calls `process(in, out, count)` for each block, with a pointer for each of two channels.
template <class Process>
Work in_blocks(std::size_t block, Process process) {
    return [=, in = noisy_speech(rate_hz, 4), out = std::vector<float>(2 * length)]() mutable {
        for (std::size_t done = 0; done < length; done += block) {
            process(std::array{&in[done], &in[length + done]},
                    std::array{&out[done], &out[length + done]}, block);
        }
        keep(out.data());
    };
}

template <class Make>
void add_plugin(const std::string& name, std::size_t channels, Make make_processor) {
    using Pointers = std::array<float*, 2>;
    for (const std::size_t block : {std::size_t{rate_hz / 100}, length}) {
        const std::string blocks = block == length ? "whole signal" : "10 ms";
        const std::string prefix = std::string("lv2/").append(name).append("/").append(blocks);
        add(prefix + "/plug-in", [=] {
            const auto host = std::make_shared<test::Host>("urn:blanch:" + name, rate_hz);
            return in_blocks(block, [=](Pointers in, Pointers out, std::size_t count) {
                host->run(in, out, count);
            });
        });
        add(prefix + "/class", [=] {
            return in_blocks(block, [channels, processor = make_processor()](
                                        Pointers in, Pointers out, std::size_t count) mutable {
                const std::array<std::span<const float>, 2> ins{{{in[0], count}, {in[1], count}}};
                const std::array<std::span<float>, 2> outs{{{out[0], count}, {out[1], count}}};
                processor.process(std::span(ins).first(channels), std::span(outs).first(channels));
            });
        });
        add_ratio({.work = std::string("LV2 `").append(name).append("` at 48 kHz, ").append(blocks),
                   .ours = prefix + "/plug-in",
                   .peers = {prefix + "/class"},
                   .target = 1.1,
                   .bound = Bound::at_most});
    }
}

auto enhancer(int channels) {
    return Enhancer(AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = rate_hz}),
                    {.channels = channels});
}

const Area lv2_area([] {
    add_plugin("whiten", 1, [] { return ParNmfPrewhitener<float>({.sample_rate_hz = rate_hz}); });
    add_plugin("denoise", 1, [] { return enhancer(1); });
    add_plugin("denoise-stereo", 2, [] { return enhancer(2); });
});

}  // namespace
}  // namespace blanch::bench
