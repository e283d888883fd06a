#include <gtest/gtest.h>

#include "blanch/lpc/ar_fitter.hpp"
#include "blanch/spectral/stft.hpp"
#include "support/golden.hpp"
#include "support/instruction_sets.hpp"
#include "support/signals.hpp"

namespace blanch::test {

template <class T>
class ArFit : public testing::Test {};
TYPED_TEST_SUITE(ArFit, Precisions, );

TYPED_TEST(ArFit, RecoversAKnownProcess) {
    using T = TypeParam;
    const Framing framing = Framing::for_rate(16000);
    const Spectrum<T> psd =
        spectrogram<T>(coloured_noise<T>(400'000, 1, 0.1), framing).rowwise().mean();
    const ArModel model = ArFitter<T>(framing, {.order = 4}).fit(psd);
    const Vector<double> expected{{1, -1.2, 0.5, 0, 0}};
    EXPECT_LT((model.coefficients - expected).cwiseAbs().maxCoeff(), 0.01);
    EXPECT_NEAR(model.variance, 0.01, 2e-4);
}

TYPED_TEST(ArFit, AutocorrelationEqualsThePlainSumAtAwkwardSizes) {
    using T = TypeParam;
    on_every_instruction_set([] {
        for (const int bins : {3, 10, 64, 129, 362, 1031}) {
            const auto values = white_noise<T>(detail::to_size(bins));
            const Spectrum<T> psd = Spectrum<T>::Map(values.data(), bins).square();
            const int max_lag = std::min(bins - 2, 67);
            const Vector<double> lags = Autocorrelation<T>(bins, max_lag).compute(psd);
            for (int lag = 0; lag <= max_lag; ++lag) {
                double expected = 0;
                for (int k = 0; k < bins; ++k) {
                    expected += (k == 0 || k == bins - 1 ? 0.5 : 1.0) * psd[k] *
                                std::cos(std::numbers::pi * lag * k / (bins - 1));
                }
                ASSERT_NEAR(lags[lag], expected / (bins - 1), 1e-13) << bins << " bins";
            }
        }
    });
}

TYPED_TEST(ArFit, APureToneOrSilenceGivesAStableModel) {
    using T = TypeParam;
    const Framing framing = Framing::for_rate(8000);
    ArFitter<T> fitter(framing, {});
    Spectrum<T> psd = Spectrum<T>::Zero(framing.bins());
    EXPECT_EQ(fitter.fit(psd).coefficients, ArModel(30).coefficients);
    for (const int bin : {0, 17, 128}) {
        psd.setZero()[bin] = 1;
        EXPECT_LT(fitter.fit(psd).reflections.cwiseAbs().maxCoeff(), 1);
        EXPECT_GT(fitter.model().variance, 0);
    }
}

// Float differs from double only by the rounding of the spectrum.
TYPED_TEST(ArFit, MatchesTheGoldenModels) {
    using T = TypeParam;
    SKIP_WITHOUT_SHARED_FILES();
    constexpr bool exact = std::is_same_v<T, double>;
    const Matrix<double> periodograms = golden_columns("periodogram.csv");
    on_every_instruction_set([&] {
        for (const int order : {14, 30}) {
            const Matrix<double> rows =
                golden_columns("lpc_order" + std::to_string(order) + ".csv");
            for (const auto& row : rows.colwise()) {
                const Spectrum<T> psd = periodograms.col(std::lround(row[0])).template cast<T>();
                const Vector<double> lags = Autocorrelation<T>(129, order).compute(psd);
                ArModel model(order);
                levinson_durbin(lags, model);
                const auto distance = [&](const Vector<double>& values, int first) {
                    return (values - row.segment(first, values.size())).cwiseAbs().maxCoeff();
                };
                EXPECT_LT(distance(lags, 1) / lags[0], exact ? 4e-15 : 1e-7);
                EXPECT_LT(distance(model.coefficients, order + 2), exact ? 1e-12 : 1e-6);
                EXPECT_NEAR(model.variance / row[2 * order + 3], 1, exact ? 1e-12 : 1e-6);
                EXPECT_LT(distance(model.reflections, 2 * order + 4), exact ? 1e-12 : 1e-6);
            }
        }
    });
}

}  // namespace blanch::test
