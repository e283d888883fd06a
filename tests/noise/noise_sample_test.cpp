#include "blanch/noise/noise_sample.hpp"

#include <gmock/gmock.h>

#include <numbers>

#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/enhancer.hpp"
#include "blanch/par_nmf_prewhitener.hpp"
#include "blanch/train/noise_print_trainer.hpp"
#include "support/allocations.hpp"
#include "support/failure.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

constexpr double rate_hz = 8000;
constexpr std::size_t second = 8000;
using Samples = std::vector<float>;

Samples tone(std::size_t count, double hz) {
    Samples samples(count);
    double phase = 0;
    for (float& sample : samples) {
        sample = static_cast<float>(std::sin(phase += 2 * std::numbers::pi * hz / rate_hz));
    }
    return samples;
}

/// A beep for a tenth of each 0.3 s, over faint hiss.
Samples alarm(std::size_t count, std::uint64_t seed, std::size_t stretch = 1) {
    Samples beeps = tone(count, 2000);
    for (std::size_t i = 0; i < count; ++i) beeps[i] *= i / stretch % 2400 < 800 ? 1.0F : 0.0F;
    return mixed(beeps, white_noise<float>(count, seed, 0.01));
}

Enhancer<AnyEstimator<float>> enhancer_for(const Samples& sample) {
    Enhancer enhancer(
        adaptive_nmf_estimator<float>({.sample_rate_hz = rate_hz, .signal = Signal::anything}));
    enhancer.adapt_to(sample);
    return enhancer;
}

double snr_db(const Samples& wanted, const Samples& result) {
    return decibels(mean_power<float>(wanted) / mean_power<float>(mixed(result, wanted, -1)));
}

/// The fitted noise in the lowest 50 bins of the last half of a stream, over white noise of
/// variance one at 8 kHz.
double fitted_db(const NoisePrint& print, const Samples& input) {
    const Framing framing = Framing::for_rate(rate_hz);
    NoisePrintFit fit(print, framing);
    std::vector<double> levels;
    Stft<float>(framing).process(input, [&](const FrameAnalyzer<float>& frame) {
        levels.push_back(fit.update(frame.periodogram().data()).head(50).mean() * rate_hz / 2);
    });
    const auto half = std::ssize(levels) / 2;
    return decibels(Eigen::Map<Spectrum<double>>(levels.data() + half, half).mean());
}

TEST(NoiseSample, AHeldNoteIsKeptAndItsHissRemoved) {
    auto enhancer = enhancer_for(white_noise<float>(2 * second, 1, 0.1));
    const Samples note = tone(20 * second, 440);
    const Samples noisy = mixed(note, white_noise<float>(note.size(), 2, 0.1));
    const Samples result = run_aligned(enhancer, noisy);
    const auto end_of = [](const Samples& all) { return Samples(all.end() - second, all.end()); };
    EXPECT_GT(snr_db(end_of(note), end_of(result)), snr_db(note, noisy) + 8);
}

TEST(NoiseSample, SignalAtEitherEndOfASampleIsNotLearnt) {
    const Samples hiss = white_noise<float>(3 * second, 1, 0.1);
    const Samples note = tone(2 * second, 440);
    const Samples noisy = mixed(note, white_noise<float>(note.size(), 2, 0.1));
    const auto snr_after = [&](const Samples& sample) {
        auto enhancer = enhancer_for(sample);
        return snr_db(note, run_aligned(enhancer, noisy));
    };
    for (const std::size_t length : {second / 10, 3 * second / 4}) {
        for (const std::size_t start : {std::size_t{0}, hiss.size() - length}) {
            Samples sample = hiss;
            for (std::size_t i = 0; i < length; ++i) sample[start + i] += note[i];
            EXPECT_GT(snr_after(sample), snr_after(hiss) - 0.5) << start << " + " << length;
        }
    }
}

