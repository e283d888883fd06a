#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "blanch/core/error.hpp"
#include "blanch/core/random.hpp"
#include "blanch/core/types.hpp"
#include "blanch/detail/aligned.hpp"
#include "blanch/detail/denormals.hpp"
#include "blanch/detail/factor_update.hpp"
#include "blanch/nmf/divergence.hpp"
#include "blanch/nmf/nmf_options.hpp"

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
          basis_(shape.bins, shape.max_frames, shape.atoms),
          activations_(shape.max_frames, shape.bins, shape.atoms),
          atom_levels_(detail::to_size(shape.atoms)),
          offsets_(atom_levels_.size()),
          slopes_(atom_levels_.size()),
          scratch_(detail::to_size(Update::scratch_size(shape.atoms))) {}

    [[nodiscard]] const NmfShape& shape() const noexcept { return shape_; }

    /// `data` is bins x frames, `basis` bins x atoms and `activations` atoms x frames. The factors
    /// hold the start and receive the result; atoms are not normalised. Fails, changing nothing,
    /// on a wrong shape or option, or a value that is negative or not finite.
    NmfProgress solve(const In& data, InOut basis, InOut activations, const NmfOptions& options) {
        const detail::ScopedFlushDenormals flush;
        check(data, basis, activations, options);
        load_data(data, options);
        load_factors(basis, activations, options);
        const NmfProgress progress = iterate(options);
        store_factors(basis, activations, options);
        return progress;
    }

