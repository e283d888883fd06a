#include <gmock/gmock.h>

#include "blanch/metrics/flatness.hpp"
#include "blanch/par_nmf_prewhitener.hpp"
#include "support/allocations.hpp"
#include "support/signals.hpp"

namespace blanch::test {

template <Sample T>
std::vector<T> speech_in_noise(double seconds, double rate_hz) {
    const auto count = static_cast<std::size_t>(seconds * rate_hz);
    return mixed(coloured_noise<T>(count, 1, 0.01), syllables<T>(count, rate_hz), 0.05);
}

/// The mean periodogram in each of 16 equal bands.
template <Sample T>
Spectrum<double> band_levels_db(const std::vector<T>& signal, double rate_hz) {
    const Matrix<T> frames = spectrogram<T>(signal, Framing::for_rate(rate_hz));
    Spectrum<double> levels(16);
    const Index width = frames.rows() / 16;
    for (Index band = 0; band < 16; ++band) {
        levels[band] = decibels(frames.middleRows(band * width, width).mean());
    }
    return levels;
}

/// Runs `check(config)` for both presets, with and without latency.
template <class Check>
void in_every_mode(const Check& check) {
    for (const Preset preset : {Preset::standard, Preset::paper}) {
        for (const bool zero_latency : {false, true}) {
            SCOPED_TRACE(testing::Message() << "paper " << (preset == Preset::paper)
                                            << ", zero latency " << zero_latency);
            check(ParNmfPrewhitenerConfig{
                .sample_rate_hz = 16000, .preset = preset, .zero_latency = zero_latency});
        }
    }
}

template <class T>
class Prewhitener : public testing::Test {};
TYPED_TEST_SUITE(Prewhitener, Precisions, );

TYPED_TEST(Prewhitener, FlattensColouredNoiseAcrossTheBandAtEveryRate) {
    using T = TypeParam;
    for (const double rate_hz : {8000, 11025, 16000, 22050, 44100, 48000, 96000, 192000}) {
        const auto noise = coloured_noise<T>(static_cast<std::size_t>(3 * rate_hz));
        const Spectrum<double> before = band_levels_db(noise, rate_hz);
        ASSERT_GT(before.maxCoeff() - before.minCoeff(), 18);
        for (const Preset preset : {Preset::standard, Preset::paper}) {
            const Spectrum<double> after = band_levels_db(
                whiten<T>(noise, {.sample_rate_hz = rate_hz, .preset = preset}), rate_hz);
            EXPECT_LT(after.maxCoeff() - after.minCoeff(), preset == Preset::paper ? 6 : 1.5)
                << rate_hz << " Hz";
        }
    }
}

TYPED_TEST(Prewhitener, FindsTheNoiseUnderSpeech) {
    using T = TypeParam;
    ParNmfPrewhitener<T> whitener({.sample_rate_hz = 16000, .order = 2});
    auto signal = speech_in_noise<T>(4.1, 16000);  // Ends in the middle of a syllable
    whitener.process(signal, signal);
    EXPECT_NEAR(whitener.filter().coefficients[1], -1.2, 0.2);
    EXPECT_NEAR(whitener.filter().coefficients[2], 0.5, 0.2);
    EXPECT_NEAR(decibels(whitener.filter().variance / 1e-4), 0, 1.5);
}

TYPED_TEST(Prewhitener, UnitNoiseHasVarianceOne) {
    using T = TypeParam;
    const auto white =
        whiten<T>(coloured_noise<T>(48000, 1, 1e-3), {.sample_rate_hz = 16000, .unit_noise = true});
    EXPECT_NEAR(decibels(mean_power<T>(white)), 0, 0.5);
}

TYPED_TEST(Prewhitener, OutputDoesNotDependOnHowTheInputIsCut) {
    using T = TypeParam;
    const auto signal = speech_in_noise<T>(1, 16000);
    in_every_mode([&](const auto& config) {
        ParNmfPrewhitener<T> whitener(config);
        std::vector<T> whole(signal.size());
        whitener.process(signal, whole);
        whitener.reset();
        std::vector<T> pieces = signal;
        Random random(1);
        for (std::span<T> rest(pieces); !rest.empty();) {
            const std::size_t count =
                std::min(rest.size(), random.below(std::size_t{1} << random.below(11U)));
            whitener.process(rest.first(count), rest.first(count));
            rest = rest.subspan(count);
        }
        EXPECT_EQ(pieces, whole);
    });
}

TYPED_TEST(Prewhitener, TheMeasuredDelayIsTheLatency) {
    using T = TypeParam;
    in_every_mode([&](const auto& config) {
        ParNmfPrewhitener<T> whitener(config);
        auto signal = white_noise<T>(8000, 1, 1e-3);
        signal[5000] = 1;
        whitener.process(signal, signal);
        EXPECT_EQ(std::ranges::max_element(signal) - signal.begin() - 5000, whitener.latency());
        EXPECT_EQ(whitener.latency(), config.zero_latency ? 0U : 512U);
    });
}

TYPED_TEST(Prewhitener, NeverReachesMalloc) {
    using T = TypeParam;
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    auto signal = speech_in_noise<T>(1, 16000);
    in_every_mode([&](const auto& config) {
        ParNmfPrewhitener<T> whitener(config);
        const auto work = [&] {
            whitener.process(signal, signal);
            whitener.flush(std::span(signal).first(whitener.latency()));
            whitener.reset();
        };
        EXPECT_EQ(allocations_during(work), 0U);
    });
}

TYPED_TEST(Prewhitener, ScalesWithItsInput) {
    using T = TypeParam;
    const auto signal = speech_in_noise<T>(2, 16000);
    in_every_mode([&](const auto& config) {
        const auto white = whiten<T>(signal, config);
        for (const double gain : {1e-6, 32768.0}) {
            const auto difference =
                mixed(white, whiten<T>(scaled(signal, gain), config), -1 / gain);
            EXPECT_LT(decibels(mean_power<T>(difference) / mean_power<T>(white)), -60) << gain;
        }
    });
}

TYPED_TEST(Prewhitener, SilenceGivesSilenceAndShortInputKeepsItsLength) {
    using T = TypeParam;
    in_every_mode([&](const auto& config) {
        EXPECT_EQ(whiten<T>(std::vector<T>(5000), config), std::vector<T>(5000));
        EXPECT_THAT(whiten<T>({}, config), testing::IsEmpty());
        EXPECT_EQ(whiten<T>(std::vector<T>{0.5}, config), std::vector<T>{0.5});
    });
}

TYPED_TEST(Prewhitener, AnInvalidSampleCountsAsZero) {
    using T = TypeParam;
    auto clean = speech_in_noise<T>(1, 16000);
    clean[100] = clean[7000] = 0;
    auto broken = clean;
    broken[100] = std::numeric_limits<T>::quiet_NaN();
    broken[7000] = std::numeric_limits<T>::infinity();
    in_every_mode([&](const auto& config) {
        ParNmfPrewhitener<T> whitener(config);
        EXPECT_EQ(run_aligned(whitener, broken), whiten<T>(clean, config));
        EXPECT_EQ(whitener.invalid_samples(), 2U);
    });
}

TYPED_TEST(Prewhitener, LinkedChannelsShareTheFirstOnesFilter) {
    using T = TypeParam;
    const auto signal = speech_in_noise<T>(1, 16000);
    in_every_mode([&](auto config) {
        std::vector<T> alone(signal.size());
        ParNmfPrewhitener<T>(config).process(signal, alone);
        config.channels = 3;
        std::array channels{signal, scaled(signal, -0.5), scaled(signal, 0)};
        const std::array<std::span<const T>, 3> in{channels[0], channels[1], channels[2]};
        const std::array<std::span<T>, 3> out{channels[0], channels[1], channels[2]};
        ParNmfPrewhitener<T>(config).process(in, out);
        EXPECT_EQ(channels, (std::array{alone, scaled(alone, -0.5), scaled(alone, 0)}));
    });
}

#ifdef NDEBUG
TEST(PrewhitenerMisuse, SpansThatDoNotFitGiveSilence) {
    const auto noise = white_noise<float>(4000);
    ParNmfPrewhitener<float> stereo({.sample_rate_hz = 8000, .channels = 2});
    EXPECT_EQ(run_aligned(stereo, noise), std::vector<float>(4000));

    std::vector<float> too_short(1000, 1);
    ParNmfPrewhitener<float>({.sample_rate_hz = 8000}).process(noise, too_short);
    EXPECT_EQ(too_short, std::vector<float>(1000));
}
#endif

TEST(PrewhitenerFloor, AnEmptyBandIsNotRaisedToHiss) {
    // Noise below 4 kHz in a 48 kHz file, over the rounding noise of 16 bits.
    RealFft<double> fft(1 << 17);
    Random random(1);
    for (auto& bin : fft.bins().first(fft.bins().size() / 6)) {
        bin = 5e-4 * std::complex(random.gaussian(), random.gaussian());
    }
    fft.inverse();
    const auto signal = mixed(white_noise<double>(1 << 17, 2, 1e-5),
                              std::vector(fft.samples().begin(), fft.samples().end()));
    const Spectrum<double> levels =
        band_levels_db(whiten<double>(signal, {.sample_rate_hz = 48000}), 48000);
    EXPECT_GT(levels[1] - levels.tail(11).maxCoeff(), 25);
}

TEST(PrewhitenerConfig, ABadFieldIsNamed) {
    const ParNmfPrewhitenerConfig config{.sample_rate_hz = 8000, .order = 128};
    EXPECT_EQ(config.problem(), "order is 128, but must be from 1 to 127");
    EXPECT_THROW(ParNmfPrewhitener<float>{config}, Error);
    EXPECT_THROW(ParNmfPrewhitener<float>({}), Error);
}

}  // namespace blanch::test
