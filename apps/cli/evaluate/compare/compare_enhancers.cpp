// Scores our enhancers and the peers on the mixtures of `blanch evaluate`, and can write the audio
// for `tools/score_pesq`.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <exception>
#include <filesystem>
#include <map>

#include "blanch/metrics/segmental_snr.hpp"
#include "blanch/runtime/make_enhancer.hpp"
#include "evaluate/report.hpp"
#include "support/audio_writer.hpp"
#include "support/messages.hpp"
#include "support/parallel.hpp"
#include "support/recordings.hpp"
#include "suppressors.hpp"

namespace blanch::cli {
namespace {

struct Comparison {
    std::vector<std::string> speech;
    std::vector<std::string> noise;
    int rate_hz = 16000;
    std::vector<double> snrs_db{0, 10};
    std::vector<std::string> systems;
    std::filesystem::path audio;
};

std::vector<float> run_system(const std::string& system, const Mixture& mixture, int rate_hz) {
    for (const bench::Suppressor& peer : bench::peer_suppressors(rate_hz)) {
        if (peer.name == system) return peer.run_aligned(mixture.noisy);
    }
    const std::map<std::string, EnhancementSettings> forms{
        {"", {}}, {"+paper", {.preset = Preset::paper}}, {"+conventional", {.conventional = true}}};
    const std::size_t end_of_method = std::min(system.find('+'), system.size());
    const auto form = forms.find(system.substr(end_of_method));
    if (form == forms.end()) fail("--system " + system + ": add +paper, +conventional or nothing");
    const MethodChoice method = MethodChoice::from(
        {.name = system.substr(0, end_of_method), .preset = form->second.preset});
    AnyEnhancer<float> enhancer = make_enhancer(mixture.estimator(method), form->second);
    return run_aligned(enhancer, mixture.noisy);
}

void write_wav(const std::filesystem::path& path, std::span<const float> samples, int rate_hz) {
    std::filesystem::create_directories(path.parent_path());
    std::vector<float> copy(samples.begin(), samples.end());
    AudioWriter file(path, {.sample_rate_hz = rate_hz, .channels = 1}, std::nullopt);
    file.write(std::array{std::span(copy)});
    file.commit();
}

void compare(const Comparison& chosen) {
    const std::vector<std::string> noises = usable_noises(chosen.noise, chosen.rate_hz);
    const std::vector<Scene> scenes =
        Excerpts(list_recordings(chosen.speech), noises, chosen.rate_hz).scenes();
    Results results{.task = "enhance",
                    .preset = "default",
                    .rate_hz = chosen.rate_hz,
                    .metrics = {{"segmental_snr_gain_db", "Segmental SNR gain, dB"}},
                    .methods = chosen.systems,
                    .snrs_db = chosen.snrs_db};
    // Numbered, since a noise may be named several times to meet different speech.
    for (const std::filesystem::path noise : noises) {
        results.noises.push_back(
            fmt::format("{}-{}", results.noises.size(), noise.stem().string()));
    }

    const std::size_t systems = chosen.systems.size();
    results.trials.resize(scenes.size() * chosen.snrs_db.size() * systems);
    parallel_for(results.trials.size() / systems, [&](std::size_t i) {
        const std::size_t noise = i % scenes.size();
        const std::size_t snr = i / scenes.size();
        const Mixture mixture(scenes[noise], chosen.snrs_db[snr], chosen.rate_hz);
        const auto save = [&](const std::string& name, std::span<const float> signal) {
            if (chosen.audio.empty()) return;
            write_wav(chosen.audio / fmt::format("{:g}", chosen.snrs_db[snr]) /
                          results.noises[noise] / (name + ".wav"),
                      signal, chosen.rate_hz);
        };
        save("clean", mixture.speech);
        save("noisy", mixture.noisy);
        const double before =
            segmental_snr_db<float>(mixture.speech, mixture.noisy, mixture.framing);
        for (std::size_t system = 0; system < systems; ++system) {
            const auto output = run_system(chosen.systems[system], mixture, chosen.rate_hz);
            save(chosen.systems[system], output);
            const double after = segmental_snr_db<float>(mixture.speech, output, mixture.framing);
            results.trials[i * systems + system] = {system, noise, snr, {after - before}};
        }
    });
    fmt::print("{}", tables_of(results));
}

}  // namespace
}  // namespace blanch::cli

int main(int argc, char** argv) {
    try {
        blanch::cli::Comparison chosen;
        chosen.systems = {blanch::cli::EnhanceOptions().method.name};
        for (const auto& peer : blanch::bench::peer_suppressors(chosen.rate_hz)) {
            chosen.systems.push_back(peer.name);
        }
        CLI::App app("Segmental SNR gain of blanch's enhancers and their peers.");
        app.option_defaults()->always_capture_default();
        app.add_option("--speech", chosen.speech, "Files or folders")->required();
        app.add_option("--noise", chosen.noise, "Files or folders")->required();
        app.add_option("--rate", chosen.rate_hz, "In Hz")->check(CLI::IsMember({8000, 16000}));
        app.add_option("--snr", chosen.snrs_db, "In dB")->check(CLI::Range(-100.0, 100.0));
        app.add_option("--system", chosen.systems,
                       "A peer, or a method with +paper, +conventional or nothing after it");
        app.add_option("--audio", chosen.audio, "Also write DIR/SNR/NOISE/SYSTEM.wav")
            ->type_name("DIR");
        CLI11_PARSE(app, argc, argv);
        blanch::cli::compare(chosen);
        return 0;
    } catch (const std::exception& error) {
        blanch::cli::print_error(error.what());
        return 1;
    }
}
