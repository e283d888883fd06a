// Results that must not move unnoticed, on a made signal. docs/development.md says how to renew
// the vectors.

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/enhancer.hpp"
#include "blanch/io/model_file.hpp"
#include "blanch/noise/noise_print_fit.hpp"
#include "blanch/par_nmf_prewhitener.hpp"
#include "blanch/pitch/par_nmf_pitch_tracker.hpp"
#include "support/differences.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

using Pinned = std::vector<double>;

// Other instruction sets, compilers and FFT libraries round differently.
constexpr double level_tolerance_db = 0.01;
constexpr double sample_tolerance = 1e-3;
constexpr double pitch_tolerance = 0.01;

/// A second and a half of syllables in coloured noise, which rises by 6 dB halfway.
std::vector<float> pinned_signal(double rate_hz) {
    const auto count = static_cast<std::size_t>(1.5 * rate_hz);
    std::vector<float> noise = coloured_noise<float>(count, 3, 0.05);
    for (float& sample : std::span(noise).last(count / 2)) sample *= 2;
    return mixed(noise, syllables<float>(count, rate_hz));
}

Pinned some_samples(const std::vector<float>& audio) {
    Pinned samples;
    for (std::size_t i = 0; i < audio.size(); i += 101) samples.push_back(audio[i]);
    return samples;
}

/// Both PSDs in dB, at three bins of every other frame. The bins move on from frame to frame.
template <NoiseEstimator Estimator>
Pinned some_levels(Estimator estimator) {
    const Framing framing = estimator.framing();
    NoiseStream stream(std::move(estimator));
    Pinned levels;
    Index frame = 0;
    const auto keep = [&](const NoiseFrame<float>& /*frame*/) {
        if (frame++ % 2 != 0) return;
        for (Index third = 0; third < 3; ++third) {
            const Index bin = (7 * frame + third * framing.bins() / 3) % framing.bins();
            levels.push_back(decibels(stream.noise_psd()[bin]));
            levels.push_back(decibels(stream.quick_psd()[bin]));
        }
    };
    stream.process(pinned_signal(framing.sample_rate_hz), keep);
    stream.flush(keep);
    return levels;
}

void expect_pinned(const std::string& name, const Pinned& actual, double tolerance) {
    const std::string file = name + ".txt";
    std::ifstream stored(std::filesystem::path(BLANCH_TESTS_DIR) / "pipelines/vectors" / file);
    const Pinned expected(std::istream_iterator<double>(stored), {});
    const double difference = largest_difference(actual, expected);
    if (difference <= tolerance && !actual.empty()) return;

    const std::filesystem::path folder = BLANCH_NEW_VECTORS_DIR;
    std::filesystem::create_directories(folder);
    std::ofstream written(folder / file);
    for (std::size_t i = 0; i < actual.size(); ++i) {
        written << actual[i] << (i % 10 == 9 || i + 1 == actual.size() ? '\n' : ' ');
    }
    ADD_FAILURE() << name << " moved by " << difference << "; its new values are in " << folder;
}

class PinnedPreset : public testing::TestWithParam<Preset> {
protected:
    static constexpr double rate_hz = 16000;

    static std::string named(const std::string& subject) {
        return std::string(name_of(GetParam())) + "_" + subject;
    }

    static AdaptiveNmfNoiseEstimator<float> adaptive() {
        return AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = rate_hz, .preset = GetParam()});
    }
};
INSTANTIATE_TEST_SUITE_P(Every, PinnedPreset,
                         testing::Values(Preset::standard, Preset::fast, Preset::paper));

TEST_P(PinnedPreset, Whitener) {
    const auto white =
        whiten<float>(pinned_signal(rate_hz), {.sample_rate_hz = rate_hz, .preset = GetParam()});
    expect_pinned(named("whitener"), some_samples(white), sample_tolerance);
}

TEST_P(PinnedPreset, Estimator) {
    expect_pinned(named("estimator"), some_levels(adaptive()), level_tolerance_db);
}

TEST_P(PinnedPreset, Enhancer) {
    const GainRule gain = GetParam() == Preset::paper ? GainRule::om_lsa : GainRule::standard;
    Enhancer enhancer(adaptive(), {.gain = gain});
    expect_pinned(named("enhancer"), some_samples(run_aligned(enhancer, pinned_signal(rate_hz))),
                  sample_tolerance);
}

TEST_P(PinnedPreset, Pitch) {
    ParNmfPitchTracker<float> tracker({.sample_rate_hz = rate_hz, .preset = GetParam()});
    Pinned track;
    for (const PitchFrame& frame : tracker.run(pinned_signal(rate_hz))) {
        track.insert(track.end(), {frame.f0_hz / 100, frame.voicing});
    }
    expect_pinned(named("pitch"), track, pitch_tolerance);
}

