#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "blanch/core/error.hpp"
#include "blanch/core/random.hpp"
#include "blanch/core/types.hpp"
#include "blanch/nmf/detail/factor_update.hpp"
#include "blanch/nmf/detail/few_frames.hpp"
#include "blanch/nmf/detail/nmf_side.hpp"
#include "blanch/nmf/divergence.hpp"
#include "blanch/nmf/nmf_options.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/denormals.hpp"
#include "blanch/simd/transpose.hpp"

namespace blanch {

/// Factorises many frames at once, data ≈ basis · activations, by multiplicative updates. Only the
/// constructor allocates, and results do not depend on the level of the data or of any atom.
template <Sample T, Divergence Kind>
class BatchNmf {
public:
    /// A matrix or a block of one, such as `leftCols(frames)`.
    using In = Eigen::Ref<const Matrix<T>>;
    using InOut = Eigen::Ref<Matrix<T>>;

    explicit BatchNmf(const NmfShape& shape)
        : shape_(detail::validated(shape)),
          basis_(side(shape.bins, shape.max_frames, shape.atoms)),
          activations_(side(shape.max_frames, shape.bins, shape.atoms)),
          atom_levels_(detail::to_size(shape.atoms)),
          offsets_(detail::to_size(detail::padded<T>(shape.atoms)), T(1)),
          slopes_(atom_levels_.size()),
          scratch_(detail::to_size(Update::scratch_size(shape.atoms))),
          few_frames_(shape) {}

    [[nodiscard]] const NmfShape& shape() const noexcept { return shape_; }

    /// `data` is bins x frames, `basis` bins x atoms and `activations` atoms x frames. The factors
    /// hold the start and receive the result; atoms are not normalised. Fails, changing nothing,
    /// on a wrong shape or option, or a value of the data or basis that is negative or not finite.
    NmfProgress solve(const In& data, InOut basis, InOut activations, const NmfOptions& options) {
        check(data, basis, activations, options);
        if (!measure_data(data)) fail("the data has a value that is negative or not finite");
        if (!measure_basis(basis, options))
            fail("the basis has a value that is negative or not finite");
        return run(data, basis, activations, options);
    }

    /// For a real-time caller who knows that `solve` would accept the arguments.
    NmfProgress solve_unchecked(const In& data, InOut basis, InOut activations,
                                const NmfOptions& options) noexcept {
        measure_data(data);
        measure_basis(basis, options);
        return run(data, basis, activations, options);
    }

private:
    using Update = detail::FactorUpdate<T, Kind>;
    using Range = detail::NmfRange<T>;
    using Side = detail::NmfSide<T>;

    static Side side(Index length, Index other_length, Index atoms) {
        return {length, other_length + Update::tile_rows, atoms + Update::tile_rows,
                Update::folded_size(other_length)};
    }

    static bool includes(NmfFactors set, NmfFactors factor) noexcept {
        return set == factor || set == NmfFactors::both;
    }

    void check(const In& data, const InOut& basis, const InOut& activations,
               const NmfOptions& options) const {
        detail::Checks checks;
        checks.also(options.problem())
            .also(detail::nmf_rule_problem<Kind>(options.square_root, options.sparsity))
            .range("the number of frames", data.cols(), 1, shape_.max_frames)
            .that(data.rows() == shape_.bins, "the data must have a row for each bin")
            .that(basis.rows() == shape_.bins && basis.cols() == shape_.atoms,
                  "the basis must be bins x atoms")
            .that(activations.rows() == shape_.atoms && activations.cols() == data.cols(),
                  "the activations must be atoms x frames");
        for (const Index atom : options.fixed_atoms) {
            checks.range("a fixed atom", atom, 0, shape_.atoms - 1);
        }
        checks.enforce();
    }

    static bool is_valid(T sum) noexcept { return detail::is_finite(sum) && sum >= 0; }

    /// Finds the level. False for a value that is negative or not finite.
    bool measure_data(const In& data) noexcept {
        double total = 0;
        for (Index t = 0; t < data.cols(); ++t) {
            const T sum = detail::sum_unless_negative(data.col(t).data(), shape_.bins);
            if (!is_valid(sum)) return false;
            total += sum;
        }
        level_ = (std::max)(static_cast<T>(total / static_cast<double>(data.size())),
                            Range::least_level);
        return true;
    }

    bool measure_atom(Index atom, const T* values) noexcept {
        const T sum = detail::sum_unless_negative(values, shape_.bins);
        const T mean = sum / static_cast<T>(shape_.bins);
        atom_levels_[detail::to_size(atom)] = mean < Range::least_level ? 1 : mean;
        return is_valid(sum);
    }

