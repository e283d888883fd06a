// What whitening is for: the wanted signal comes through, and the noise lies flat and still.

#include <array>
#include <numbers>

#include "blanch/metrics/detection.hpp"
#include "blanch/noise_stream.hpp"
#include "blanch/par_nmf_prewhitener.hpp"
#include "support/allocations.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

/// Fades in over the first tenth, and out over the last.
std::vector<float> tapered(std::vector<float> samples) {
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const double progress = static_cast<double>(i) / static_cast<double>(samples.size());
        samples[i] *= static_cast<float>(std::min(1.0, 3 * std::sin(std::numbers::pi * progress)));
    }
    return samples;
}

/// A tapered sweep with a power of about one.
std::vector<float> sweep(double from_hz, double to_hz, double length_s, double rate_hz) {
    constexpr double pi = std::numbers::pi;
    std::vector<float> samples(static_cast<std::size_t>(length_s * rate_hz));
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const double time_s = static_cast<double>(i) / rate_hz;
        const double progress = time_s / length_s;
        const double mean_hz = from_hz + (to_hz - from_hz) * progress / 2;
        samples[i] = static_cast<float>(1.5 * std::sin(2 * pi * mean_hz * time_s));
    }
    return tapered(samples);
}

/// What the whitener's filters for a mixture make of its signal and of its noise.
std::array<std::vector<float>, 2> whitened_parts(const std::vector<float>& signal,
                                                 const std::vector<float>& noise,
                                                 ParNmfPrewhitenerConfig config) {
    config.channels = 3;
    config.unit_noise = true;
    ParNmfPrewhitener<float> whitener(config);
    std::array all{mixed(noise, signal), signal, noise};
    for (std::vector<float>& channel : all) channel.resize(noise.size() + whitener.latency());
    whitener.process(std::array<std::span<const float>, 3>{all[0], all[1], all[2]},
                     std::array<std::span<float>, 3>{all[0], all[1], all[2]});
    for (std::vector<float>& channel : all) {
        channel.erase(channel.begin(), channel.end() - std::ssize(noise));
    }
    return {all[1], all[2]};
}

/// The loss of an event that comes 1.5 s into white noise.
double event_loss_db(const std::vector<float>& event, double snr_db,
                     const ParNmfPrewhitenerConfig& config) {
    std::vector<float> signal(static_cast<std::size_t>(1.5 * config.sample_rate_hz));
    signal.insert(signal.end(), event.begin(), event.end());
    signal.resize(signal.size() + 3000);
    const auto noise = white_noise<float>(signal.size(), 7, std::pow(10, -snr_db / 20));
    const auto [signal_after, noise_after] = whitened_parts(signal, noise, config);
    return signal_loss_db<float>({signal, noise}, {signal_after, noise_after},
                                 Framing::for_rate(config.sample_rate_hz));
}

class Events : public testing::TestWithParam<Preset> {};
INSTANTIATE_TEST_SUITE_P(Every, Events, testing::Values(Preset::standard, Preset::fast));

TEST_P(Events, OfEveryKindSurviveInWhiteNoise) {
    const std::vector<std::pair<std::string, std::vector<float>>> kinds{
        {"chirp", sweep(6000, 2500, 0.12, 16000)},
        {"whistle", sweep(2200, 2300, 0.4, 16000)},
        {"hoot", sweep(400, 350, 0.3, 16000)},
        {"click", sweep(1000, 7000, 0.004, 16000)},
        {"burst", tapered(coloured_noise<float>(1200, 3, 0.5))},
        {"syllable", syllables<float>(4000, 16000)}};
    for (const auto& [name, event] : kinds) {
        for (const double snr_db : {10, 35}) {
            if (GetParam() == Preset::fast && name == "burst" && snr_db > 10)
                continue;  // See below
            EXPECT_NEAR(event_loss_db(event, snr_db, {16000, GetParam()}), 0, 3)
                << name << " at " << snr_db << " dB";
        }
    }
}

