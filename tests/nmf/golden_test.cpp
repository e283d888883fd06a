// Against scikit-learn and the pre-whitening paper's own program.

#include <complex>
#include <numbers>
#include <string>

#include "nmf/plain_nmf.hpp"
#include "support/instruction_sets.hpp"
#include "support/signals.hpp"

namespace blanch::test {

template <class T>
class NmfGolden : public testing::Test {
protected:
    void SetUp() override {
        SKIP_WITHOUT_SHARED_FILES();
        periodograms = golden_columns("periodogram.csv");
        every_fifth.resize(periodograms.rows(), 50);
        for (Index t = 0; t < 50; ++t) every_fifth.col(t) = periodograms.col(5 * t);
        const Dense polynomials = golden_columns("dictionary_ar.csv");
        dictionary.resize(periodograms.rows(), polynomials.cols());
        for (Index j = 0; j < dictionary.cols(); ++j) {
            for (Index k = 0; k < dictionary.rows(); ++k) {
                std::complex<double> response;
                for (Index i = 0; i < polynomials.rows(); ++i) {
                    response +=
                        polynomials(i, j) * std::polar(1.0, std::numbers::pi * double(i * k) / 128);
                }
                dictionary(k, j) = 1 / std::norm(response);
            }
        }
    }

    /// In double, each value matches to the file's digits. In float it matches to 2e-4, unless it
    /// is below 1e-8 of its column's largest, where the solver's floor may hold it.
    static void expect_match(const Dense& actual, const std::string& name) {
        const Dense expected = golden_columns(name);
        Dense slack = Dense::Zero(expected.rows(), expected.cols());
        if (sizeof(T) == 4) slack.rowwise() += 1e-8 * expected.colwise().maxCoeff();
        EXPECT_LT(largest_relative_error(actual.cwiseMax(slack), expected.cwiseMax(slack)),
                  sizeof(T) == 4 ? 2e-4 : 2e-8);
    }

    /// Runs both solvers from scikit-learn's start.
    template <Divergence Kind>
    void expect_activations(const Dense& data, const std::string& name) const {
        const Dense start = Dense::Constant(46, data.cols(), std::sqrt(data.mean() / 46));
        on_every_instruction_set([&] {
            FrameNmf<T, Kind> frame(dictionary.cast<T>(), {.square_root = Kind == is});
            expect_match(solve_frames(frame, data, start, 40), name);
            BatchNmf<T, Kind> batch({data.rows(), 46, data.cols()});
            const NmfOptions options{.update = NmfFactors::activations,
                                     .max_iterations = 40,
                                     .tolerance = 0,
                                     .square_root = Kind == is};
            expect_match(solve_batch(batch, data, {dictionary, start}, options).activations, name);
        });
    }

    Dense periodograms;
    Dense every_fifth;
    Dense dictionary;
};
TYPED_TEST_SUITE(NmfGolden, Precisions, );

TYPED_TEST(NmfGolden, KullbackLeiblerActivations) {
    this->template expect_activations<kl>(32768 * this->every_fifth.cwiseSqrt(),
                                          "nmf_kl_activations.csv");
}

TYPED_TEST(NmfGolden, ItakuraSaitoActivationsWithSquareRoot) {
    this->template expect_activations<is>(32768.0 * 32768 * this->every_fifth,
                                          "nmf_is_sqrt_activations.csv");
}

TYPED_TEST(NmfGolden, ItakuraSaitoActivationsOverBothSidesOfTheSpectrum) {
    FrameNmfConfig config{.bin_weights = std::vector<double>(129, 1)};
    config.bin_weights.front() = config.bin_weights.back() = 0.5;
    on_every_instruction_set([&] {
        FrameNmf<TypeParam, is> nmf(this->dictionary.template cast<TypeParam>(), config);
        this->expect_match(solve_frames(nmf, this->every_fifth, Dense::Ones(46, 50), 40),
                           "nmf_is_activations.csv");
    });
}

TYPED_TEST(NmfGolden, KullbackLeiblerAdaptsBothFactors) {
    on_every_instruction_set([&] {
        BatchNmf<TypeParam, kl> nmf({129, 14, 30});
        const Factors result = solve_batch(nmf, 32768 * this->periodograms.leftCols(30).cwiseSqrt(),
                                           {this->dictionary.rightCols(14), Dense::Ones(14, 30)},
                                           {.max_iterations = 40, .tolerance = 0});
        this->expect_match(result.basis, "nmf_kl_adapted_basis.csv");
        this->expect_match(result.activations, "nmf_kl_adapted_activations.csv");
    });
}

}  // namespace blanch::test