    /// The same for each atom that does not start from random values. It also notes the fixed ones.
    bool measure_basis(const InOut& basis, const NmfOptions& options) noexcept {
        std::fill_n(basis_.frozen.begin(), shape_.atoms, 0);
        for (const Index atom : options.fixed_atoms) basis_.frozen[detail::to_size(atom)] = 1;
        for (Index atom = 0; atom < shape_.atoms; ++atom) {
            if (is_free_in(options.randomise, atom)) continue;
            if (!measure_atom(atom, basis.col(atom).data())) return false;
        }
        return true;
    }

    [[nodiscard]] bool is_free_in(NmfFactors set, Index atom) const noexcept {
        return includes(set, NmfFactors::basis) && basis_.frozen[detail::to_size(atom)] == 0;
    }

    NmfProgress run(const In& data, InOut& basis, InOut& activations, const NmfOptions& options) {
        const detail::ScopedFlushDenormals flush;
        Random random(options.seed);
        has_few_frames_ = options.update == NmfFactors::activations &&
                          few_frames_.suits(data.cols(), options.max_iterations);
        load_data(data, options);
        load_basis(basis, options, random);
        load_activations(activations, options, random);
        if (has_few_frames_) few_frames_.load(basis_, activations_);
        const NmfProgress progress = iterate(options);
        if (has_few_frames_) few_frames_.store(activations_);
        store_factors(basis, activations, options);
        return progress;
    }

    void load_data(const In& data, const NmfOptions& options) noexcept {
        const Index bins = shape_.bins;
        const Index frames = activations_.length = data.cols();
        for (Index t = 0; t < frames; ++t) {
            detail::scale_with_floor(data.col(t).data(), bins, 1 / level_, Range::least_model,
                                     basis_.data.data() + t * basis_.stride);
        }
        const T* const scaled = basis_.data.data();
        if (includes(options.update, NmfFactors::activations) && !has_few_frames_) {
            const Index plain = activations_.first_folded = Update::plain_columns(frames);
            detail::transpose(scaled, basis_.stride, plain, bins, activations_.data.data(),
                              activations_.stride);
            Update::fold(scaled + plain * basis_.stride, bins, 1, frames - plain, basis_.stride,
                         activations_.folded_data.data());
        }
        if (includes(options.update, NmfFactors::basis)) {
            const Index plain = basis_.first_folded = Update::plain_columns(bins);
            Update::fold(scaled + plain, frames, basis_.stride, bins - plain, 1,
                         basis_.folded_data.data());
        }
    }

    void load_basis(const InOut& basis, const NmfOptions& options, Random& random) noexcept {
        for (Index atom = 0; atom < shape_.atoms; ++atom) {
            const T* start = basis.col(atom).data();
            if (is_free_in(options.randomise, atom)) {
                basis_.randomise(atom, 1, random);
                start = basis_.row(atom);
                measure_atom(atom, start);
            }
            // A zero that may move is lifted, since a multiplier could not move it.
            const T least = is_free_in(options.update, atom) ? Range::least_factor : 0;
            detail::scale_with_floor(start, shape_.bins, 1 / atom_levels_[detail::to_size(atom)],
                                     least, basis_.row(atom));
        }
    }

    void load_activations(const InOut& activations, const NmfOptions& options,
                          Random& random) noexcept {
        std::fill_n(activations_.frozen.begin(), shape_.atoms, 0);
        if (includes(options.randomise, NmfFactors::activations)) {
            for (Index atom = 0; atom < shape_.atoms; ++atom) {
                activations_.randomise(atom, 2 / static_cast<double>(shape_.atoms), random);
            }
            return;
        }
        detail::transpose(activations.data(), activations.outerStride(), activations_.length,
                          shape_.atoms, activations_.row(0), activations_.stride);
        activations_.transform(shape_.atoms, [levels = atom_levels_.data(), scale = 1 / level_](
                                                 Index atom, const auto& gain) BLANCH_KERNEL {
            return detail::bounded_start(gain * levels[atom] * scale);
        });
    }