private:
    using Update = detail::FactorUpdate<T, Kind>;
    using Range = detail::NmfRange<T>;
    using Scalar = detail::Pack<T, 1>;

    /// A factor, with a row for each atom, and the data turned so that its rows run the same way.
    struct Side {
        Side(Index max_length, Index max_rows, Index atoms)
            : length(max_length),
              // An odd number of cache lines spreads a column over all the cache's sets.
              stride(detail::padded<T>(max_length) | detail::padded<T>(Index{1})),
              values(detail::to_size((atoms + Update::tile_rows) * stride)),
              last_steps(values.size()),
              data(detail::to_size((max_rows + Update::tile_rows) * stride)),
              misfits(detail::to_size(stride)),
              frozen(detail::to_size(atoms + Update::tile_rows), 1) {}

        T* row(Index atom) noexcept { return values.data() + atom * stride; }

        Index length;
        Index stride;
        detail::AlignedVector<T> values;
        detail::AlignedVector<T> last_steps;
        detail::AlignedVector<T> data;
        detail::AlignedVector<T> misfits;
        std::vector<unsigned char> frozen;
    };

    static bool includes(NmfFactors set, NmfFactors factor) noexcept {
        return set == factor || set == NmfFactors::both;
    }

    static T sum_of(const T* values, Index count) noexcept {
        return detail::sum_over_packs<T>(
            count, [=]<class P>(Index i) BLANCH_KERNEL { return P::load(values + i); });
    }

    static T norm_of(const T* values, Index count) noexcept {
        return std::sqrt(detail::sum_over_packs<T>(count, [=]<class P>(Index i) BLANCH_KERNEL {
            return P::load(values + i) * P::load(values + i);
        }));
    }

    static bool is_usable(const T* values, Index count) noexcept {
        const T negatives = detail::sum_over_packs<T>(count, [=]<class P>(Index i) BLANCH_KERNEL {
            return select_less(P::load(values + i), T(0), T(1), T(0));
        });
        return negatives == 0 && detail::is_finite(sum_of(values, count));
    }

    void check(const In& data, const InOut& basis, const InOut& activations,
               const NmfOptions& options) {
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

    void load_data(const In& data, const NmfOptions& options) {
        const Index bins = shape_.bins;
        const Index frames = activations_.length = data.cols();
        double total = 0;
        for (Index t = 0; t < frames; ++t) {
            const T* const frame = data.data() + t * data.outerStride();
            if (!is_usable(frame, bins))
                fail("the data has a value that is negative or not finite");
            total += sum_of(frame, bins);
        }
        level_ = (std::max)(static_cast<T>(total / static_cast<double>(data.size())),
                            Range::least_level);
        const T scale = 1 / level_;
        for (Index t = 0; t < frames; ++t) {
            const T* const frame = data.data() + t * data.outerStride();
            T* const scaled = basis_.data.data() + t * basis_.stride;
            detail::for_each_pack<T>(bins, [=]<class P>(Index k) BLANCH_KERNEL {
                larger(P::load(frame + k) * scale, Range::least_model).store(scaled + k);
            });
            if (!includes(options.update, NmfFactors::activations)) continue;
            T* const turned = activations_.data.data() + t;
            for (Index k = 0; k < bins; ++k) turned[k * activations_.stride] = scaled[k];
        }
    }

    void load_factors(const InOut& basis, const InOut& activations, const NmfOptions& options) {
        std::fill_n(activations_.frozen.begin(), shape_.atoms, 0);
        std::fill_n(basis_.frozen.begin(), shape_.atoms, 0);
        for (const Index atom : options.fixed_atoms) basis_.frozen[detail::to_size(atom)] = 1;
        Random random(options.seed);
        for (Index atom = 0; atom < shape_.atoms; ++atom) {
            const bool is_free = basis_.frozen[detail::to_size(atom)] == 0;
            T* const shape = basis_.row(atom);
            const bool is_random = is_free && includes(options.randomise, NmfFactors::basis);
            for (Index k = 0; k < shape_.bins; ++k) {
                shape[k] = is_random ? static_cast<T>(random.uniform()) : basis(k, atom);
            }
            if (!is_usable(shape, shape_.bins)) {
                fail("the basis has a value that is negative or not finite");
            }
            const T mean = sum_of(shape, shape_.bins) / static_cast<T>(shape_.bins);
            const T level = atom_levels_[detail::to_size(atom)] =
                mean < Range::least_level ? 1 : mean;
            // A zero that may move is lifted, since a multiplier could not move it.
            const T least =
                is_free && includes(options.update, NmfFactors::basis) ? Range::least_factor : 0;
            for (Index k = 0; k < shape_.bins; ++k)
                shape[k] = (std::max)(shape[k] * (1 / level), least);

            T* const gains = activations_.row(atom);
            const double scale = static_cast<double>(level) / level_;
            for (Index t = 0; t < activations_.length; ++t) {
                const double gain = includes(options.randomise, NmfFactors::activations)
                                        ? 2 * random.uniform() / static_cast<double>(shape_.atoms)
                                        : activations(atom, t) * scale;
                gains[t] = detail::bounded_start(Scalar(static_cast<T>(gain))).value;
            }
        }
    }

    void store_factors(InOut& basis, InOut& activations, const NmfOptions& options) noexcept {
        const auto changed = [&](NmfFactors factor) {
            return includes(options.update, factor) || includes(options.randomise, factor);
        };
        for (Index atom = 0; atom < shape_.atoms; ++atom) {
            const T level = atom_levels_[detail::to_size(atom)];
            if (changed(NmfFactors::basis) && basis_.frozen[detail::to_size(atom)] == 0) {
                for (Index k = 0; k < shape_.bins; ++k)
                    basis(k, atom) = basis_.row(atom)[k] * level;
            }
            if (!changed(NmfFactors::activations)) continue;
            for (Index t = 0; t < activations_.length; ++t) {
                const Scalar gain = activations_.row(atom)[t] * (level_ / level);
                activations(atom, t) = detail::positive_normal(gain).value;
            }
        }
    }

    NmfProgress iterate(const NmfOptions& options) {
        NmfProgress progress;
        if (options.update == NmfFactors::none) return progress;
        if (options.solver == NmfSolver::accelerated) {
            std::fill(basis_.last_steps.begin(), basis_.last_steps.end(), T(1));
            std::fill(activations_.last_steps.begin(), activations_.last_steps.end(), T(1));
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
        const double penalty = set_denominators(held, static_cast<T>(options.sparsity));
        if (measure) std::fill(moving.misfits.begin(), moving.misfits.end(), T(0));
        Update{.rows = held.length,
               .columns = moving.length,
               .atoms = shape_.atoms,
               .data = moving.data.data(),
               .held = held.values.data(),
               .held_stride = held.stride,
               .moving = moving.values.data(),
               .last_steps = moving.last_steps.data(),
               .stride = moving.stride,
               .offsets = offsets_.data(),
               .slopes = slopes_.data(),
               .frozen = moving.frozen.data(),
               .misfits = measure ? moving.misfits.data() : nullptr,
               .scratch = scratch_.data(),
               .step = {options.square_root, options.solver == NmfSolver::accelerated}}
            .run();
        if (!measure) return 0;
        double objective = penalty;
        for (Index i = 0; i < moving.length; ++i) objective += moving.misfits[detail::to_size(i)];
        return Kind == Divergence::kullback_leibler ? objective * level_ : objective;
    }

    /// The Kullback-Leibler denominators: the held factor's sums, plus the slope of the sparsity
    /// penalty. Returns that penalty.
    double set_denominators(Side& held, T sparsity) noexcept {
        if (Kind != Divergence::kullback_leibler) return 0;
        double penalty = 0;
        for (Index atom = 0; atom < shape_.atoms; ++atom) {
            T& offset = offsets_[detail::to_size(atom)];
            T& slope = slopes_[detail::to_size(atom)];
            offset = sum_of(held.row(atom), held.length) + Range::least_model;
            slope = 0;
            if (sparsity == 0) continue;
            const T norm = norm_of(basis_.row(atom), basis_.length) + Range::least_model;
            const T activity = sum_of(activations_.row(atom), activations_.length);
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
};

}  // namespace blanch
