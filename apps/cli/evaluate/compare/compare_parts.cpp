// What each part of the default whitener contributes: its scores with one thing changed.

#include <fmt/core.h>

#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "blanch/models/builtin_model.hpp"
#include "blanch/noise/combined_estimator.hpp"
#include "evaluate/task.hpp"
#include "support/messages.hpp"
#include "support/parallel.hpp"
#include "support/recordings.hpp"

namespace blanch::cli {
namespace {

using MakeEstimator = std::function<Estimator(double rate_hz)>;

struct Variant {
    std::string name;
    MakeEstimator make;
    WhitenerConfig whitener{};
};

MakeEstimator method(Method chosen, Preset preset = Preset::standard,
                     Signal signal = Signal::anything) {
    const MethodChoice choice{
        .settings = {.method = chosen, .preset = preset, .usual_signal = signal}};
    return [=](double rate_hz) { return choice.estimator(rate_hz); };
}

Estimator without_nmf(double rate_hz) {
    return Estimator(CombinedEstimator<float, NoSeparator>(rate_hz, {}, builtin_model(),
                                                           {.signal = Signal::anything}));
}

std::vector<Variant> variants() {
    const MakeEstimator standard = method(Method::parnmf);
    return {{"The default", standard},
            {"For speech", method(Method::parnmf, Preset::standard, Signal::speech)},
            {"The `fast` preset", method(Method::parnmf, Preset::fast)},
            {"With the adaptive NMF in place of the parametric", method(Method::adaptive_nmf)},
            {"With that NMF, not adapting", method(Method::fixed_nmf)},
            {"Without NMF", without_nmf},
            {"Without the combiner (the `paper` estimator)", method(Method::parnmf, Preset::paper)},
            {"Fitted to the quick PSD", standard, {.quick = true}},
            {"With `zero_latency`", standard, {.zero_latency = true}},
            {"Order 20", standard, {.order = 20}},
            {"Order 30", standard, {.order = 30}},
            {"Order 64", standard, {.order = 64}},
            {"Floor at 30 dB", standard, {.floor_db = 30}},
            {"Floor at 40 dB", standard, {.floor_db = 40}},
            {"No floor", standard, {.floor_db = ArFitterConfig::no_floor_db}}};
}

std::vector<Mixture> mix(const std::vector<Scene>& scenes, int rate_hz,
                         const std::vector<double>& snrs_db) {
    std::vector<Mixture> mixtures;
    for (const Scene& scene : scenes) {
        for (const double snr_db : snrs_db) mixtures.emplace_back(scene, snr_db, rate_hz);
    }
    return mixtures;
}

/// Four cells of a row: the means of flatness, log error, signal loss and detection.
std::string cells(const Variant& variant, const std::vector<Mixture>& mixtures) {
    std::vector<Scores> scores(mixtures.size());
    parallel_for(mixtures.size(), [&](std::size_t i) {
        scores[i] = score_whitening(mixtures[i], variant.make(mixtures[i].framing.sample_rate_hz),
                                    variant.whitener);
    });
    const auto mean = [&](std::size_t metric) {
        double total = 0;
        for (const Scores& one : scores) total += one[metric].value();
        return total / static_cast<double>(scores.size());
    };
    return fmt::format(" {:.3f} | {:.2f} | {:.2f} | {:.1f} |", mean(0), mean(2), mean(4), mean(5));
}

void compare(const std::string& speech, const std::string& noise) {
    const auto scenes_at = [&](int rate_hz) {
        return Excerpts(list_recordings({speech}), usable_noises({noise}, rate_hz), rate_hz)
            .scenes();
    };
    const std::vector<Scene> narrow_scenes = scenes_at(8000);
    const std::vector<Scene> wide_scenes = scenes_at(16000);
    const std::vector<Mixture> narrow = mix(narrow_scenes, 8000, {-5, 0, 5, 10});
    const std::vector<Mixture> wide = mix(wide_scenes, 16000, {0, 10, 20});
    fmt::print("| | Flatness, 8 kHz | {0} | Flatness, 16 kHz | {0} |\n",
               "Log error, dB | Signal loss, dB | Detected, %");
    fmt::print("|---|---|---|---|---|---|---|---|---|\n");
    for (const Variant& variant : variants()) {
        fmt::print("| {} |{}{}\n", variant.name, cells(variant, narrow), cells(variant, wide));
    }
}

}  // namespace
}  // namespace blanch::cli

int main(int argc, char** argv) try {
    if (argc != 3) blanch::fail("usage: compare_parts SPEECH NOISE");
    blanch::cli::compare(argv[1], argv[2]);
    return 0;
} catch (const std::exception& error) {
    blanch::cli::print_error(error.what());
    return 1;
}
