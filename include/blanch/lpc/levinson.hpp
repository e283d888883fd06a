#pragma once

#include <algorithm>
#include <array>

#include "blanch/lpc/ar_model.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch {
namespace detail {

/// The Levinson-Durbin recursion in Schur's form, which has no inner products: every step is one
/// lattice stage, applied to whole vectors.
class SchurRecursion {
public:
    SchurRecursion(const double* autocorrelation, int order) noexcept : order_(order) {
        const int used = padded<double>(order + 1) + margin;
        for (Row* row : {&forward_, &backward_, &predictor_, &reversed_}) {
            std::fill_n(row->data(), used, 0.0);
        }
        std::copy_n(autocorrelation + 1, order, forward_.data());
        std::copy_n(autocorrelation, order, backward_.data());
        predictor_[0] = reversed_[0] = 1;
    }

    /// Writes reflection coefficients until a step would leave `least_error` or less, and returns
    /// the error that remains.
    template <class P>
    BLANCH_INLINE double run(double error, double least_error, double* reflections) noexcept {
        double numerator = forward_[0];
        for (int step = 0; step < order_; ++step) {
            const double reflection = -numerator / error;
            const double next_error = error + reflection * numerator;
            if (!(next_error > least_error)) break;
            error = next_error;
            reflections[step] = reflection;
            // The next `forward_[0]`, ahead of the vectors, since the next division waits for it.
            numerator = reflection * backward_[1] + forward_[1];
            reduce_correlations(P(reflection), order_ - step - 1);
            extend_predictor(P(reflection), step + 2);
        }
        return error;
    }

    [[nodiscard]] const double* predictor() const noexcept { return predictor_.data(); }

private:
    static constexpr int margin = padded<double>(1);
    using Row = std::array<double, padded<double>(limits::max_order + 1) + margin>;

    // Shifting in registers keeps every load aligned with the store before it, which the processor
    // can forward.
    template <class P>
    BLANCH_INLINE void reduce_correlations(const P& reflection, int count) noexcept {
        P forward = P::load(forward_.data());
        P backward = P::load(backward_.data());
        for (int i = 0; i < count; i += P::lanes) {
            const P next_forward = P::load(forward_.data() + i + P::lanes);
            const P next_backward = P::load(backward_.data() + i + P::lanes);
            multiply_add(reflection, shuffle<strided<1, 1>, P::lanes>(backward, next_backward),
                         shuffle<strided<1, 1>, P::lanes>(forward, next_forward))
                .store(forward_.data() + i);
            multiply_add(reflection, forward, backward).store(backward_.data() + i);
            forward = next_forward;
            backward = next_backward;
        }
    }

    template <class P>
    BLANCH_INLINE void extend_predictor(const P& reflection, int count) noexcept {
        P below = 0.0;
        for (int i = 0; i < count; i += P::lanes) {
            const P predictor = P::load(predictor_.data() + i);
            const P reversed = P::load(reversed_.data() + i);
            const P delayed = shuffle<strided<P::lanes - 1, 1>, P::lanes>(below, reversed);
            multiply_add(reflection, delayed, predictor).store(predictor_.data() + i);
            multiply_add(reflection, predictor, delayed).store(reversed_.data() + i);
            below = reversed;
        }
    }

    // The correlations of the signal with the two prediction errors, then the two error filters.
    alignas(vector_alignment) Row forward_;
    alignas(vector_alignment) Row backward_;
    alignas(vector_alignment) Row predictor_;
    alignas(vector_alignment) Row reversed_;
    int order_;
};

}  // namespace detail

/// Fits `model`, at its own order, to the autocorrelation at lags 0, 1, ... (J. Makhoul, "Linear
/// prediction: a tutorial review", Proc. IEEE 63(4), 1975). The result is always stable: on a
/// singular input, such as a pure tone, or when the lags run out, the higher coefficients stay
/// zero. `white_share` first adds white noise of that fraction of the power.
inline void levinson_durbin(const Vector<double>& autocorrelation, ArModel& model,
                            double white_share = 0) noexcept {
    model.clear();
    if (autocorrelation.size() == 0 || !(autocorrelation[0] > 0)) return;
    const int order = (std::min)(model.order(), static_cast<int>(autocorrelation.size()) - 1);
    const double power = autocorrelation[0] * (1 + white_share);
    detail::SchurRecursion recursion(autocorrelation.data(), order);
    double* reflections = model.reflections.data();
    model.variance = detail::vectorised<double>([=, &recursion]<class P>() BLANCH_KERNEL {
        return recursion.run<P>(power, 1e-14 * power, reflections);
    });
    std::copy_n(recursion.predictor(), order + 1, model.coefficients.data());
}

}  // namespace blanch
