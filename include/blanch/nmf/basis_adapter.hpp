#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "blanch/core/detail/columns.hpp"
#include "blanch/models/basis_mapping.hpp"
#include "blanch/nmf/batch_nmf.hpp"
#include "blanch/spectral/detail/periodogram_floor.hpp"

namespace blanch {

/// What a basis adds up to.
enum class SpectrumScale { magnitude, power };

struct BasisAdapterConfig {
    /// The most frames that `add` keeps.
    int max_frames = 300;
    int max_iterations = 100;
    /// Stop when an iteration changes the divergence by less than this fraction.
    double tolerance = 1e-3;
    std::uint64_t seed = 1;
    SpectrumScale scale = SpectrumScale::magnitude;
    NmfSolver solver = NmfSolver::plain;

    [[nodiscard]] NmfOptions nmf_options() const {
        return {.update = NmfFactors::both,
                .randomise = NmfFactors::activations,
                .seed = seed,
                .solver = solver,
                .max_iterations = max_iterations,
                .tolerance = tolerance};
    }

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .range("max_frames", max_frames, 1, 10'000)
            .also(nmf_options().problem())
            .problem();
    }
};

/// Moves a trained noise basis towards the noise of one recording: from the trained atoms and
/// random activations, it updates both on frames that hold noise alone (step 2 of K. M. Jeon and
/// H. K. Kim, "Adaptive noise estimation based on non-negative matrix factorization").
///
/// Only the constructor and `basis()` allocate.
template <Sample T>
class BasisAdapter {
public:
    BasisAdapter(const Basis& trained, const Framing& framing,
                 const BasisAdapterConfig& config = {})
        : framing_(framing),
          scale_(config.scale),
          options_(detail::validated(config).nmf_options()),
          trained_(map_basis<T>(trained, framing)),
          atoms_(trained_),
          floored_(atoms_.rows()),
          spectra_(atoms_.rows(), config.max_frames),
          activations_(atoms_.cols(), config.max_frames),
          solver_(
              {.bins = atoms_.rows(), .atoms = atoms_.cols(), .max_frames = config.max_frames}) {}

    /// Keeps a frame of noise for `adapt`, unless it is silent or `max_frames` are already kept.
    void add(const Spectrum<T>& periodogram) noexcept {
        const auto floor = detail::PeriodogramFloor<T>::of(detail::as_span(periodogram));
        if (frames_ == spectra_.cols() || floor.is_silent()) return;
        floor.apply(detail::as_span(periodogram), detail::as_span(floored_));
        if (scale_ == SpectrumScale::magnitude) floored_ = floored_.sqrt();
        spectra_.col(frames_++) = floored_;
    }

    /// Adapts the trained atoms to all the frames kept so far. With no new frame, does nothing.
    void adapt() noexcept {
        if (std::exchange(adapted_frames_, frames_) == frames_) return;
        atoms_ = trained_;
        solver_.solve_unchecked(spectra_.leftCols(frames_), atoms_, activations_.leftCols(frames_),
                                options_);
        for (Index atom = 0; atom < atoms_.cols(); ++atom) {
            const T scale = 1 / atoms_.col(atom).sum();
            activations_.row(atom).head(frames_) /= scale;
            for (T& value : detail::column_span(atoms_, atom)) {
                value = (std::max)(scale * value, static_cast<T>(atom_floor));
            }
        }
    }

    /// False until `adapt` has had a frame that is not silent.
    [[nodiscard]] bool is_adapted() const noexcept { return adapted_frames_ > 0; }

    /// On the stream's bins within the basis's band, as from `map_basis`.
    [[nodiscard]] const Matrix<T>& atoms() const noexcept { return atoms_; }

    /// How much of each atom, in each frame, the last `adapt` found.
    [[nodiscard]] auto activations() const noexcept {
        return activations_.leftCols(adapted_frames_);
    }

    /// The same atoms, to save in a `Model` and start from next time.
    [[nodiscard]] Basis basis() const { return basis_from_atoms(atoms_, framing_); }

    /// Forgets the frames and goes back to the trained atoms.
    void reset() noexcept {
        atoms_ = trained_;
        frames_ = adapted_frames_ = 0;
    }

private:
    Framing framing_;
    SpectrumScale scale_;
    NmfOptions options_;
    Matrix<T> trained_;
    Matrix<T> atoms_;
    Spectrum<T> floored_;
    Matrix<T> spectra_;
    Matrix<T> activations_;
    BatchNmf<T, Divergence::kullback_leibler> solver_;
    Index frames_ = 0;
    Index adapted_frames_ = 0;
};

}  // namespace blanch