// The whitener above keeps anything, and the estimator speech.
TEST(PinnedSignal, EachPipelineWithTheOtherOne) {
    constexpr double rate_hz = 16000;
    for (const Preset preset : {Preset::standard, Preset::fast}) {
        const std::string name(name_of(preset));
        const auto white =
            whiten<float>(pinned_signal(rate_hz),
                          {.sample_rate_hz = rate_hz, .preset = preset, .signal = Signal::speech});
        expect_pinned(name + "_whitener_speech", some_samples(white), sample_tolerance);
        const AdaptiveNmfNoiseEstimator<float> estimator(
            {.sample_rate_hz = rate_hz, .preset = preset, .signal = Signal::anything});
        expect_pinned(name + "_estimator_anything", some_levels(estimator), level_tolerance_db);
    }
}

// Release 0.1 saved this model and made these vectors. Users have such files: never renew them.
TEST(PinnedFormat1, ACombinerGivesTheEstimatesOfItsRelease) {
    const auto model = std::make_shared<const Model>(load_model(
        std::filesystem::path(BLANCH_TESTS_DIR) / "models/fixtures/format_1_with_combiner.json"));
    for (const double rate_hz : {8000, 16000, 44100}) {
        const std::string name = "format_1_" + std::to_string(std::lround(rate_hz));
        expect_pinned(
            name + "_parnmf",
            some_levels(ParNmfEstimator<float>({.sample_rate_hz = rate_hz, .model = model})),
            level_tolerance_db);
        expect_pinned(name + "_adaptive",
                      some_levels(AdaptiveNmfNoiseEstimator<float>(
                          {.sample_rate_hz = rate_hz, .model = model})),
                      level_tolerance_db);
    }
}

/// All that a combiner gives, behind either separator: levels in dB, the rest in tenths.
Pinned some_outputs(const Model& own) {
    const auto model = std::make_shared<const Model>(own);
    Pinned outputs;
    const auto add = [&](const auto& estimator) {
        const Framing framing = estimator.framing();
        NoiseStream stream(estimator);
        Index frame = 0;
        stream.process(pinned_signal(framing.sample_rate_hz), [&](const auto& /*frame*/) {
            const NoiseEstimate<float> estimate = stream.estimate();
            const Index bin = 37 * ++frame % framing.bins();
            if (frame % 3 != 0) return;
            outputs.insert(outputs.end(),
                           {decibels(estimate.steady[bin]), decibels(estimate.quick[bin]),
                            10 * (*estimate.presence)[bin], 10 * (*estimate.gain)[bin],
                            10 * estimate.activity.value()});
        });
    };
    for (const double rate_hz : {8000, 48000}) {
        add(ParNmfEstimator<float>({.sample_rate_hz = rate_hz, .model = model}));
    }
    add(AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = 16000, .model = model}));
    return outputs;
}

// The features, the shapes and the bin rule are part of format 2: never renew these vectors.
TEST(PinnedFormat2, BothNetworksGiveTheEstimatesOfTheirRelease) {
    Model model = load_model(std::filesystem::path(BLANCH_TESTS_DIR) /
                             "models/fixtures/format_2_with_combiner.json");
    expect_pinned("format_2_fast", some_outputs(model), level_tolerance_db);

    model.combiner = {std::vector<float>(61'152), Network::standard};
    Random random(1);
    for (float& weight : model.combiner.values)
        weight = static_cast<float>(random.uniform(-0.1, 0.1));
    expect_pinned("format_2_standard", some_outputs(model), level_tolerance_db);
}

// So is what the fit makes of a saved noise print, with a level of its own or without.
TEST(PinnedFormat2, ANoisePrintGivesTheEstimatesOfItsRelease) {
    Random random(1);
    NoisePrint print;
    print.spectra = {16000, Matrix<float>::Zero(257, 3)};
    print.steadiness = {0.5, 4, 60};
    print.succession.resize(3, 4);
    print.unrest = 0.4;
    for (float& value : detail::as_span(print.spectra.atoms))
        value = static_cast<float>(1e-7 * random.uniform(0.2, 3));
    for (float& value : detail::as_span(print.succession))
        value = static_cast<float>(random.uniform(0, 0.5));
    Pinned levels;
    for (const std::optional<double> quiet_level : {std::optional<double>(), {-1.0}}) {
        print.quiet_level = quiet_level;
        for (const double rate_hz : {16000, 48000}) {
            const Framing framing = Framing::for_rate(rate_hz);
            NoisePrintFit fit(print, framing);
            Stft<float>(framing).process(pinned_signal(rate_hz), [&](const auto& frame) {
                const Spectrum<float>& psd = fit.update(frame.periodogram().data());
                levels.push_back(decibels(psd[37 * std::ssize(levels) % psd.size()]));
            });
        }
    }
    expect_pinned("format_2_print", levels, level_tolerance_db);
}

}  // namespace
}  // namespace blanch::test
