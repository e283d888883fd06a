#pragma once

#include <numeric>
#include <utility>

#include "blanch/nmf/batch_nmf.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// Splits a block of frames into noise, whose atoms are given, and speech, whose atoms are learnt
/// from the block itself. Only the constructor allocates.
template <Sample T>
class BlockSeparator {
public:
    BlockSeparator(Index bins, Index noise_atoms, Index speech_atoms, Index max_frames)
        : noise_atoms_(noise_atoms),
          magnitudes_(bins, max_frames),
          basis_(Matrix<T>::Zero(bins, noise_atoms + speech_atoms)),
          activations_(basis_.cols(), max_frames),
          solver_({.bins = bins, .atoms = basis_.cols(), .max_frames = max_frames}),
          options_{.update = NmfFactors::both,
                   .randomise = NmfFactors::both,
                   .fixed_atoms = std::vector<Index>(to_size(noise_atoms))} {
        std::iota(options_.fixed_atoms.begin(), options_.fixed_atoms.end(), 0);
    }

    /// Adds the lowest bins of a periodogram to the next block, which must have room.
    void add(const Spectrum<T>& periodogram) noexcept {
        magnitudes_.col(added_++) = periodogram.head(magnitudes_.rows()).sqrt();
    }

    /// Factorises the frames added since the last call.
    void separate(const Matrix<T>& noise_atoms) noexcept {
        const Index frames = std::exchange(added_, 0);
        next_ = 0;
        if (frames == 0) return;
        basis_.leftCols(noise_atoms_) = noise_atoms;
        solver_.solve_unchecked(magnitudes_.leftCols(frames), basis_, activations_.leftCols(frames),
                                options_);
    }

    /// Blends the squared noise magnitude of the next separated frame into the lowest bins of
    /// `psd`.
    void smooth_next_into(Spectrum<T>& psd, T decay) noexcept {
        const Index bins = basis_.rows();
        const Index count = noise_atoms_;
        const T* atoms = basis_.data();
        const T* gains = &activations_(0, next_++);
        T* out = psd.data();
        for_each_pack<T>(bins, [=]<class P>(Index k) BLANCH_KERNEL {
            P noise = T(0);
            for (Index j = 0; j < count; ++j) {
                noise = multiply_add(P::load(atoms + j * bins + k), P(gains[j]), noise);
            }
            (decay * P::load(out + k) + (1 - decay) * noise * noise).store(out + k);
        });
    }

    void reset() noexcept { added_ = next_ = 0; }

private:
    Index noise_atoms_;
    Matrix<T> magnitudes_;
    Matrix<T> basis_;  // The noise atoms, then the speech atoms.
    Matrix<T> activations_;
    BatchNmf<T, Divergence::kullback_leibler> solver_;
    NmfOptions options_;
    Index added_ = 0;
    Index next_ = 0;
};

}  // namespace blanch::detail
