#pragma once

#include <algorithm>
#include <cassert>
#include <cmath>
#include <span>
#include <vector>

#include "blanch/core/error.hpp"
#include "blanch/core/limits.hpp"
#include "blanch/core/types.hpp"
#include "blanch/nmf/detail/frame_update.hpp"
#include "blanch/nmf/detail/nmf_rule.hpp"
#include "blanch/nmf/detail/tiled_dictionary.hpp"
#include "blanch/nmf/divergence.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch {

struct FrameNmfConfig {
    /// How much each bin counts in the divergence; empty for ones. Halves at DC and Nyquist give
    /// the sums of a two-sided spectrum; bands count by their widths.
    std::vector<double> bin_weights = {};
    /// Itakura-Saito only: take the square root of each multiplier. That is slower, but proven
    /// never to raise the divergence (Févotte and Idier, 2011).
    bool square_root = false;
    /// Kullback-Leibler only: adds this, times each activation and its atom's Euclidean norm.
    double sparsity = 0;

    [[nodiscard]] Problem problem() const {
        detail::Checks checks;
        double total = 0;
        for (const double weight : bin_weights) {
            if (weight != 0) checks.range("a non-zero bin weight", weight, 1e-6, 1e6);
            total += weight;
        }
        return checks.that(bin_weights.empty() || total > 0, "bin_weights are all zero")
            .range("sparsity", sparsity, 0, 1e6)
            .problem();
    }
};

/// Explains one spectrum at a time as a non-negative mix of a dictionary's atoms, by multiplicative
/// updates. Only the constructor allocates, and results do not depend on the level of the data.
template <Sample T, Divergence Kind>
class FrameNmf {
public:
    /// `dictionary` has a row for each bin and a column for each atom.
    explicit FrameNmf(const Matrix<T>& dictionary, const FrameNmfConfig& config = {})
        : bins_(checked(dictionary, config).rows()),
          atoms_(dictionary.cols()),
          square_root_(config.square_root),
          sparsity_(static_cast<T>(config.sparsity)),
          panel_bins_(detail::FrameUpdate<T, Kind>::panel_bins_for(atoms_)),
          dictionary_(bins_, atoms_),
          per_bin_(detail::to_size(bin_arrays * detail::padded<T>(bins_))),
          per_atom_(detail::to_size(atom_arrays * detail::padded<T>(atoms_)), T(1)) {
        const Arrays a = arrays();
        std::fill_n(a.loose_model, detail::padded<T>(bins_), Range::least_model);
        for (Index bin = 0; bin < bins_; ++bin) {
            const auto& weights = config.bin_weights;
            const T weight = weights.empty() ? 1 : static_cast<T>(weights[detail::to_size(bin)]);
            a.weights[bin] = weight;
            a.data_gains[bin] = is_itakura_saito && weight > 0 ? 1 / weight : weight;
            total_weight_ += weight;
        }
        for (Index atom = 0; atom < atoms_; ++atom) {
            set_atom(atom, {dictionary.col(atom).data(), detail::to_size(bins_)});
        }
    }

    [[nodiscard]] Index bins() const noexcept { return bins_; }
    [[nodiscard]] Index atoms() const noexcept { return atoms_; }

    /// Replaces a column of the dictionary with finite, non-negative values at any level.
    void set_atom(Index atom, std::span<const T> values) noexcept {
        assert(atom >= 0 && atom < atoms_ && std::ssize(values) == bins_);
        const Arrays a = arrays();
        const T level = detail::vectorised<T>([this, values]<class P>() BLANCH_KERNEL {
            return this->template weighted_mean<P>(values.data());
        });
        a.atom_levels[atom] = level < Range::least_level ? 1 : level;
        const T scale = 1 / a.atom_levels[atom];
        dictionary_.set_atom(atom, values.data(), scale);
        if constexpr (!is_itakura_saito) {
            T energy = 0;
            if (sparsity_ > 0) {
                for (const T value : values) energy += (scale * value) * (scale * value);
            }
            a.denominators[atom] = total_weight_ + sparsity_ * std::sqrt(energy);
        }
    }

    /// Applies plain updates to `activations`, which hold the start and receive the result: always
    /// positive, normal numbers. Data that is not finite leaves them as they are.
    void solve(std::span<const T> data, std::span<T> activations, int iterations) noexcept {
        run(data, activations, iterations, {.square_root = square_root_});
    }

    /// As `solve`, with momentum: it needs under half the iterations for the same divergence, but a
    /// single one may raise it. The first iteration is a plain one.
    void solve_accelerated(std::span<const T> data, std::span<T> activations,
                           int iterations) noexcept {
        run(data, activations, iterations, {.square_root = square_root_, .momentum = true});
    }

    /// As `solve`, for data that holds more than the atoms can explain: bins far above the model
    /// lose their say, so the fit lies below the data's mean. Each activation has a gamma prior,
    /// whose mean is its starting value; the larger its positive shape, the firmer it holds.
    void solve_robust(std::span<const T> data, std::span<T> activations, std::span<const T> shapes,
                      int iterations) noexcept requires(Kind == Divergence::itakura_saito) {
        assert(std::ssize(shapes) == atoms_);
        std::ranges::copy(shapes, arrays().shapes);
        run<true>(data, activations, iterations, {});
    }

