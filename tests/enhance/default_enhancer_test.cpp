// Ordinary material that the default enhancer must not harm, and ordinary noise that it must not
// miss.

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/enhancer.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

class DefaultEnhancer : public testing::Test {
protected:
    using Samples = std::vector<float>;
    static constexpr std::size_t second = 16000;

    static auto make(double rate_hz, int channels = 1) {
        return Enhancer(AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = rate_hz}),
                        {.channels = channels});
    }

    static Samples enhanced(const Samples& signal, double rate_hz = second) {
        auto enhancer = make(rate_hz);
        return run_aligned(enhancer, signal);
    }

    static double loss_db(const Samples& in, const Samples& out, std::size_t first,
                          std::size_t count) {
        return decibels(mean_power(std::span(in).subspan(first, count)) /
                        mean_power(std::span(out).subspan(first, count)));
    }

    /// A sung vowel with vibrato, at a power of one.
    static Samples vowel(std::size_t count, double pitch_hz) {
        constexpr double turn = 2 * std::numbers::pi;
        Samples samples(count);
        double phase = 0;
        for (std::size_t i = 0; i < count; ++i) {
            phase += pitch_hz / second *
                     (1 + 0.02 * std::sin(turn * 5 * static_cast<double>(i) / second));
            samples[i] = static_cast<float>(phase - std::floor(phase) - 0.5);
        }
        for (const double formant_hz : {600, 1100, 2500}) {
            const double feedback = 2 * 0.98 * std::cos(turn * formant_hz / second);
            for (std::size_t i = 2; i < count; ++i) {
                samples[i] +=
                    static_cast<float>(feedback * samples[i - 1] - 0.98 * 0.98 * samples[i - 2]);
            }
        }
        return scaled(samples, 1 / std::sqrt(mean_power<float>(samples)));
    }

    /// Bursts of white noise that die away in 5 ms, five a second from 0.7 s on.
    static Samples clicks(std::size_t count, double rate_hz) {
        Samples samples = white_noise<float>(count, 5);
        for (std::size_t i = 0; i < count; ++i) {
            const double time_s = static_cast<double>(i) / rate_hz - 0.7;
            samples[i] *=
                time_s < 0 ? 0 : static_cast<float>(std::exp(-std::fmod(time_s, 0.2) / 0.005));
        }
        return samples;
    }
};

TEST_F(DefaultEnhancer, RemovesWindBelowAVoice) {
    const Samples voice = vowel(2 * second, 190);
    Samples wind = coloured_noise<float>(voice.size(), 3, 1, -1.985, 0.98505);  // Below 25 Hz
    wind = scaled(wind, 2 / std::sqrt(mean_power<float>(wind)));
    const Samples error = mixed(enhanced(mixed(voice, wind)), scaled(voice, -1));
    EXPECT_GT(loss_db(wind, error, second / 2, second), 12);
}

TEST_F(DefaultEnhancer, KeepsAVoiceFromItsFirstSampleToItsLast) {
    for (const double pitch_hz : {120, 210}) {
        const Samples voice = vowel(second / 2 + 201, pitch_hz);
        const Samples out = enhanced(voice);
        EXPECT_LT(loss_db(voice, out, 0, second / 10), 1) << pitch_hz;
        EXPECT_LT(loss_db(voice, out, voice.size() - 400, 400), 1) << pitch_hz;
    }
}

TEST_F(DefaultEnhancer, KeepsAHeldVowel) {
    for (const double pitch_hz : {130, 350, 1000}) {
        const Samples in = mixed(vowel(4 * second, pitch_hz), white_noise<float>(4 * second), 0.03);
        EXPECT_LT(loss_db(in, enhanced(in), 3 * second, second), 1) << pitch_hz;
    }
}

TEST_F(DefaultEnhancer, RemovesABuzzBeforeAnyoneHasSpoken) {
    // Rectified mains in much hiss, and a motor in little.
    for (const auto& [buzz_hz, hiss] : {std::pair{100.0, 0.1}, {120.05, 0.1}, {145.0, 0.01}}) {
        Samples buzz = white_noise<float>(4 * second, 1, hiss);
        for (std::size_t i = 0; i < buzz.size(); ++i) {
            const double phase = 2 * std::numbers::pi * buzz_hz * static_cast<double>(i) / second;
            for (int k = 1; k < 50; ++k) buzz[i] += static_cast<float>(std::sin(k * phase) / k);
        }
        Samples voice = vowel(buzz.size(), 190);
        std::fill_n(voice.begin(), 3 * second, 0.0F);
        const Samples out = enhanced(mixed(buzz, voice, 3));
        EXPECT_GT(loss_db(buzz, out, 2 * second, second / 2), 20) << buzz_hz;
        EXPECT_LT(loss_db(scaled(voice, 3), out, 3 * second, second), 1) << buzz_hz;
    }
}