    void store_factors(InOut& basis, InOut& activations, const NmfOptions& options) noexcept {
        const auto changed = [&](NmfFactors factor) {
            return includes(options.update, factor) || includes(options.randomise, factor);
        };
        for (Index atom = 0; atom < shape_.atoms && changed(NmfFactors::basis); ++atom) {
            if (basis_.frozen[detail::to_size(atom)] != 0) continue;
            detail::scale_with_floor(basis_.row(atom), shape_.bins,
                                     atom_levels_[detail::to_size(atom)], T(0),
                                     basis.col(atom).data());
        }
        activations_.transform(shape_.atoms, [levels = atom_levels_.data(), level = level_](
                                                 Index atom, const auto& gain) BLANCH_KERNEL {
            return detail::positive_normal(gain * (level / levels[atom]));
        });
        if (changed(NmfFactors::activations)) {
            detail::transpose(activations_.row(0), activations_.stride, shape_.atoms,
                              activations_.length, activations.data(), activations.outerStride());
        }
    }

    NmfProgress iterate(const NmfOptions& options) {
        NmfProgress progress;
        if (options.update == NmfFactors::none) return progress;
        basis_.has_moved = activations_.has_moved = true;
        if (options.solver == NmfSolver::accelerated) {
            std::fill(basis_.pushes.begin(), basis_.pushes.end(), T(1));
            std::fill(activations_.pushes.begin(), activations_.pushes.end(), T(1));
        }
        const bool measure = options.tolerance > 0 || options.progress;
        while (progress.iterations < options.max_iterations && !progress.converged &&
               !progress.cancelled) {
            const double before = progress.objective;
            if (options.update == NmfFactors::basis) {
                progress.objective = update(basis_, activations_, options, measure);
            } else {
                progress.objective = update(activations_, basis_, options, measure);
                if (options.update == NmfFactors::both)
                    update(basis_, activations_, options, false);
            }
            progress.converged = ++progress.iterations > 1 &&
                                 std::abs(before - progress.objective) < options.tolerance * before;
            progress.cancelled = options.progress && !options.progress(progress);
        }
        return progress;
    }

    /// Updates one factor. If asked to `measure`, returns the objective before the update.
    double update(Side& moving, Side& held, const NmfOptions& options, bool measure) noexcept {
        const bool is_new = std::exchange(held.has_moved, false);
        moving.has_moved = true;
        const auto sparsity = static_cast<T>(options.sparsity);
        if (has_few_frames_ && sparsity > 0) few_frames_.store(moving);  // For the penalty
        const double penalty = is_new || sparsity > 0 ? set_denominators(held, sparsity) : 0;
        if (is_new) held.clear_padding(shape_.atoms, Update::group);
        const detail::NmfStep step{options.square_root, options.solver == NmfSolver::accelerated};
        const double objective =
            penalty + (has_few_frames_ ? few_frames_.update(held, offsets_.data(), step, measure)
                                       : kernel_for(moving, held, step, measure).run());
        if (!measure) return 0;
        return Kind == Divergence::kullback_leibler ? objective * level_ : objective;
    }

    Update kernel_for(Side& moving, Side& held, detail::NmfStep step, bool measure) noexcept {
        return {.rows = held.length,
                .columns = moving.length,
                .first_folded = moving.first_folded,
                .atoms = shape_.atoms,
                .data = moving.data.data(),
                .folded_data = moving.folded_data.data(),
                .held = held.values.data(),
                .held_stride = held.stride,
                .moving = moving.values.data(),
                .pushes = moving.pushes.data(),
                .stride = moving.stride,
                .offsets = offsets_.data(),
                .slopes = slopes_.data(),
                .frozen = moving.frozen.data(),
                .measure = measure,
                .scratch = scratch_.data(),
                .step = step};
    }

    /// The Kullback-Leibler denominators: the held factor's sums, plus the slope of the sparsity
    /// penalty. Returns that penalty.
    double set_denominators(Side& held, T sparsity) noexcept {
        if (Kind != Divergence::kullback_leibler) return 0;
        double penalty = 0;
        for (Index atom = 0; atom < shape_.atoms; ++atom) {
            T& offset = offsets_[detail::to_size(atom)];
            T& slope = slopes_[detail::to_size(atom)];
            offset = held.sum_of(atom) + Range::least_model;
            slope = 0;
            if (sparsity == 0) continue;
            const T norm = basis_.norm_of(atom) + Range::least_model;
            const T activity = activations_.sum_of(atom);
            penalty += sparsity * norm * activity;
            if (&held == &basis_) {
                offset += sparsity * norm;
            } else {
                slope = sparsity * activity / norm;
            }
        }
        return penalty;
    }

    NmfShape shape_;
    Side basis_;
    Side activations_;
    T level_ = 1;
    std::vector<T> atom_levels_;
    std::vector<T> offsets_;
    std::vector<T> slopes_;
    detail::AlignedVector<T> scratch_;
    detail::FewFrames<T, Kind> few_frames_;
    bool has_few_frames_ = false;
};

}  // namespace blanch
