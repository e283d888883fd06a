#include "blanch/models/basis_mapping.hpp"

#include "blanch/models/builtin_model.hpp"
#include "support/failure.hpp"
#include "support/golden.hpp"

namespace blanch::test {
namespace {

Basis basis_with_peak(double sample_rate_hz, Index bins, double peak_hz) {
    Basis basis{sample_rate_hz, Matrix<float>::Zero(bins, 1)};
    basis.atoms(std::lround(peak_hz / basis.bin_width_hz()), 0) = 5;
    return basis;
}

TEST(BasisMapping, OnlyRescalesAtTheSameFraming) {
    const Basis basis{8000, Vector<float>::LinSpaced(129, 1, 129)};
    EXPECT_LT(largest_relative_error(map_basis<double>(basis, Framing::for_rate(8000)),
                                     basis.atoms.cast<double>() / (129 * 65)),
              1e-14);
}

TEST(BasisMapping, KeepsAPeakAtItsFrequencyWhateverTheRateAndFrameSize) {
    for (const Index bins : {65, 257, 4097}) {
        for (const double rate : {8000, 16000, 22050, 44100, 192000}) {
            const Framing framing = Framing::for_rate(rate);
            const Matrix<double> atom =
                map_basis<double>(basis_with_peak(16000, bins, 1000), framing);
            Index peak = 0;
            atom.col(0).maxCoeff(&peak);
            EXPECT_NEAR(framing.frequency_hz(peak), 1000, framing.bin_width_hz() / 2);
            EXPECT_EQ(atom.rows(), bins_in_band(framing, 16000));
            EXPECT_NEAR(atom.sum(), 1, 1e-6);
            EXPECT_GT(atom.minCoeff(), 0);
        }
    }
}

TEST(BasisMapping, DoesNotMissANarrowPeakBetweenCoarserBins) {
    const Matrix<double> atom =
        map_basis<double>(basis_with_peak(16000, 4097, 1015.625), Framing::for_rate(16000));
    EXPECT_NEAR(atom(32), 0.5, 1e-9);
    EXPECT_NEAR(atom(33), 0.5, 1e-9);
}

TEST(BasisMapping, LeavesOutZeroAtoms) {
    Basis basis{16000, Matrix<float>::Ones(257, 3)};
    basis.atoms.col(1).setZero();
    EXPECT_EQ(map_basis<float>(basis, Framing::for_rate(16000)).cols(), 2);
}

TEST(BasisMapping, IsFlatWhenNothingLiesInTheStreamsBand) {
    const Matrix<float> atoms =
        map_basis<float>(basis_with_peak(16000, 257, 7000), Framing::for_rate(8000));
    EXPECT_TRUE(atoms.isApprox(Matrix<float>::Constant(129, 1, 1.0F / 129)));
}

TEST(BasisMapping, RoundTripsThroughAStreamOfAnotherRate) {
    for (const double basis_rate : {8000, 16000, 192000}) {
        for (const double rate : {8000, 11025, 44100, 48000, 192000}) {
            const Framing framing = Framing::for_rate(rate);
            const Basis basis{basis_rate, builtin_model()->noise_basis.atoms.leftCols(2)};
            const Matrix<float> atoms = map_basis<float>(basis, framing);
            const Matrix<float> again = map_basis<float>(basis_from_atoms(atoms, framing), framing);
            EXPECT_LT(largest_relative_error(again.cast<double>(), atoms.cast<double>()), 1e-5);
        }
    }
}

TEST(BasisMapping, RefusesAnInvalidBasis) {
    const Basis zeros{16000, Matrix<float>::Zero(257, 2)};
    EXPECT_FAILS_WITH(map_basis<float>(zeros, Framing::for_rate(8000)), "every atom is zero");
}

}  // namespace
}  // namespace blanch::test