    /// The part of the model that `count` atoms from `first_atom` make up. `activations` are those
    /// of all the atoms.
    void reconstruct(std::span<const T> activations, Index first_atom, Index count,
                     std::span<T> out) noexcept {
        assert(std::ssize(activations) == atoms_ && std::ssize(out) == bins_);
        assert(first_atom >= 0 && count >= 0 && first_atom + count <= atoms_);
        detail::vectorised<T>([=, this]<class P>() BLANCH_KERNEL {
            const Arrays a = arrays();
            const Index bins = bins_;
            const Index begin = first_atom / P::lanes * P::lanes;
            const Index end = first_atom + count;
            for (Index j = begin; j < end; j += P::lanes) {
                const P h = P::load_up_to(activations.data() + j, end - j);
                select_less(detail::lane_numbers<P>(), static_cast<T>(first_atom - j), T(0),
                            h * P::load(a.atom_levels + j))
                    .store(a.activations + j);
            }
            dictionary_.view().template multiply<P>(
                0, bins, begin, end, a.activations, [&](Index k, const P& model) BLANCH_KERNEL {
                    if (k < bins) model.store_up_to(out.data() + k, bins - k);
                });
            dictionary_.view().template multiply_loose<P>(
                0, bins, begin, end, a.activations, [&](Index k, const P& model) BLANCH_KERNEL {
                    (model + P::load_up_to(out.data() + k, bins - k))
                        .store_up_to(out.data() + k, bins - k);
                });
        });
    }

private:
    using Range = detail::NmfRange<T>;
    static constexpr bool is_itakura_saito = Kind == Divergence::itakura_saito;

    /// Padded arrays within `per_bin_` and `per_atom_`.
    struct Arrays {
        T* weights;
        T* data_gains;
        T* data;
        T* loose_model;
        T* ratios;  // two arrays
        T* atom_levels;
        T* denominators;
        T* activations;
        T* pushes;
        T* shapes;
        T* partial_sums;  // two arrays
    };
    static constexpr Index bin_arrays = 6;
    static constexpr Index atom_arrays = 7;

    BLANCH_INLINE Arrays arrays() noexcept {
        const Index k = detail::padded<T>(bins_);
        const Index j = detail::padded<T>(atoms_);
        T* b = per_bin_.data();
        T* a = per_atom_.data();
        return {b,     b + k,     b + 2 * k, b + 3 * k, b + 4 * k, a,
                a + j, a + 2 * j, a + 3 * j, a + 4 * j, a + 5 * j};
    }

    static const Matrix<T>& checked(const Matrix<T>& dictionary, const FrameNmfConfig& config) {
        const auto weights = std::ssize(config.bin_weights);
        detail::Checks()
            .also(config.problem())
            .also(detail::nmf_rule_problem<Kind>(config.square_root, config.sparsity))
            .range("the number of bins", dictionary.rows(), 1, limits::max_frame_size)
            .range("the number of atoms", dictionary.cols(), 1, limits::max_atoms)
            .that(weights == 0 || weights == dictionary.rows(),
                  "bin_weights must have one value for each row of the dictionary")
            .that(std::all_of(dictionary.data(), dictionary.data() + dictionary.size(),
                              [](T value) { return detail::is_finite(value) && value >= 0; }),
                  "the dictionary has a value that is negative or not finite")
            .enforce();
        return dictionary;
    }

    template <class P>
    BLANCH_INLINE T weighted_mean(const T* values) noexcept {
        const T* weights = arrays().weights;
        P total = T(0);
        for (Index k = 0; k < bins_; k += P::lanes) {
            total = multiply_add(P::load_up_to(values + k, bins_ - k), P::load(weights + k), total);
        }
        return sum(total) * (1 / total_weight_);
    }

    template <bool Robust = false>
    void run(std::span<const T> data, std::span<T> activations, int iterations,
             detail::NmfStep step) noexcept {
        assert(std::ssize(data) == bins_ && std::ssize(activations) == atoms_);
        detail::vectorised<T>([=, this]<class P>() BLANCH_KERNEL {
            const Arrays a = arrays();
            const Index bins = bins_;
            const Index atoms = atoms_;
            const T mean = weighted_mean<P>(data.data());
            if (!detail::is_finite(mean)) return;
            const T level = (std::max)(mean, Range::least_level);
            const P scale = 1 / level;
            for (Index j = 0; j < atoms; j += P::lanes) {
                const P start = P::load_up_to(activations.data() + j, atoms - j);
                const P scaled = detail::bounded_start(start * P::load(a.atom_levels + j) * scale);
                scaled.store(a.activations + j);
                if constexpr (Robust) (P::load(a.shapes + j) / scaled).store(a.denominators + j);
                P(1).store(a.pushes + j);
            }
            for (Index k = 0; k < bins; k += P::lanes) {
                const P value = P::load_up_to(data.data() + k, bins - k) * scale;
                (larger(value, Range::least_model) * P::load(a.data_gains + k)).store(a.data + k);
            }
            const detail::FrameUpdate<T, Kind, Robust> update{.dictionary = dictionary_.view(),
                                                              .bins = bins,
                                                              .atoms = atoms,
                                                              .panel_bins = panel_bins_,
                                                              .data = a.data,
                                                              .weights = a.weights,
                                                              .denominators = a.denominators,
                                                              .shapes = a.shapes,
                                                              .activations = a.activations,
                                                              .pushes = a.pushes,
                                                              .loose_model = a.loose_model,
                                                              .ratios = a.ratios,
                                                              .partial_sums = a.partial_sums,
                                                              .step = step};
            update.template repeat<P>(iterations);
            for (Index j = 0; j < atoms; j += P::lanes) {
                const P result = P::load(a.activations + j) * (level / P::load(a.atom_levels + j));
                detail::positive_normal(result).store_up_to(activations.data() + j, atoms - j);
            }
        });
    }

    Index bins_;
    Index atoms_;
    bool square_root_;
    T sparsity_;
    T total_weight_ = 0;
    Index panel_bins_;
    detail::TiledDictionary<T> dictionary_;
    detail::AlignedVector<T> per_bin_;
    detail::AlignedVector<T> per_atom_;
};

}  // namespace blanch