TEST_F(DefaultEnhancer, KeepsAVowelAtThePitchOfABuzz) {
    for (const double pitch_hz : {100, 120, 200}) {
        const Samples in = mixed(vowel(3 * second, pitch_hz), white_noise<float>(3 * second), 0.03);
        EXPECT_LT(loss_db(in, enhanced(in), 2 * second, second), 1) << pitch_hz;
    }
}

TEST_F(DefaultEnhancer, CutsNoiseAtOnceAfterDitherOrAMute) {
    const Samples dither = white_noise<float>(2 * second, 2, 2e-5);
    Samples after_dither = coloured_noise<float>(second, 3, 0.02);
    std::copy_n(dither.begin(), second / 4, after_dither.begin());
    EXPECT_GT(loss_db(after_dither, enhanced(after_dither), second / 4, second / 2), 18);

    Samples after_mute = coloured_noise<float>(4 * second, 4, 0.02);
    std::ranges::copy(dither, after_mute.begin() + second);
    EXPECT_GT(loss_db(after_mute, enhanced(after_mute), 3 * second, second), 18);
}

TEST_F(DefaultEnhancer, LowersClicksDuringSpeech) {
    const Samples keys = clicks(3 * second, second);
    const Samples talk =
        mixed(syllables<float>(keys.size(), second), white_noise<float>(keys.size()), 0.01);
    const Samples left = mixed(enhanced(mixed(talk, keys)), talk, -1);
    const double share = std::inner_product(left.begin(), left.end(), keys.begin(), 0.0) /
                         std::inner_product(keys.begin(), keys.end(), keys.begin(), 0.0);
    EXPECT_LT(decibels(share * share), -10);
}

TEST_F(DefaultEnhancer, CutsClicksAsFarAbove8KilohertzAsBelow) {
    const Framing framing = Framing::for_rate(48000);
    const Samples in = mixed(clicks(96000, 48000), white_noise<float>(96000), 0.003);
    const auto band_power = [&](const Samples& signal, double low_hz) {
        return spectrogram<float>(signal, framing)
            .middleRows(framing.nearest_bin(low_hz), 96)
            .sum();
    };
    const Samples out = enhanced(in, 48000);
    const auto cut_db = [&](double low_hz) {
        return decibels(band_power(in, low_hz) / band_power(out, low_hz));
    };
    EXPECT_GT(cut_db(4000), 10);
    for (const double low_hz : {9000, 14000, 20000}) {
        EXPECT_GT(cut_db(low_hz), cut_db(4000) - 3) << low_hz;
    }
}

TEST_F(DefaultEnhancer, KeepsAVoiceWhereverItIsInTheStereoImage) {
    const Samples voice = syllables<float>(2 * second, second);
    struct Image {
        double voice;  // In the first channel
        double noise;
    };
    for (const Image first : {Image{1, 1}, Image{-1, 1}, Image{0, 1}, Image{0, 0}}) {
        Samples left = mixed(scaled(voice, first.voice), white_noise<float>(voice.size(), 1, 0.3),
                             first.noise);
        const Samples noisy = mixed(voice, white_noise<float>(voice.size(), 2, 0.3));
        Samples right = noisy;
        auto enhancer = make(second, 2);
        enhancer.process(std::array<std::span<const float>, 2>{left, right},
                         std::array<std::span<float>, 2>{left, right});
        right.erase(right.begin(), right.begin() + detail::to_index(enhancer.latency()));
        // An estimator that missed the voice would leave an error 10 dB above the noise.
        EXPECT_GT(loss_db(mixed(noisy, voice, -1), mixed(right, voice, -1), 0, right.size()), 0)
            << first.voice << ", " << first.noise;
    }
}

}  // namespace
}  // namespace blanch::test