// It starts just as a noise that is switched on does. The fast preset partly flattens it.
TEST_P(Events, ALoudBurstThatStartsAtOnceIsKept) {
    const double loss_db =
        event_loss_db(coloured_noise<float>(1200, 3, 0.5), 35, {16000, GetParam()});
    EXPECT_NEAR(loss_db, 0, GetParam() == Preset::fast ? 12 : 3);
}

TEST_P(Events, ANoiseThatStartsAndStaysBecomesBackground) {
    constexpr std::size_t second = 16000;
    std::vector<float> rumble(2 * second);
    const auto started = coloured_noise<float>(4 * second, 3, 0.5, -0.99, 0);
    rumble.insert(rumble.end(), started.begin(), started.end());
    const auto noisy = mixed(white_noise<float>(rumble.size(), 7, 0.5), rumble);
    const auto white =
        whiten<float>(noisy, {.sample_rate_hz = second, .preset = GetParam(), .unit_noise = true});
    EXPECT_NEAR(decibels(mean_power(std::span(white).last(second))), 0, 2);
}

TEST_P(Events, SurviveAcrossTheWholeBand) {
    for (const double rate_hz : {44100, 48000}) {
        for (const double hz : {9000, 17000}) {
            const auto chirp = sweep(hz, hz + 2000, 0.15, rate_hz);
            EXPECT_NEAR(event_loss_db(chirp, 20, {rate_hz, GetParam()}), 0, 3)
                << hz << " Hz at " << rate_hz;
        }
    }
}

class Choices : public testing::TestWithParam<std::tuple<Preset, Signal>> {
protected:
    static ParNmfPrewhitenerConfig config() {
        return {.sample_rate_hz = 16000,
                .preset = std::get<Preset>(GetParam()),
                .unit_noise = true,
                .signal = std::get<Signal>(GetParam())};
    }
};
INSTANTIATE_TEST_SUITE_P(Every, Choices,
                         testing::Combine(testing::Values(Preset::standard, Preset::fast),
                                          testing::Values(Signal::speech, Signal::anything)));

