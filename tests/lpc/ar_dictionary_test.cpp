#include "blanch/lpc/ar_dictionary.hpp"

#include <complex>

#include "blanch/lpc/lsf.hpp"
#include "support/failure.hpp"
#include "support/golden.hpp"
#include "support/instruction_sets.hpp"

namespace blanch::test {
namespace {

/// 1/|A|² by its definition, scaled to unit mean.
Vector<double> plain_envelope(const Vector<double>& ar, Index bins, double radians_per_bin) {
    Vector<double> envelope(bins);
    for (Index k = 0; k < bins; ++k) {
        std::complex<double> response = 0;
        for (Index i = 0; i < ar.size(); ++i) {
            response += ar[i] * std::polar(1.0, -radians_per_bin * static_cast<double>(k * i));
        }
        envelope[k] = 1 / std::norm(response);
    }
    return envelope / envelope.mean();
}

TEST(ArDictionary, MatchesTheGoldenDictionary) {
    SKIP_WITHOUT_SHARED_FILES();
    const Matrix<double> ar = golden_columns("dictionary_ar.csv");
    for (Index i = 0; i < ar.cols(); ++i) {
        const Codebook codebook{lsf_from_ar(ar.col(i))};
        EXPECT_LT(
            largest_relative_error(ar_dictionary<double>(codebook, 8000, Framing::for_rate(8000)),
                                   plain_envelope(ar.col(i), 129, std::numbers::pi / 128)),
            1e-9);
    }
}

TEST(ArDictionary, GivesTheSameEnvelopeAtEveryRate) {
    for (const Vector<double>& lsf :
         {Vector<double>{{0.3, 0.4, 1.5, 2.2}}, Vector<double>{{0.3, 0.4, 1.5}}}) {
        for (const double rate : {8000, 11025, 16000, 44100, 192000}) {
            const Framing framing = Framing::for_rate(rate);
            on_every_instruction_set([&] {
                const Matrix<float> dictionary = ar_dictionary<float>({lsf}, 16000, framing);
                EXPECT_NEAR(framing.frequency_hz(dictionary.rows() - 1),
                            std::min(rate, 16000.0) / 2, framing.bin_width_hz() / 2);
                const double step = 2 * std::numbers::pi * framing.bin_width_hz() / 16000;
                EXPECT_LT(largest_relative_error(
                              dictionary.cast<double>(),
                              plain_envelope(ar_from_lsf(lsf), dictionary.rows(), step)),
                          1e-6);
            });
        }
    }
}

TEST(ArDictionary, StaysFiniteAndPositiveOnTheSharpestCodebook) {
    const Codebook sharp{Vector<double>::LinSpaced(limits::max_codebook_order, 1e-12, 1e-10)};
    const Matrix<float> dictionary = ar_dictionary<float>(sharp, 8000, Framing::for_rate(8000));
    EXPECT_TRUE(dictionary.allFinite());
    EXPECT_GT(dictionary.minCoeff(), 0);
    EXPECT_NEAR(dictionary.mean(), 1, 1e-5);
}

TEST(ArDictionary, RefusesFrequenciesOutOfOrder) {
    const Codebook crossed{Vector<double>{{0.4, 0.3, 1.0}}};
    EXPECT_FAILS_WITH(ar_dictionary<float>(crossed, 8000, Framing::for_rate(8000)), "must ascend");
}

}  // namespace
}  // namespace blanch::test