TEST(NoiseSample, HissAloneLeavesNoMusicalNoise) {
    auto enhancer = enhancer_for(white_noise<float>(4 * second, 1));
    const Samples hiss = white_noise<float>(4 * second, 2);
    // Musical noise is whatever differs from a plain attenuation.
    EXPECT_GT(snr_db(scaled(hiss, std::pow(10, -25.0 / 20)), run_aligned(enhancer, hiss)), 40);
}

TEST(NoiseSample, AnAlarmGoesAndAnotherToneStays) {
    auto enhancer = enhancer_for(alarm(3 * second, 1));
    const Samples note = scaled(tone(3 * second, 440), 0.5);
    const Samples noisy = mixed(note, alarm(note.size(), 2));
    EXPECT_GT(snr_db(note, run_aligned(enhancer, noisy)), snr_db(note, noisy) + 15);
}

TEST(NoiseSample, HelpsAVoiceUnderAnAlarmAndDoesNotHarmOneInHiss) {
    const Samples voice = syllables<float>(4 * second, rate_hz);
    const auto gained_db = [&](const Samples& noise, const Samples& sample) {
        const double level = std::sqrt(mean_power<float>(voice) / mean_power<float>(noise) / 3);
        const Samples noisy = mixed(voice, noise, level);
        Enhancer enhancer(adaptive_nmf_estimator<float>({.sample_rate_hz = rate_hz}));
        const double untaught_db = snr_db(voice, run_aligned(enhancer, noisy));
        enhancer.adapt_to(scaled(sample, level));
        return snr_db(voice, run_aligned(enhancer, noisy)) - untaught_db;
    };
    EXPECT_GT(gained_db(alarm(voice.size(), 1), alarm(3 * second, 2)), 1.5);
    EXPECT_GT(gained_db(white_noise<float>(voice.size(), 1), white_noise<float>(3 * second, 2)), 0);
}

TEST(NoiseSample, TheFitFollowsTheLevelFromASampleOfAnyLength) {
    for (const std::size_t length : {second / 20, 2 * second}) {
        const NoisePrint print = learn_noise_print<float>(white_noise<float>(length, 1), rate_hz);
        for (const double gain : {0.5, 1.0, 1.5}) {
            EXPECT_NEAR(fitted_db(print, white_noise<float>(4 * second, 2, gain)),
                        decibels(gain * gain), 1.5)
                << length << ' ' << gain;
        }
    }
}

TEST(NoiseSample, APrintServesAnotherRate) {
    const NoisePrint print =
        learn_noise_print<float>(white_noise<float>(4 * second, 1, 2), 4 * rate_hz);
    EXPECT_NEAR(fitted_db(print, white_noise<float>(2 * second, 2)), 0, 1);
}

TEST(NoiseSample, AnAlarmAboveTheSingleBinsGoesAndAToneBesideItStays) {
    // Played six times as fast, the alarm is at 12 kHz and the tone at 15.
    Enhancer enhancer(
        adaptive_nmf_estimator<float>({.sample_rate_hz = 6 * rate_hz, .signal = Signal::anything}));
    enhancer.adapt_to(alarm(12 * second, 1, 6));
    const Samples note = scaled(tone(12 * second, 2500), 0.5);
    const Samples noisy = mixed(note, alarm(note.size(), 2, 6));
    EXPECT_GT(snr_db(note, run_aligned(enhancer, noisy)), snr_db(note, noisy) + 15);
}

TEST(NoiseSample, HissThatHasRisenStillGoes) {
    auto enhancer = enhancer_for(white_noise<float>(2 * second, 1, 0.1));
    const Samples note = tone(4 * second, 440);
    const Samples noisy = mixed(note, white_noise<float>(note.size(), 2, 0.2));
    EXPECT_GT(snr_db(note, run_aligned(enhancer, noisy)), snr_db(note, noisy) + 8);
}

