#include <gtest/gtest.h>

#include "blanch/enhance/om_lsa_gain.hpp"
#include "blanch/noise/imcra.hpp"
#include "blanch/spectral/inverse_stft.hpp"
#include "support/differences.hpp"
#include "support/golden.hpp"
#include "support/instruction_sets.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

constexpr Framing cohens_framing{.sample_rate_hz = 8000, .frame_size = 256, .hop_size = 64};

/// IMCRA and the gain, as Cohen's program joins them.
template <Sample T>
class CohensGain {
public:
    explicit CohensGain(const OmLsaConfig& config = {}) : gain_(cohens_framing, config) {}

    Spectrum<T> operator()(const Spectrum<T>& periodogram) {
        if (tracker_.noise_psd().isZero(0)) gain_.assume_noise(periodogram);
        tracker_.update(periodogram);
        return gain_.update(periodogram, tracker_.noise_psd());
    }

private:
    Imcra<T> tracker_{cohens_framing};
    OmLsaGain<T> gain_;
};

template <class T>
class OmLsa : public testing::Test {};
TYPED_TEST_SUITE(OmLsa, Precisions);

TYPED_TEST(OmLsa, GainMatchesCohensProgram) {
    SKIP_WITHOUT_SHARED_FILES();
    using T = TypeParam;
    const Matrix<double> periodograms = golden_columns("periodogram.csv");
    const Matrix<double> expected = golden_columns("gain_omlsa.csv");
    on_every_instruction_set([&] {
        CohensGain<T> gain;
        Matrix<double> gains = periodograms;
        for (Index t = 0; t < gains.cols(); ++t) {
            gains.col(t) = gain(periodograms.col(t).cast<T>()).template cast<double>();
        }
        EXPECT_LT(largest_relative_error(gains, expected), sizeof(T) == 8 ? 6e-6 : 1e-4);
    });
}

TYPED_TEST(OmLsa, WaveformMatchesCohensProgram) {
    SKIP_WITHOUT_SHARED_FILES();
    using T = TypeParam;
    const std::vector<double> input = golden_samples("input.wav");
    Stft<T> stft(cohens_framing, Window::hamming);
    CohensGain<T> gain({.suppress_tones = true});
    InverseStft<T> inverse(cohens_framing, Window::hamming);
    std::vector<T> output;
    const auto next_hop = [&] {
        output.resize(output.size() + 64);
        return std::span(output).last(64);
    };
    stft.process(std::vector<T>(input.begin(), input.end()), [&](const FrameAnalyzer<T>& frame) {
        Spectrum<T> gains = gain(frame.periodogram());
        gains[0] = gains[1] = gains[2] = gains[128] = 0;
        inverse.add(frame.dft(), gains, next_hop());
    });
    while (output.size() < input.size()) inverse.add(std::vector<std::complex<T>>(129), next_hop());

    // The program takes the squared windows to add up to a constant, and so leaves their ripple.
    Spectrum<double> ripple = Spectrum<double>::Zero(64);
    for (int i = 0; i < 256; ++i)
        ripple[i % 64] += std::pow(window_value(Window::hamming, i, 256), 2);
    ripple /= ripple.mean();
    Index i = 0;
    for (T& sample : output) sample *= static_cast<T>(ripple[i++ % 64]);

    const double steps = 32768 * largest_difference(output, golden_samples("omlsa_output.wav"));
    EXPECT_LT(steps, sizeof(T) == 8 ? 0.501 : 0.55);
}

TYPED_TEST(OmLsa, PassesSpeechAndHoldsNoiseAndSilenceAtMinus18Decibels) {
    using T = TypeParam;
    const Spectrum<T> noise = Spectrum<T>::Ones(129);
    const auto settled_gain = [&](T power) {
        OmLsaGain<T> gain(cohens_framing);
        for (int t = 0; t < 200; ++t) gain.update(noise * power, noise);
        return 2 * decibels(gain.gains()[64]);
    };
    EXPECT_NEAR(settled_gain(1000), 0, 0.02);
    EXPECT_NEAR(settled_gain(1), -18, 1e-3);
    EXPECT_NEAR(settled_gain(0), -18, 1e-3);
}

}  // namespace
}  // namespace blanch::test
