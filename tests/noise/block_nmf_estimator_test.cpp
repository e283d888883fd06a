#include "blanch/noise/block_nmf_estimator.hpp"

#include "blanch/noise_stream.hpp"
#include "models/small_model.hpp"
#include "support/allocations.hpp"
#include "support/failure.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

static_assert(LateNoiseEstimator<BlockNmfEstimator<float>>);

template <Sample T>
Matrix<T> block_estimate(const BlockNmfEstimator<T>& estimator, const std::vector<T>& signal) {
    return NoiseStream(estimator).run(signal).psd;
}

template <Sample T>
Matrix<T> block_estimate(const BlockNmfConfig& config, const std::vector<T>& signal) {
    return block_estimate(BlockNmfEstimator<T>(config), signal);
}

/// At 8 kHz: coloured noise throughout, and speech except for half a second from `pause_s`.
template <Sample T>
std::vector<T> noisy_speech(double seconds, double pause_s = 0) {
    const auto count = static_cast<std::size_t>(8000 * seconds);
    std::vector<T> speech = syllables<T>(count, 8000);
    std::fill_n(speech.begin() + std::lround(8000 * pause_s), 4000, T(0));
    return mixed(speech, coloured_noise<T>(count, 1, 0.2, 0.9, 0.7));
}

/// The mean distance in dB from the PSD of the noise in `noisy_speech`.
template <Sample T>
double error_db(const Matrix<T>& psd) {
    double total = 0;
    for (Index k = 0; k < psd.rows(); ++k) {
        const auto delay = std::polar(1.0, -std::numbers::pi * static_cast<double>(k) / 128);
        const double truth = 2 * 0.2 * 0.2 / 8000 / std::norm(1.0 + delay * (0.9 + 0.7 * delay));
        for (const double estimate : psd.row(k)) total += std::abs(decibels(estimate / truth));
    }
    return total / static_cast<double>(psd.size());
}

template <class T>
class BlockNmf : public testing::Test {};
TYPED_TEST_SUITE(BlockNmf, Precisions, );

TYPED_TEST(BlockNmf, AdaptingBringsTheEstimateCloserToTheNoise) {
    const auto signal = noisy_speech<TypeParam>(9.6);
    const double adapted = error_db(block_estimate({.sample_rate_hz = 8000}, signal));
    const double fixed = error_db(block_estimate({.sample_rate_hz = 8000, .adapt = false}, signal));
    EXPECT_LT(adapted, 0.85 * fixed);
    EXPECT_LT(adapted, 5);
}

TYPED_TEST(BlockNmf, AKnownLengthShortensTheBlockAndChangesNoEstimate) {
    const auto pause = coloured_noise<TypeParam>(8000, 2, 0.2, 0.9, 0.7);
    for (const double length_s : {0.5, 0.7601}) {
        const auto signal = noisy_speech<TypeParam>(length_s);
        BlockNmfEstimator<TypeParam> usual({.sample_rate_hz = 8000});
        BlockNmfEstimator<TypeParam> fitted({.sample_rate_hz = 8000, .length_s = length_s});
        EXPECT_LT(fitted.delay_frames(), 50);
        EXPECT_EQ(block_estimate(fitted, signal), block_estimate(usual, signal));
        ASSERT_TRUE(usual.adapt_to(pause) && fitted.adapt_to(pause));
        EXPECT_EQ(block_estimate(fitted, signal), block_estimate(usual, signal));
    }
}

TYPED_TEST(BlockNmf, ScalesWithTheInput) {
    const auto signal = noisy_speech<TypeParam>(2);
    const Matrix<TypeParam> reference = block_estimate({.sample_rate_hz = 8000}, signal);
    for (const double gain : {1e-6, 32768.0}) {
        const Matrix<TypeParam> psd =
            block_estimate({.sample_rate_hz = 8000}, scaled(signal, gain));
        EXPECT_TRUE(
            (psd / static_cast<TypeParam>(gain * gain)).isApprox(reference, TypeParam(1e-3)));
    }
}