TEST_P(Choices, SpeechUnderRumbleIsDetected) {
    const auto noise = coloured_noise<float>(64'000, 2, 0.1, -0.995, 0);
    const auto speech = scaled(syllables<float>(noise.size(), 16000), 0.7);
    const auto [speech_after, noise_after] = whitened_parts(speech, noise, config());
    const Framing framing = Framing::for_rate(16000);
    ASSERT_LT(detected_percent<float>(speech, {speech, noise}, framing), 60);
    EXPECT_GT(detected_percent<float>(speech, {speech_after, noise_after}, framing), 77);
}

TEST_P(Choices, SteadyNoiseDoesNotRippleAtTheHopRate) {
    constexpr std::size_t hop = 256;
    const auto noise = white_noise<float>(600 * hop, 4);
    const auto white = whiten<float>(noise, config());
    // Against the input's own power in the same samples, which takes chance out of the measure.
    Spectrum<double> before = Spectrum<double>::Zero(8);
    Spectrum<double> after = before;
    for (std::size_t i = 100 * hop; i < noise.size(); ++i) {
        before[detail::to_index(i % hop / 32)] += noise[i] * noise[i];
        after[detail::to_index(i % hop / 32)] += white[i] * white[i];
    }
    EXPECT_LT(decibels((after / before).maxCoeff() / (after / before).minCoeff()), 0.2);
}

TEST_P(Choices, TheEstimateDoesNotClingToNearSilence) {
    const auto room = coloured_noise<float>(24'000, 5, 0.01);
    const auto level_after_db = [&](std::vector<float> signal) {
        signal.insert(signal.end(), room.begin(), room.end());
        const Matrix<float> psd =
            NoiseStream(ParNmfEstimator<float>(config().estimator())).run(signal).psd;
        return 10 * psd.rightCols(10).array().log10().mean();
    };
    const auto dither = white_noise<float>(24'000, 6, 3e-5);
    std::vector<float> muted = coloured_noise<float>(24'000, 7, 0.01);
    std::vector<float> faded = muted;
    for (std::size_t i = 0; i < faded.size(); ++i) faded[i] *= static_cast<float>(i) / 24'000;
    muted.insert(muted.end(), dither.begin(), dither.end());
    const double expected_db = level_after_db({});
    EXPECT_NEAR(level_after_db(dither), expected_db, 3) << "after a lead-in";
    EXPECT_NEAR(level_after_db(muted), expected_db, 3) << "after a mute";
    EXPECT_NEAR(level_after_db(faded), expected_db, 3) << "after a fade";
}

/// Talk, two seconds of near-silence, and the talk again.
std::vector<float> interrupted_talk() {
    auto signal =
        mixed(coloured_noise<float>(64'000, 1, 0.01), syllables<float>(64'000, 16000), 0.05);
    for (float& sample : std::span(signal).subspan(20'000, 32'000)) sample *= 1e-3F;
    return signal;
}

TEST_P(Choices, AreFreeOfLevel) {
    const auto white = whiten<float>(interrupted_talk(), config());
    for (const double gain : {1e-5, 32768.0}) {
        const auto difference =
            mixed(white, whiten<float>(scaled(interrupted_talk(), gain), config()), -1);
        EXPECT_LT(decibels(mean_power<float>(difference) / mean_power<float>(white)), -50) << gain;
    }
}

TEST_P(Choices, NeverReachMalloc) {
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    std::vector<float> signal = interrupted_talk();
    ParNmfPrewhitener<float> whitener(config());
    const auto work = [&] {
        whitener.process(signal, signal);
        whitener.reset();
    };
    EXPECT_EQ(allocations_during(work), 0U);
}

TEST(HighEvents, AreFoundUpToTheTopOfAnyBand) {
    for (const auto& [rate_hz, call_hz] : {std::pair{48000.0, 15000.0}, {96000.0, 40000.0}}) {
        const auto second = static_cast<std::size_t>(rate_hz);
        std::vector<float> call = sweep(call_hz, call_hz + 200, 0.1, rate_hz);
        call.insert(call.begin(), second, 0);
        call.resize(3 * second / 2);
        NoiseStream stream(
            ParNmfEstimator<float>({.sample_rate_hz = rate_hz, .signal = Signal::anything}));
        stream.process(mixed(white_noise<float>(call.size()), call), [&](const auto& frame) {
            if (std::abs(frame.time_s - 1.05) < 0.02) {
                EXPECT_GT(frame.activity, 0.9) << frame.time_s;
            } else if (frame.time_s > 0.3 && std::abs(frame.time_s - 1.05) > 0.2) {
                EXPECT_LT(frame.activity, 0.5) << frame.time_s;
            }
        });
    }
}

TEST(DefaultSignal, IsAnythingForTheWhitenerUnlessItsModelSaysOtherwise) {
    const auto talk = mixed(coloured_noise<float>(8000), syllables<float>(8000, 8000));
    const auto white = [&](std::optional<Signal> signal, std::shared_ptr<const Model> model = {}) {
        return whiten<float>(talk,
                             {.sample_rate_hz = 8000, .model = std::move(model), .signal = signal});
    };
    EXPECT_EQ(white(std::nullopt), white(Signal::anything));
    EXPECT_NE(white(std::nullopt), white(Signal::speech));

    auto for_speech = std::make_shared<Model>(*builtin_model());
    for_speech->signal = Signal::speech;
    EXPECT_EQ(white(std::nullopt, for_speech), white(Signal::speech));

    Whitener on_the_estimator_alone(ParNmfEstimator<float>({8000}));
    EXPECT_EQ(run_aligned(on_the_estimator_alone, talk), white(Signal::speech));
}

}  // namespace
}  // namespace blanch::test
