// What the command adds to the classes, and how it scales. Each subcommand runs on one thread of
// this process, from opening its input to renaming its output.

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/enhancer.hpp"
#include "blanch/par_nmf_prewhitener.hpp"
#include "command/scratch.hpp"
#include "options.hpp"
#include "support/audio.hpp"
#include "support/audio_reader.hpp"
#include "support/parallel.hpp"
#include "support/suite.hpp"

namespace blanch::bench {
namespace {

constexpr int rate_hz = 16000;
constexpr int usual_s = 60;
constexpr int long_s = 10 * usual_s;

/// Noisy speech as a 16-bit WAV file.
std::string recording(int seconds) {
    std::string path = scratch(std::to_string(seconds) + ".wav");
    if (std::filesystem::exists(path)) return path;
    std::vector<float> samples = noisy_speech(rate_hz, seconds);
    write_wav(path, samples, rate_hz);
    return path;
}

void evaluate_quietly(int seconds) {
    const std::vector noises(detail::to_size(seconds / usual_s), recording(usual_s));
    const Muted tables(STDOUT_FILENO);
    cli::run_evaluate(
        {.task = "whiten", .speech = {recording(seconds)}, .noise = noises, .methods = {"parnmf"}});
}

/// The subcommand on `short_s` seconds, and on ten times that.
void add_command(const std::string& name, void (*run)(int seconds), int short_s = usual_s) {
    const auto named = [&](int seconds) {
        return "command/" + name + "/" + std::to_string(seconds) + " s";
    };
    for (const int seconds : {short_s, 10 * short_s}) {
        add(named(seconds), [=] {
            cli::set_thread_count(1);
            recording(seconds);
            return [=] { run(seconds); };
        });
    }
    add_ratio({.work = "`blanch " + name + "`, ten times the audio",
               .ours = named(10 * short_s),
               .peers = {named(short_s)},
               .target = 11,
               .bound = Bound::at_most});
}

/// The class behind a subcommand, on the long recording's samples in memory.
template <class Run>
void add_class(const std::string& name, Run run) {
    add("command/" + name + "/class", [=] {
        std::vector<float> in = cli::AudioReader(recording(long_s)).peek(0, 1e6).at(0);
        return [=, out = std::vector<float>(in.size())]() mutable {
            run(in, out);
            keep(out.data());
        };
    });
    add_ratio({.work = "`blanch " + name + "` on a long WAV",
               .ours = "command/" + name + "/" + std::to_string(long_s) + " s",
               .peers = {"command/" + name + "/class"},
               .target = 1.3,
               .bound = Bound::at_most});
}

cli::FileOptions files(int seconds, const std::string& extension) {
    return {.paths = {recording(seconds), scratch("out-" + std::to_string(seconds) + extension)}};
}

const Area command_area([] {
    add_command("whiten", [](int seconds) { cli::run_whiten({files(seconds, ".wav")}); });
    add_class("whiten", [](std::span<const float> in, std::span<float> out) {
        ParNmfPrewhitener<float>({.sample_rate_hz = rate_hz}).process(in, out);
    });
    add_command("noise", [](int seconds) { cli::run_noise({files(seconds, ".npy")}); });
    add_class("noise", [](std::span<const float> in, std::span<float> /*out*/) {
        AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = rate_hz})
            .process(in, [](const NoiseFrame<float>& frame) { keep(frame.psd.data()); });
    });
    add_command("enhance", [](int seconds) { cli::run_enhance({files(seconds, ".wav")}); });
    add_class("enhance", [](std::span<const float> in, std::span<float> out) {
        Enhancer(AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = rate_hz})).process(in, out);
    });
    add_command("pitch", [](int seconds) { cli::run_pitch({files(seconds, ".csv")}); });
    add_command(
        "train",
        [](int seconds) {
            cli::run_train({.output = scratch("model.json"), .noise = {recording(seconds)}});
        },
        10);
    add_command("evaluate", evaluate_quietly);
});

}  // namespace
}  // namespace blanch::bench
