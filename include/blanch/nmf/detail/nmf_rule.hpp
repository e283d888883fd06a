#pragma once

// The multiplicative update, as the frame and the batch kernels both apply it. With data v and
// model m = Dh, each activation is multiplied by
//
//     Itakura-Saito      Dᵀ(v/m²) / Dᵀ(1/m)     (Févotte, Bertin and Durrieu, 2009)
//     Kullback-Leibler   Dᵀ(v/m)  / Dᵀ1         (Lee and Seung, 2001)

#include <array>
#include <cstddef>
#include <limits>

#include "blanch/core/error.hpp"
#include "blanch/nmf/divergence.hpp"
#include "blanch/simd/pack.hpp"
#include "blanch/simd/pack_math.hpp"

namespace blanch::detail {

/// The solvers scale the data and every atom to a mean of one. These bounds hold on that scale, and
/// keep v/m² finite and every product clear of denormals.
template <Sample T>
struct NmfRange {
    static constexpr bool single = sizeof(T) == 4;
    static constexpr T least_factor = static_cast<T>(single ? 1e-12 : 1e-100);
    static constexpr T largest_start = 1 / least_factor;
    static constexpr T least_model = static_cast<T>(single ? 1e-16 : 1e-120);
    /// A mean below this, before scaling, is silence.
    static constexpr T least_level = 4 * (std::numeric_limits<T>::min)();
};

/// How many sums over the bins an update needs. The Kullback-Leibler denominator is known ahead.
template <Divergence Kind>
inline constexpr std::size_t nmf_sums = Kind == Divergence::itakura_saito ? 2 : 1;

/// What Dᵀ multiplies: the numerator's ratio, then the denominator's. For weighted bins, `data` is
/// v/w under Itakura-Saito and vw under Kullback-Leibler.
template <Divergence Kind, class P>
BLANCH_INLINE std::array<P, nmf_sums<Kind>> nmf_ratios(const P& data, const P& model,
                                                       const P& weight) noexcept {
    if constexpr (Kind == Divergence::itakura_saito) {
        const P inverse = weight / model;
        return {data * inverse * inverse, inverse};
    } else {
        return {data / model};
    }
}

/// A bin's divergence follows from the `last` of its ratios, without the model.
template <Divergence Kind, class P>
BLANCH_INLINE P nmf_misfit(const P& data, const P& last) noexcept {
    const P one = typename P::Scalar(1);
    if constexpr (Kind == Divergence::itakura_saito) {
        return data * last - one - log(data * last);
    } else {
        return data * (one / last - one + log(last));
    }
}

/// The Itakura-Saito ratios of a bin that counts for 1 / (1 + (v / 3m)²): one far above the model
/// loses its say.
template <class P>
BLANCH_INLINE std::array<P, 2> robust_ratios(const P& data, const P& model,
                                             const P& weight) noexcept {
    using T = typename P::Scalar;
    constexpr T per_outlier = T(1) / 9;
    const P value = data * weight;
    const P inverse = weight / multiply_add(value * per_outlier, value, model * model);
    return {value * inverse, model * inverse};
}

/// Brings a caller's starting value into range; NaN becomes the least.
template <class P>
BLANCH_INLINE P bounded_start(const P& value) noexcept {
    using Range = NmfRange<typename P::Scalar>;
    return smaller(larger(value, Range::least_factor), Range::largest_start);
}

/// Keeps a result, back on the caller's scale, fit to start from again.
template <class P>
BLANCH_INLINE P positive_normal(const P& value) noexcept {
    using Limits = std::numeric_limits<typename P::Scalar>;
    return smaller(larger(value, (Limits::min)()), (Limits::max)());
}

/// How a value moves, given the two sums of its update.
///
/// With momentum, a value is multiplied by its *push* before each update: the factor by which it
/// last moved, as in Nesterov's method. The guards are a bound on the push, and a restart of any
/// value whose update turns against it.
struct NmfStep {
    bool square_root = false;
    bool momentum = false;

    /// Returns the updated value. With momentum it also renews the `push`, which starts at one.
    template <class P, class T = typename P::Scalar>
    BLANCH_INLINE P operator()(const P& value, const P& numerator, const P& denominator,
                               T* push) const noexcept {
        P step = numerator / denominator;
        if (square_root) step = sqrt(step);
        if (momentum) {
            const P last = P::load(push);
            const P next = smaller(larger(step * last, T(0.5)), T(2));
            select_less((step - T(1)) * (last - T(1)), T(0), T(1), next).store(push);
        }
        return larger(value * step, NmfRange<T>::least_factor);
    }
};

/// The settings that only one of the divergences has.
template <Divergence Kind>
Problem nmf_rule_problem(bool square_root, double sparsity) {
    return Checks()
        .that(Kind == Divergence::itakura_saito || !square_root,
              "square_root applies only to the Itakura-Saito divergence")
        .that(Kind == Divergence::kullback_leibler || sparsity == 0,
              "sparsity applies only to the Kullback-Leibler divergence")
        .problem();
}

}  // namespace blanch::detail
