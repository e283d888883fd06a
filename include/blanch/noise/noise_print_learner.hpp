#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "blanch/core/random.hpp"
#include "blanch/models/noise_print.hpp"
#include "blanch/nmf/basis_adapter.hpp"

namespace blanch {
namespace detail::print_learning {

inline constexpr Index max_atoms = 24;
inline constexpr Index frames_per_atom = 6;
inline constexpr int iterations = 30;

// These set the scale of a saved print's `unrest` and `steadiness`: part of the model format.
/// How far chance takes the excess variance, times the root of the number of frames.
inline constexpr float steady_spread = 0.1F;
/// The excess variance at which the unrest is a half.
inline constexpr float half_unrest = 0.04F;
inline constexpr float least_variation = 1e-3F;

/// Each value's mean with its neighbours, `reach` to either side.
template <Lazy F>
Spectrum<F> smoothed(const Spectrum<F>& values, Index reach) {
    Spectrum<F> means(values.size());
    for (Index bin = 0; bin < values.size(); ++bin) {
        const Index first = (std::max<Index>)(bin - reach, 0);
        means[bin] =
            values.segment(first, (std::min)(bin + reach + 1, values.size()) - first).mean();
    }
    return means;
}

/// The mean PSD, smoothed over frequency but for the peaks and dips that chance cannot explain in
/// so many frames.
template <Lazy F>
Spectrum<F> mean_psd(const Matrix<F>& periodograms) {
    constexpr float chance_deviance = 4;
    const auto frames = static_cast<float>(periodograms.cols());
    Spectrum<F> mean = periodograms.rowwise().mean();
    mean += 1e-15F * mean.mean() + PeriodogramFloor<float>::least_power;
    const Spectrum<F> smooth = smoothed(mean, 2 + 12 / periodograms.cols());
    const Spectrum<F> ratio = mean / smooth;
    const Spectrum<F> deviance = 2 * frames * (ratio - 1 - ratio.log());
    return smooth *
           (ratio.log() * (1 - chance_deviance / deviance.cwiseMax(chance_deviance))).exp();
}

/// For each bin, from 0 to 1: how much more the power around it varies than a stationary noise's.
template <Lazy F>
Spectrum<F> unrest_of(const Matrix<F>& relative) {
    // Bins three apart, and frames two apart, are all but independent in stationary noise.
    const Index bins = relative.rows();
    const Index frames = relative.cols();
    if (frames < 2 * frames_per_atom) return Spectrum<F>::Zero(bins);
    const Matrix<F> centred = relative.colwise() - relative.rowwise().mean();
    Spectrum<F> along_time = Spectrum<F>::Zero(bins);
    Spectrum<F> along_frequency = Spectrum<F>::Zero(bins);
    for (Index frame = 0; frame < frames; ++frame) {
        const auto now = centred.col(frame).array();
        along_frequency.head(bins - 3) += now.head(bins - 3) * now.tail(bins - 3);
        if (frame >= 2) along_time += now * centred.col(frame - 2).array();
    }
    const auto count = static_cast<float>(frames);
    const Spectrum<F> excess =
        (smoothed(along_time, 4).cwiseMax(smoothed(along_frequency, 4)) / count -
         steady_spread / std::sqrt(count))
            .cwiseMax(0);
    return excess / (excess + half_unrest);
}

/// Regresses each frame's strengths on those of the frame before, under the KL divergence.
template <Lazy F>
Matrix<F> succession_of(const Matrix<F>& strengths) {
    const Index atoms = strengths.rows();
    const Index pairs = strengths.cols() - 1;
    Matrix<F> succession = Matrix<F>::Constant(atoms, atoms + 1, 0.1F / static_cast<float>(atoms));
    succession.diagonal().setConstant(0.5F);
    succession.col(atoms).setConstant(0.4F);
    if (pairs < 1) return succession;
    Matrix<F> before = Matrix<F>::Ones(atoms + 1, pairs);
    before.topRows(atoms) = strengths.leftCols(pairs);
    BatchNmf<F, Divergence::kullback_leibler>({atoms, atoms + 1, pairs})
        .solve(strengths.rightCols(pairs), succession, before,
               {.update = NmfFactors::basis, .max_iterations = 10, .tolerance = 0});
    return succession;
}

template <Lazy F>
Basis random_basis(const Framing& framing, Index atoms) {
    Random random(1);
    Basis basis{framing.sample_rate_hz, Matrix<F>(framing.bins(), atoms)};
    for (float& value : as_span(basis.atoms)) value = static_cast<float>(0.5 + random.uniform());
    return basis;
}

}  // namespace detail::print_learning

/// Learns a noise from periodograms of it alone, one in each column, in the order of time. The
/// KL adapter works on them relative to their mean, so that quiet bins count as much as loud ones.
template <detail::Lazy F = float>
NoisePrint learn_noise_print(const std::type_identity_t<Matrix<F>>& periodograms,
                             const Framing& framing) {
    using namespace detail::print_learning;
    detail::Checks()
        .that(periodograms.rows() == framing.bins(),
              "the periodograms must have a row for each bin")
        .range("the number of periodograms", periodograms.cols(), 1, 10'000)
        .enforce();
    const Index frames = periodograms.cols();
    const Spectrum<F> mean = mean_psd(periodograms);
    const Matrix<F> relative = (periodograms.array().colwise() / mean) + 1e-6F;
    const Spectrum<F> unrest = unrest_of(relative);

    const Index atoms = std::clamp<Index>(frames / frames_per_atom, 1, max_atoms);
    BasisAdapter<F> adapter(random_basis<F>(framing, atoms), framing,
                            {.max_frames = static_cast<int>(frames),
                             .max_iterations = iterations,
                             .tolerance = 0,
                             .scale = SpectrumScale::power,
                             .solver = NmfSolver::accelerated});
    for (Index frame = 0; frame < frames; ++frame) adapter.add(relative.col(frame));
    adapter.adapt();

    Matrix<F> spectra = adapter.atoms();
    NoisePrint print{.unrest = unrest.mean()};
    const Vector<F> strengths = adapter.activations().rowwise().mean();
    print.succession =
        succession_of<F>(adapter.activations().array().colwise() / strengths.array());
    for (Index atom = 0; atom < atoms; ++atom) {
        const auto variation = adapter.activations().row(atom).array() / strengths[atom] - 1;
        print.steadiness.push_back(1 / (variation.square().mean() + least_variation));
        // Where the noise is stationary, an atom's detail is only the chance of a few frames.
        auto spectrum = spectra.col(atom).array();
        spectrum = strengths[atom] * (unrest * spectrum + (1 - unrest) * spectrum.mean());
    }
    const Spectrum<F> total = spectra.rowwise().sum();
    spectra.array().colwise() *= mean / total;
    print.spectra = {framing.sample_rate_hz, spectra};
    return print;
}

}  // namespace blanch
