// The public components, composed as the first paper's authors did in their own program.

#include <gtest/gtest.h>

#include "blanch/lpc/ar_envelope.hpp"
#include "blanch/lpc/ar_fitter.hpp"
#include "blanch/nmf/frame_nmf.hpp"
#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/spectral/stft.hpp"
#include "support/golden.hpp"
#include "support/signals.hpp"

namespace blanch::test {

constexpr Framing authors_framing{.sample_rate_hz = 8000, .frame_size = 256, .hop_size = 128};

/// Their tracker starts from the mean of the first five frames, so it looks ahead.
template <Sample T>
Matrix<T> look_ahead_mmse(const Matrix<T>& periodograms) {
    Matrix<T> estimates = periodograms;
    MmseTracker<T> tracker(authors_framing);
    tracker.start_from(periodograms.leftCols(5).rowwise().mean() / 2);
    for (Index t = 0; t < periodograms.cols(); ++t) {
        tracker.update(periodograms.col(t));
        estimates.col(t) = tracker.noise_psd();
    }
    return estimates;
}

template <Sample T>
FrameNmf<T, Divergence::itakura_saito> authors_nmf() {
    const Matrix<double> polynomials = golden_columns("dictionary_ar.csv");
    Matrix<T> dictionary = Matrix<T>::Ones(129, 47);
    ArModel model(14);
    for (Index atom = 0; atom < 46; ++atom) {
        model.coefficients = polynomials.col(atom);
        dictionary.col(atom) = ArEnvelope<T>(129).compute(model);
    }
    std::vector<double> weights(129, 1);
    weights.front() = weights.back() = 0.5;
    return FrameNmf<T, Divergence::itakura_saito>(dictionary, {.bin_weights = weights});
}

/// Filters a frame circularly between two windows, and adds it to `out`.
template <Sample T>
void add_filtered(std::span<const T> frame, const ArModel& model, std::span<double> out) {
    FrameAnalyzer<T> analyzer(authors_framing, Window::sqrt_hann);
    analyzer.analyze(frame);
    RealFft<T> fft(256);
    Vector<T>::Map(fft.samples().data(), 31) = model.coefficients.cast<T>();
    fft.forward();
    std::ranges::transform(fft.bins(), analyzer.dft(), fft.bins().begin(), std::multiplies());
    fft.inverse();
    for (std::size_t i = 0; i < 256; ++i) {
        out[i] +=
            fft.samples()[i] * window_value(Window::sqrt_hann, static_cast<int>(i), 256) / 256;
    }
}

template <class T>
class AuthorsPrewhitener : public testing::Test {};
TYPED_TEST_SUITE(AuthorsPrewhitener, Precisions, );

TYPED_TEST(AuthorsPrewhitener, MatchesTheGoldenFiles) {
    using T = TypeParam;
    SKIP_WITHOUT_SHARED_FILES();
    const std::vector<double> samples = golden_samples("input.wav");
    const std::vector<T> input(samples.begin(), samples.end());
    const Matrix<T> periodograms = spectrogram<T>(input, authors_framing, Window::rectangular);
    const Matrix<T> tracked = look_ahead_mmse(periodograms);
    EXPECT_LT(largest_relative_error(4000 * tracked.template cast<double>(),
                                     golden_columns("noise_spp.csv")),
              sizeof(T) == 8 ? 1e-5 : 1e-3);

    auto nmf = authors_nmf<T>();
    ArFitter<T> fitter(authors_framing, {.order = 30});
    ArEnvelope<T> envelope(129);
    Spectrum<T> speech(129);
    Spectrum<T> noise(129);
    std::vector<double> white(input.size());
    for (Index t = 0; t < periodograms.cols(); ++t) {
        const Spectrum<T> power = periodograms.col(t);
        nmf.set_atom(46, detail::as_span(envelope.compute(fitter.fit(tracked.col(t)))));
        std::vector<T> activations(47, 1);
        nmf.solve(detail::as_span(power), activations, 40);
        nmf.reconstruct(activations, 0, 32, detail::as_span(speech));
        nmf.reconstruct(activations, 32, 15, detail::as_span(noise));
        const Spectrum<T> share = noise / (noise + speech);
        const std::size_t start = detail::to_size(128 * t);
        add_filtered<T>(std::span(input).subspan(start, 256),
                        fitter.fit(share.square() * power + share * speech),
                        std::span(white).subspan(start));
    }

    // Half a step of 16 bits is the file's own rounding.
    const std::vector<double> expected = golden_samples("whitened.wav");
    ASSERT_EQ(white.size(), expected.size());
    for (std::size_t i = 0; i < white.size(); ++i) {
        ASSERT_NEAR(32768 * white[i], 32768 * expected[i], sizeof(T) == 8 ? 0.501 : 0.6) << i;
    }
}

}  // namespace blanch::test
