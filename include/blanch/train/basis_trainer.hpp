#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include "blanch/core/detail/parallel.hpp"
#include "blanch/core/random.hpp"
#include "blanch/models/basis.hpp"
#include "blanch/nmf/batch_nmf.hpp"
#include "blanch/train/training_frames.hpp"

namespace blanch {

struct BasisTrainingConfig {
    int atoms = 40;
    int iterations = 150;
    std::uint64_t seed = 1;
    /// 0 means one for each core. The result is the same with any number.
    int threads = 0;
    /// Called after each iteration, on the calling thread. Throw to cancel.
    std::function<void()> on_iteration{};

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .range("atoms", atoms, 1, limits::max_model_atoms)
            .range("iterations", iterations, 1, 100'000)
            .range("threads", threads, 0, detail::max_threads)
            .problem();
    }
};

namespace detail {

/// KL-divergence NMF on many threads. Each slice of frames updates its own copy of the basis; the
/// copies' mean, weighted by each atom's activity in the slice, is exactly the update that all the
/// frames would have made together.
template <Lazy = float>
class SlicedFactorisation {
public:
    SlicedFactorisation(const Matrix<float>& periodograms, Index atoms, std::uint64_t seed)
        // Eigen's own root starts from an estimate that differs between makes of processor.
        : magnitudes_(periodograms.unaryExpr([](float power) { return std::sqrt(power); })),
          basis_(magnitudes_.rows(), atoms),
          activations_(atoms, magnitudes_.cols()),
          shares_(to_size((magnitudes_.cols() + slice_frames - 1) / slice_frames)) {
        Random random(seed);
        for (Matrix<float>* factor : {&basis_, &activations_}) {
            for (float& value : as_span(*factor)) value = static_cast<float>(random.uniform());
        }
    }

    void iterate(int threads) {
        parallel_slices(magnitudes_.cols(), slice_frames, threads,
                        [this](Index first, Index count) {
                            shares_[to_size(first / slice_frames)] = weighted_update(first, count);
                        });
        basis_.setZero();
        for (const Matrix<float>& share : shares_) basis_ += share;
        for (Index atom = 0; atom < basis_.cols(); ++atom) {
            basis_.col(atom) /= activations_.row(atom).sum();
        }
    }

    [[nodiscard]] const Matrix<float>& basis() const noexcept { return basis_; }

private:
    static constexpr Index slice_frames = 512;

    Matrix<float> weighted_update(Index first, Index count) {
        BatchNmf<float, Divergence::kullback_leibler> solver(
            {.bins = basis_.rows(), .atoms = basis_.cols(), .max_frames = count});
        Matrix<float> basis = basis_;
        auto activations = activations_.middleCols(first, count);
        solver.solve(magnitudes_.middleCols(first, count), basis, activations,
                     {.max_iterations = 1, .tolerance = 0});
        for (Index atom = 0; atom < basis.cols(); ++atom) {
            basis.col(atom) *= activations.row(atom).sum();
        }
        return basis;
    }

    Matrix<float> magnitudes_;
    Matrix<float> basis_;
    Matrix<float> activations_;
    std::vector<Matrix<float>> shares_;
};

}  // namespace detail

/// Learns atoms of unit sum from the frames' magnitudes, by multiplicative updates for the KL
/// divergence from a random start (D. D. Lee, H. S. Seung, "Algorithms for non-negative matrix
/// factorization", NIPS 2000).
template <detail::Lazy = float>
Basis train_basis(const TrainingFrames& frames, const BasisTrainingConfig& config = {}) {
    detail::Checks().also(config.problem()).also(frames.problem(config.atoms)).enforce();
    detail::Checks()
        .range("bins times atoms", frames.framing.bins() * config.atoms, 1,
               limits::max_basis_values)
        .enforce();
    detail::SlicedFactorisation factorisation(frames.periodograms, config.atoms, config.seed);
    for (int i = 0; i < config.iterations; ++i) {
        factorisation.iterate(config.threads);
        if (config.on_iteration) config.on_iteration();
    }
    Basis basis{frames.framing.sample_rate_hz, factorisation.basis()};
    for (Index atom = 0; atom < config.atoms; ++atom) {
        basis.atoms.col(atom) /= basis.atoms.col(atom).sum();
    }
    return basis;
}

}  // namespace blanch
