#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "blanch/core/error.hpp"
#include "blanch/core/limits.hpp"
#include "blanch/core/types.hpp"

namespace blanch {

/// The problems that a `BatchNmf` has room for.
struct NmfShape {
    static constexpr Index max_values = Index{1} << 28;

    Index bins = 0;
    Index atoms = 0;
    Index max_frames = 0;

    [[nodiscard]] Problem problem() const {
        const double values = (static_cast<double>(bins) + static_cast<double>(atoms)) *
                              static_cast<double>(max_frames);
        return detail::Checks()
            .range("bins", bins, 1, limits::max_frame_size)
            .range("atoms", atoms, 1, limits::max_atoms)
            .range("max_frames", max_frames, 1, 1 << 22)
            .range("(bins + atoms) x max_frames", values, 1, max_values)
            .problem();
    }
};

/// A choice among the two factors of data ≈ basis · activations.
enum class NmfFactors { none, activations, basis, both };

enum class NmfSolver {
    plain,        ///< The published multiplicative updates.
    accelerated,  ///< With momentum: about a third of the iterations, but not strictly monotone.
};

struct NmfProgress {
    int iterations = 0;  ///< How many are complete.
    /// The divergence plus the sparsity penalty, as the last iteration found it before its updates.
    /// Zero if neither a tolerance nor a progress callback asked for it.
    double objective = 0;
    bool converged = false;  ///< The tolerance was met.
    bool cancelled = false;  ///< The progress callback returned false.
};

struct NmfOptions {
    /// An iteration updates the activations, then the basis.
    NmfFactors update = NmfFactors::both;
    /// Which factors start from random values, in place of those passed in.
    NmfFactors randomise = NmfFactors::none;
    std::uint64_t seed = 1;
    /// Columns of the basis that are neither randomised nor updated.
    std::vector<Index> fixed_atoms = {};
    NmfSolver solver = NmfSolver::plain;
    int max_iterations = 100;
    /// Stop when an iteration changes the objective by less than this fraction. Zero runs them all,
    /// and saves computing the objective.
    double tolerance = 1e-3;
    /// Itakura-Saito only: take the square root of each multiplier. That is slower, but proven
    /// never to raise the divergence (Févotte and Idier, 2011).
    bool square_root = false;
    /// Kullback-Leibler only: adds this, times each activation and its atom's Euclidean norm. The
    /// norm stops the basis from growing to evade the penalty.
    double sparsity = 0;
    /// Called after each iteration; return false to stop.
    std::function<bool(const NmfProgress&)> progress = {};

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .range("max_iterations", max_iterations, 0, 1'000'000)
            .range("tolerance", tolerance, 0, 1)
            .range("sparsity", sparsity, 0, 1e6)
            .problem();
    }
};

}  // namespace blanch
