#include <gmock/gmock.h>

#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/train/detail/synthetic_events.hpp"
#include "blanch/whitener.hpp"
#include "support/allocations.hpp"
#include "support/failure.hpp"
#include "support/signals.hpp"

namespace blanch::test {

static_assert(LateNoiseEstimator<AdaptiveNmfNoiseEstimator<float>>);

/// The mean over bins of the absolute error in decibels, against the known PSD of
/// `coloured_noise`, for the estimate averaged over a quarter second from `time_s`.
template <Sample T>
double error_at_db(const NoiseSpectrogram<T>& estimate, double time_s, double deviation, double a1,
                   double a2) {
    const Framing& framing = estimate.framing;
    double total = 0;
    for (Index k = 1; k < framing.bins(); ++k) {
        const auto z =
            std::polar(1.0, 2 * std::numbers::pi * static_cast<double>(k) / framing.frame_size);
        const double truth =
            2 * deviation * deviation / framing.sample_rate_hz / std::norm(1.0 + z * (a1 + z * a2));
        const Index first = std::lround(time_s / framing.hop_s());
        total += std::abs(decibels(estimate.psd.row(k).segment(first, 16).mean() / truth));
    }
    return total / static_cast<double>(framing.bins() - 1);
}

template <class T>
class AdaptiveEstimator : public testing::Test {};
TYPED_TEST_SUITE(AdaptiveEstimator, Precisions, );

TYPED_TEST(AdaptiveEstimator, ReadsWhiteNoiseWithinADecibelInEachOctaveAtEveryRate) {
    using T = TypeParam;
    for (const double rate_hz : {8000, 11025, 16000, 22050, 44100, 48000, 96000, 192000}) {
        const auto noise = white_noise<T>(static_cast<std::size_t>(8 * rate_hz), 1, 0.1);
        const Matrix<T> psd = estimate_noise<T>(noise, {.sample_rate_hz = rate_hz}).psd;
        for (Index first = 1; first < psd.rows() - 1; first *= 2) {
            const double level = psd.middleRows(first, std::min(first, psd.rows() - first)).mean();
            EXPECT_NEAR(decibels(level / (2 * 0.01 / rate_hz)), 0, 1)
                << rate_hz << " Hz, from bin " << first;
        }
    }
}

TYPED_TEST(AdaptiveEstimator, RecoversWithinThreeSecondsFromAChangeUnderSpeech) {
    using T = TypeParam;
    struct Noise {
        double deviation, a1, a2;
    };
    for (const std::size_t rate : {8000U, 16000U, 48000U}) {
        for (const Noise after : {Noise{0.02, -1.2, 0.5}, Noise{0.004, 0.9, 0.3}}) {
            auto noise = coloured_noise<T>(5 * rate, 1, 0.002);
            const auto later = coloured_noise<T>(4 * rate, 2, after.deviation, after.a1, after.a2);
            noise.insert(noise.end(), later.begin(), later.end());
            const auto rate_hz = static_cast<double>(rate);
            const auto estimate =
                estimate_noise<T>(mixed(noise, syllables<T>(noise.size(), rate_hz), 0.05),
                                  {.sample_rate_hz = rate_hz});
            EXPECT_LT(error_at_db(estimate, 4, 0.002, -1.2, 0.5), 2) << rate;
            EXPECT_LT(error_at_db(estimate, 7.7, after.deviation, after.a1, after.a2), 3)
                << rate << " Hz, " << after.a1;
        }
    }
}

TYPED_TEST(AdaptiveEstimator, DoesNotTakeACleanVoiceForNoise) {
    using T = TypeParam;
    Random random(4);
    const std::vector<float> song = detail::synthetic::song(random);
    for (const auto& voice :
         {std::vector<T>(song.begin(), song.end()), syllables<T>(160'000, 16000)}) {
        const auto speech = mixed(voice, white_noise<T>(voice.size()), 1e-3);
        const double power = spectrogram<T>(speech, Framing::for_rate(16000)).mean();
        const Matrix<T> psd = estimate_noise<T>(speech, {.sample_rate_hz = 16000}).psd;
        EXPECT_LT(decibels(psd.rightCols(500).mean() / power), -20);
    }
}

TYPED_TEST(AdaptiveEstimator, ReportsEachFrameOnceAndInTime) {
    using T = TypeParam;
    const auto noise = coloured_noise<T>(60'000);
    for (const Preset preset : {Preset::standard, Preset::paper}) {
        AdaptiveNmfNoiseEstimator<T> estimator({.sample_rate_hz = 8000, .preset = preset});
        EXPECT_EQ(estimator.latency(), preset == Preset::paper ? 256U + 299 * 128 : 256U);
        std::size_t frames = 0;
        const auto count = [&](const NoiseFrame<T>& frame) {
            EXPECT_DOUBLE_EQ(frame.time_s, 0.016 * static_cast<double>(++frames));
            EXPECT_GT(frame.psd.minCoeff(), 0);
        };
        const std::span<const T> all(noise);
        estimator.process(all.first(estimator.latency() - 1), count);
        EXPECT_EQ(frames, 0U);
        estimator.process(all.subspan(estimator.latency() - 1, 1), count);
        EXPECT_EQ(frames, 1U);
        estimator.process(all.subspan(estimator.latency()), count);
        estimator.flush(count);
        estimator.flush(count);
        EXPECT_EQ(frames, 468U);
    }
}

TYPED_TEST(AdaptiveEstimator, NeverReachesMalloc) {
    using T = TypeParam;
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    const auto noise = coloured_noise<T>(45'000);
    for (const Preset preset : {Preset::standard, Preset::paper}) {
        AdaptiveNmfNoiseEstimator<T> estimator({.sample_rate_hz = 8000, .preset = preset});
        const auto work = [&] {
            estimator.process(noise, [](const auto& /*frame*/) {});
            estimator.flush([](const auto& /*frame*/) {});
            estimator.reset();
        };
        EXPECT_EQ(allocations_during(work), 0U);
    }
}

TEST(AdaptiveBasis, AnAdaptedOneExplainsItsNoiseBetterFromTheStart) {
    const Framing framing = Framing::for_rate(16000);
    const auto noise = coloured_noise<float>(80'000, 1, 0.01, 0.3, 0.95);  // A narrow resonance
    AdaptiveNmfNoiseEstimator<float> estimator({.sample_rate_hz = 16000});
    estimator.run(noise);
    ASSERT_TRUE(estimator.is_adapted());

    const Spectrum<float> mean = spectrogram<float>(noise, framing).rowwise().mean();
    const auto share_taken_for_speech = [&](const Model& model) {
        detail::subbands::Combiner combiner(detail::shape_of(Network::fast), framing.bins());
        const BandFrame& frame = combiner.observe(mean.data());
        AdaptiveSeparator separator(model, framing, false);
        for (int i = 0; i < 20; ++i) separator.separate(frame);
        const detail::bands::Values speech = separator.separate(frame).speech;
        return std::reduce(speech.begin(), speech.end()) /
               std::reduce(frame.power.begin(), frame.power.end());
    };
    EXPECT_LT(share_taken_for_speech(*estimator.adapted_model()),
              0.5 * share_taken_for_speech(*builtin_model()));
}

/// The built-in model, with one of its bases cut off at half of `rate_hz`.
std::shared_ptr<const Model> model_with_narrow(Basis Model::*which, double rate_hz) {
    auto model = std::make_shared<Model>(*builtin_model());
    Basis& basis = (*model).*which;
    basis = {rate_hz, basis.atoms.topRows(std::lround(rate_hz / 2 / basis.bin_width_hz()) + 1)};
    return model;
}

TEST(AdaptiveBasis, DoesNotDriftAboveANarrowerSpeechBasis) {
    AdaptiveNmfNoiseEstimator<float> estimator(
        {.sample_rate_hz = 16000, .model = model_with_narrow(&Model::speech_basis, 8000)});
    estimator.run(coloured_noise<float>(480'000));
    const Matrix<float> atoms = estimator.adapted_model()->noise_basis.atoms;
    EXPECT_GT(atoms.topRows(128).sum(), 0.5 * atoms.sum());
}

TEST(AdaptiveBasis, TheNarrowestOneStaysValidAtAnyRate) {
    const auto model = model_with_narrow(&Model::noise_basis, limits::min_basis_rate_hz);
    for (const double rate_hz : {8000, 11025, 44100}) {
        for (const Preset preset : {Preset::standard, Preset::paper}) {
            AdaptiveNmfNoiseEstimator<float> estimator({rate_hz, preset, model});
            EXPECT_TRUE(estimator.adapt_to(coloured_noise<float>(8000)));
            EXPECT_EQ(estimator.adapted_model()->problem(), std::nullopt) << rate_hz;
        }
    }
}

TEST(AdaptiveBasis, APauseMayLieAnywhereInAWholeSignalButNotBeyondIt) {
    const auto noise = coloured_noise<float>(56'000);
    for (const Preset preset : {Preset::standard, Preset::paper}) {
        AdaptiveNmfConfig config{.sample_rate_hz = 8000, .preset = preset};
        const Matrix<float> unnamed = estimate_noise<float>(noise, config).psd;
        config.pause = Pause{6, 6.5};
        EXPECT_NE(estimate_noise<float>(noise, config).psd.col(5), unnamed.col(5));
        config.pause = Pause{8, 9};
        EXPECT_FAILS_WITH(estimate_noise<float>(noise, config), "after the end");
        EXPECT_FALSE(AdaptiveNmfNoiseEstimator<float>(config).adapt_to(std::vector<float>(4000)));
    }
}

TEST(AdaptiveBasis, ASilentPauseInAWholeSignalIsRefused) {
    auto noise = coloured_noise<float>(16'000);
    std::fill_n(noise.begin(), 8000, 0.0F);
    for (const Preset preset : {Preset::standard, Preset::paper}) {
        const AdaptiveNmfConfig config{
            .sample_rate_hz = 8000, .preset = preset, .pause = Pause{0, 1}};
        EXPECT_FAILS_WITH(estimate_noise<float>(noise, config), "silent");
    }
}

TEST(AdaptiveBasis, TheEstimatorDrivesAWhitener) {
    Whitener whitener(AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = 16000}));
    const auto white = run_aligned(whitener, coloured_noise<float>(48'000));
    EXPECT_NEAR(decibels(mean_power<float>(white)), 0, 0.5);  // The innovation
}

}  // namespace blanch::test
