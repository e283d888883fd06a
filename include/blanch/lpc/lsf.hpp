#pragma once

// Conversions between AR coefficients `1, a1..ap`, reflection coefficients and line spectral
// frequencies (Itakura, 1975). They allocate: they serve training, not streams.

#include <cmath>
#include <complex>
#include <numbers>

#include "blanch/core/error.hpp"
#include "blanch/core/types.hpp"

namespace blanch {
namespace detail {

struct Phase {
    double value;
    double slope;
};

/// (p+1)w + 2 arg A(w), which rises steadily and passes i*pi at line spectral frequency `i`.
/// Building it stage by stage through the lattice needs no unwrapping.
inline Phase lattice_phase(const Vector<double>& reflections, double w) noexcept {
    Phase phase{w, 1};
    for (const double k : as_span(reflections)) {
        const double x = 1 + k * std::cos(phase.value);
        const double y = k * std::sin(phase.value);
        phase = {phase.value + w - 2 * std::atan2(y, x),
                 1 + phase.slope * (1 - k * k) / (x * x + y * y)};
    }
    return phase;
}

/// Where the phase reaches `target`, between `low` and pi: Newton's method, with bisection whenever
/// it strays or stalls. Unlike a search on a grid, this cannot miss a close pair.
inline double solve_lattice_phase(const Vector<double>& reflections, double target, double low,
                                  double guess) noexcept {
    double high = std::numbers::pi;
    double w = guess;
    double last_step = high;
    for (int attempt = 0; attempt < 200 && last_step >= 1e-14; ++attempt) {
        const Phase phase = lattice_phase(reflections, w);
        (phase.value < target ? low : high) = w;
        double next = w - (phase.value - target) / phase.slope;
        if (next < low || next > high || 2 * std::abs(next - w) > last_step) {
            next = 0.5 * (low + high);
        }
        last_step = std::abs(next - w);
        w = next;
    }
    return w;
}

/// A(z) on the unit circle.
inline std::complex<double> lsf_response(const Vector<double>& lsf, double w) noexcept {
    const std::complex<double> delay = std::polar(1.0, -w);
    std::complex<double> odd = 1;
    std::complex<double> even = 1;
    for (Index i = 0; i < lsf.size(); ++i) {
        (i % 2 == 0 ? odd : even) *= 2 * (delay.real() - std::cos(lsf[i])) * delay;
    }
    if (lsf.size() % 2 == 0) return 0.5 * ((1.0 + delay) * odd + (1.0 - delay) * even);
    return 0.5 * (odd + (1.0 - delay * delay) * even);
}

inline void require_stable_stage(double reflection) {
    if (is_finite(reflection) && std::abs(reflection) < 1) return;
    fail("the AR model is not stable: it has a reflection coefficient of " + to_text(reflection));
}

}  // namespace detail

/// The step-down recursion. Fails unless `A(z)` is monic and minimum phase.
inline Vector<double> reflections_from_ar(Vector<double> coefficients) {
    if (coefficients.size() == 0 || coefficients[0] != 1) fail("AR coefficients must start with 1");
    Vector<double> reflections(coefficients.size() - 1);
    for (Index order = reflections.size(); order >= 1; --order) {
        const double k = reflections[order - 1] = coefficients[order];
        detail::require_stable_stage(k);
        for (Index i = 1, j = order - 1; i <= j; ++i, --j) {
            const double front = coefficients[i];
            const double back = coefficients[j];
            coefficients[i] = (front - k * back) / (1 - k * k);
            coefficients[j] = (back - k * front) / (1 - k * k);
        }
    }
    return reflections;
}

/// In radians, ascending between 0 and pi. Fails unless every reflection is within (-1, 1).
inline Vector<double> lsf_from_reflections(const Vector<double>& reflections) {
    constexpr double pi = std::numbers::pi;
    for (const double k : detail::as_span(reflections)) detail::require_stable_stage(k);
    Vector<double> lsf(reflections.size());
    double previous = 0;
    for (Index i = 0; i < lsf.size(); ++i) {
        const double guess = previous + (pi - previous) / static_cast<double>(lsf.size() + 1 - i);
        const double target = static_cast<double>(i + 1) * pi;
        previous = lsf[i] = detail::solve_lattice_phase(reflections, target, previous, guess);
    }
    return lsf;
}

inline Vector<double> lsf_from_ar(const Vector<double>& coefficients) {
    return lsf_from_reflections(reflections_from_ar(coefficients));
}

/// Any frequencies that ascend between 0 and pi give a stable model. This is the inverse DFT of the
/// response, since multiplying the polynomials out would lose six digits by order 30.
inline Vector<double> ar_from_lsf(const Vector<double>& lsf) {
    const Index size = lsf.size() + 1;
    const auto angle = [size](Index step) {
        return 2 * std::numbers::pi * static_cast<double>(step % size) / static_cast<double>(size);
    };
    Vector<double> coefficients = Vector<double>::Zero(size);
    for (Index k = 0; k < size; ++k) {
        const auto response = detail::lsf_response(lsf, angle(k)) / static_cast<double>(size);
        for (Index i = 1; i < size; ++i) {
            coefficients[i] += (response * std::polar(1.0, angle(k * i))).real();
        }
    }
    coefficients[0] = 1;
    return coefficients;
}

}  // namespace blanch