TYPED_TEST(BlockNmf, NeverAllocatesAndResetsToANewObject) {
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    NoiseStream stream(BlockNmfEstimator<TypeParam>({.sample_rate_hz = 22050}));
    const auto signal = coloured_noise<TypeParam>(120'000);
    std::array<double, 2> totals{};
    const auto run_twice = [&] {
        for (double& total : totals) {
            const auto add = [&](const NoiseFrame<TypeParam>& frame) { total += frame.psd.sum(); };
            stream.process(signal, add);
            stream.flush(add);
            stream.reset();
        }
    };
    EXPECT_EQ(allocations_during(run_twice), 0U);
    EXPECT_GT(totals[0], 0);
    EXPECT_EQ(totals[0], totals[1]);
}

TEST(BlockNmfEstimator, ReportsEachFrameAtItsOwnTime) {
    // At 16 kHz the noise starts within frame 400, a third of the way into the second block.
    auto signal = white_noise<float>(128'000);
    std::fill_n(signal.begin(), 401 * 256, 0.0F);
    for (const double rate : {16000, 32000}) {
        const Index onset = rate == 16000 ? 400 : 199;
        const Matrix<float> psd = block_estimate({.sample_rate_hz = rate}, signal);
        EXPECT_TRUE(psd.leftCols(onset).isZero(0));
        EXPECT_GT(psd.rightCols(psd.cols() - onset).minCoeff(), 0);
    }
}

TEST(BlockNmfEstimator, ReadsWhiteNoiseAboveItsBandAtEveryRate) {
    for (const double rate : {22050, 48000, 192000}) {
        const auto noise = white_noise<float>(static_cast<std::size_t>(2 * rate));
        const Matrix<float> psd = block_estimate({.sample_rate_hz = rate}, noise);
        const Index above = psd.rows() - bins_in_band(Framing::for_rate(rate), 16000);
        EXPECT_NEAR(decibels(psd.bottomRightCorner(above, 50).mean() * rate / 2), 0, 0.5);
        EXPECT_GT(psd.minCoeff(), 0);
    }
}

TEST(BlockNmfEstimator, ALatePauseServesEarlierBlocksOnlyIfGivenAhead) {
    const auto signal = noisy_speech<float>(8, 6.4);
    BlockNmfEstimator<float> estimator({.sample_rate_hz = 8000, .pause = {6.4, 6.9}});
    ASSERT_TRUE(estimator.needs_pause_ahead());
    const Matrix<float> fixed = block_estimate({.sample_rate_hz = 8000, .adapt = false}, signal);
    const Matrix<float> streamed = block_estimate(estimator, signal);
    ASSERT_TRUE(estimator.adapt_to(std::span(signal).subspan(51'200, 4000)));
    const Matrix<float> ahead = block_estimate(estimator, signal);

    EXPECT_EQ(streamed.leftCols(300), fixed.leftCols(300));
    EXPECT_LT(error_db<float>(ahead.leftCols(300)), 0.85 * error_db<float>(fixed.leftCols(300)));
    EXPECT_TRUE(streamed.rightCols(100).isApprox(ahead.rightCols(100)));
}

TEST(BlockNmfEstimator, NeedsThePauseAheadOnlyIfItEndsAfterTheFirstBlock) {
    const auto needs = [](double end_s, bool adapt) {
        return BlockNmfEstimator<float>(
                   {.sample_rate_hz = 8000, .adapt = adapt, .pause = {.end_s = end_s}})
            .needs_pause_ahead();
    };
    EXPECT_FALSE(needs(4.83, true));
    EXPECT_TRUE(needs(4.84, true));
    EXPECT_FALSE(needs(4.84, false));
}

TEST(BlockNmfEstimator, ASavedBasisGivesTheSameEstimateWithoutAdapting) {
    const auto signal = coloured_noise<float>(44100);
    NoiseStream stream(BlockNmfEstimator<float>({.sample_rate_hz = 44100}));
    const Matrix<float> adapted = stream.run(signal).psd;
    Model model = *builtin_model();
    model.noise_basis = stream.estimator().noise_basis();
    const auto saved = std::make_shared<const Model>(model_from_text(model_text(model)));
    EXPECT_TRUE(block_estimate({.sample_rate_hz = 44100, .model = saved, .adapt = false}, signal)
                    .isApprox(adapted, 1e-3F));
}

TEST(BlockNmfEstimator, KeepsTheTrainedBasisAfterASilentPause) {
    auto signal = noisy_speech<float>(2);
    std::fill_n(signal.begin(), 4000, 0.0F);
    NoiseStream stream(BlockNmfEstimator<float>({.sample_rate_hz = 8000}));
    EXPECT_EQ(stream.run(signal).psd,
              block_estimate({.sample_rate_hz = 8000, .adapt = false}, signal));
    EXPECT_FALSE(stream.estimator().is_adapted());
    EXPECT_FALSE(stream.estimator().adapt_to(std::vector<float>(4000)));
}

TEST(BlockNmfEstimator, HandlesShortSilentAndDamagedSignals) {
    const BlockNmfEstimator<float> estimator({.sample_rate_hz = 8000});
    for (const std::size_t length : {100U, 256U, 2000U}) {
        const Matrix<float> psd = block_estimate(estimator, white_noise<float>(length));
        EXPECT_TRUE(psd.allFinite());
        EXPECT_GT(psd.minCoeff(), 0);
    }
    EXPECT_EQ(block_estimate(estimator, {}).cols(), 0);
    EXPECT_TRUE(block_estimate(estimator, std::vector<float>(50'000)).isZero(0));

    auto signal = scaled(noisy_speech<float>(2), 1e-6);
    signal[1000] = std::numeric_limits<float>::quiet_NaN();
    signal[2000] = 4e9F;
    std::fill(signal.begin() + 9000, signal.end(), 1.0F);
    EXPECT_TRUE(block_estimate(estimator, signal).allFinite());
}

TEST(BlockNmfEstimator, TakesACoarseBasisOfAnotherRateWithAZeroAtom) {
    const auto model = std::make_shared<const Model>(small_model());
    const Matrix<float> psd =
        block_estimate({.sample_rate_hz = 16000, .model = model}, white_noise<float>(16000));
    EXPECT_TRUE(psd.allFinite());
    EXPECT_GT(psd.minCoeff(), 0);
}

TEST(BlockNmfEstimator, RefusesABadPauseOrModel) {
    using Estimator = BlockNmfEstimator<float>;
    EXPECT_FAILS_WITH(Estimator({.sample_rate_hz = 8000, .pause = {.start_s = -1}}),
                      "pause.start_s is -1");
    EXPECT_FAILS_WITH(Estimator({.sample_rate_hz = 8000, .pause = {.start_s = 1}}),
                      "at least 0.05 s");
    EXPECT_FAILS_WITH(Estimator({.sample_rate_hz = 8000, .model = std::make_shared<const Model>()}),
                      "model: ");
}

}  // namespace
}  // namespace blanch::test
