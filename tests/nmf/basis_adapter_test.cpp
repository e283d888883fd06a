#include "blanch/nmf/basis_adapter.hpp"

#include "blanch/models/builtin_model.hpp"
#include "blanch/spectral/stft.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

/// How badly fixed atoms explain the magnitudes of some periodograms.
double misfit_of(Matrix<double> atoms, const Matrix<double>& periodograms) {
    const Matrix<double> magnitudes = periodograms.cwiseSqrt();
    Matrix<double> activations = Matrix<double>::Ones(atoms.cols(), magnitudes.cols());
    return BatchNmf<double, Divergence::kullback_leibler>(
               {atoms.rows(), atoms.cols(), magnitudes.cols()})
        .solve(magnitudes, atoms, activations, {.update = NmfFactors::activations})
        .objective;
}

/// Noise with a sharp resonance, unlike anything in the training set.
Matrix<double> whistle(std::uint64_t seed) {
    return spectrogram<double>(coloured_noise<double>(8000, seed, 1, 1.0, 0.995),
                               Framing::for_rate(8000));
}

TEST(BasisAdapter, ExplainsOtherFramesOfTheSameNoiseBetter) {
    BasisAdapter<double> adapter(builtin_model()->noise_basis, Framing::for_rate(8000));
    const double before = misfit_of(adapter.atoms(), whistle(2));
    const Matrix<double> pause = whistle(1);
    for (Index t = 0; t < pause.cols(); ++t) adapter.add(pause.col(t));
    adapter.adapt();
    EXPECT_TRUE(adapter.is_adapted());
    EXPECT_LT(misfit_of(adapter.atoms(), whistle(2)), 0.5 * before);
    EXPECT_TRUE(adapter.atoms().colwise().sum().isOnes(1e-6));
    EXPECT_TRUE(map_basis<double>(adapter.basis(), Framing::for_rate(8000))
                    .isApprox(adapter.atoms(), 1e-6));
}

TEST(BasisAdapter, IgnoresSilenceAndFramesBeyondItsRoomAndResets) {
    BasisAdapter<double> adapter(builtin_model()->noise_basis, Framing::for_rate(8000),
                                 {.max_frames = 5});
    const Matrix<double> trained = adapter.atoms();
    adapter.add(Spectrum<double>::Zero(129));
    adapter.adapt();
    EXPECT_FALSE(adapter.is_adapted());
    EXPECT_EQ(adapter.atoms(), trained);

    const Matrix<double> pause = whistle(1);
    const auto adapted_to = [&](Index frames) {
        for (Index t = 0; t < frames; ++t) adapter.add(pause.col(t));
        adapter.adapt();
        Matrix<double> atoms = adapter.atoms();
        adapter.reset();
        return atoms;
    };
    EXPECT_EQ(adapted_to(20), adapted_to(5));
    EXPECT_NE(adapted_to(4), adapted_to(5));
    EXPECT_EQ(adapter.atoms(), trained);
}

}  // namespace
}  // namespace blanch::test