TEST(NoiseSample, ATrainedPrintFindsItsNoiseAtAnyLevel) {
    const std::vector<Samples> recordings{white_noise<float>(3 * second, 1, 0.01)};
    const NoisePrint print = train_noise_print(recordings, rate_hz).value_or(NoisePrint());
    for (const double gain : {1e-4, 30.0}) {
        EXPECT_NEAR(fitted_db(print, white_noise<float>(2 * second, 2, gain)),
                    decibels(gain * gain), 1);
    }
}

TEST(NoiseSample, ATrainedPrintsLevelDoesNotHangOnHowDeepItsGapsAre) {
    const auto quiet_level_with_gaps_at = [](float gain) {
        std::vector<Samples> bursts{white_noise<float>(3 * second, 1, 0.1)};
        for (std::size_t i = 0; i < bursts[0].size(); ++i) {
            if (i % (second / 2) < second / 3) bursts[0][i] *= gain;
        }
        return train_noise_print(bursts, rate_hz).value_or(NoisePrint()).quiet_level.value_or(0);
    };
    EXPECT_EQ(quiet_level_with_gaps_at(1e-4F), quiet_level_with_gaps_at(1e-5F));
    EXPECT_LT(quiet_level_with_gaps_at(1e-4F), quiet_level_with_gaps_at(0.1F));
}

TEST(NoiseSample, ItSurvivesAResetAndTravelsInTheModel) {
    const Samples noisy = mixed(syllables<float>(second, rate_hz), alarm(second, 2), 0.1);
    for (const Signal signal : {Signal::speech, Signal::anything}) {
        AdaptiveNmfNoiseEstimator<float> estimator({.sample_rate_hz = rate_hz, .signal = signal});
        const Matrix<float> untaught = estimator.run(noisy).psd;
        ASSERT_TRUE(estimator.adapt_to(scaled(alarm(second, 1), 0.1)));
        AdaptiveNmfNoiseEstimator<float> later(
            {.sample_rate_hz = rate_hz, .model = estimator.adapted_model()});
        const Matrix<float> taught = estimator.run(noisy).psd;
        EXPECT_NE(taught, untaught);
        EXPECT_EQ(estimator.run(noisy).psd, taught);
        EXPECT_TRUE(later.run(noisy).psd.isApprox(taught, 1e-2F));
    }
}

TEST(NoiseSample, AUselessOneIsNamed) {
    ParNmfPrewhitener<float> whitener({.sample_rate_hz = rate_hz});
    EXPECT_FAILS_WITH(whitener.adapt_to(Samples(second)), "silent");
    EXPECT_FAILS_WITH(whitener.adapt_to(white_noise<float>(300)), "too short");
    whitener.adapt_to(white_noise<float>(second));
    run_aligned(whitener, white_noise<float>(second, 2));
    EXPECT_EQ(whitener.estimator().sample_mismatch(), std::nullopt);
    run_aligned(whitener, white_noise<float>(second, 2, 0.1));
    EXPECT_THAT(whitener.estimator().sample_mismatch().value_or(""),
                testing::HasSubstr("20 dB louder"));

    ParNmfPrewhitener<float> paper({.sample_rate_hz = rate_hz, .preset = Preset::paper});
    EXPECT_FAILS_WITH(paper.adapt_to(white_noise<float>(second)), "takes no noise sample");
}

TEST(NoiseSample, ExtremeLevelsStayFiniteAndNothingAllocates) {
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    for (const double sample_level : {1e-12, 1e8}) {
        auto enhancer = enhancer_for(scaled(alarm(second, 1), sample_level));
        for (const double level : {1e8, 0.0, 1e-13, 1.0}) {
            Samples audio = white_noise<float>(second, 2, level);
            EXPECT_EQ(allocations_during([&] { enhancer.process(audio, audio); }), 0U);
            EXPECT_TRUE(std::isfinite(mean_power<float>(audio)));
            EXPECT_TRUE(enhancer.noise_psd().allFinite());
        }
    }
}

}  // namespace
}  // namespace blanch::test
