#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "blanch/core/detail/columns.hpp"
#include "blanch/models/codebook.hpp"
#include "blanch/simd/dispatch.hpp"
#include "blanch/spectral/regrid.hpp"

namespace blanch {
namespace detail {

/// 1/|A|² where cos(w) is `cosines`, straight from the line spectral frequencies: A is half the sum
/// of two polynomials in quadrature, whose roots are the odd and the even frequencies.
inline void lsf_envelope(std::span<const double> lsf, const Spectrum<double>& cosines,
                         Spectrum<double>& envelope) noexcept {
    std::array<double, limits::max_codebook_order> root_cosines{};
    std::ranges::transform(lsf, root_cosines.begin(), [](double angle) { return std::cos(angle); });
    const double* roots = root_cosines.data();
    const double* in = cosines.data();
    double* out = envelope.data();
    const std::size_t order = lsf.size();
    for_each_pack<double>(cosines.size(), [=]<class P>(Index k) BLANCH_KERNEL {
        const P x = P::load(in + k);
        P odd = 1.0;
        P even = 1.0;
        for (std::size_t i = 0; i < order; i += 2) odd = odd * (2.0 * (x - roots[i]));
        for (std::size_t i = 1; i < order; i += 2) even = even * (2.0 * (x - roots[i]));
        const P odd_weight = order % 2 == 0 ? 0.5 * (1.0 + x) : P(0.25);
        const P even_weight = order % 2 == 0 ? 0.5 * (1.0 - x) : 1.0 - x * x;
        const P power = odd_weight * odd * odd + even_weight * even * even;
        (1.0 / larger(power, 1e-200)).store(out + k);
    });
}

}  // namespace detail

/// The least value in an envelope of unit mean, which keeps its square normal in float.
inline constexpr double envelope_floor = 1e-12;

/// The envelopes 1/|A|² of a codebook's entries at a stream's bins, one in each column and each of
/// unit mean. There is a row for each of `bins_in_band(framing, codebook_rate_hz)`.
template <Sample T>
Matrix<T> ar_dictionary(const Codebook& codebook, double codebook_rate_hz, const Framing& framing) {
    detail::Checks()
        .also(framing.problem())
        .also(detail::within("codebook", Framing::rate_problem(codebook_rate_hz)))
        .also(detail::within("codebook", codebook.problem()))
        .enforce();
    const Index bins = bins_in_band(framing, codebook_rate_hz);
    Spectrum<double> cosines(bins);
    for (Index k = 0; k < bins; ++k) {
        cosines[k] = std::cos(2 * std::numbers::pi * framing.frequency_hz(k) / codebook_rate_hz);
    }
    Matrix<T> dictionary(bins, codebook.entries());
    Spectrum<double> envelope(bins);
    for (Index entry = 0; entry < codebook.entries(); ++entry) {
        detail::lsf_envelope(detail::column_span(codebook.lsf, entry), cosines, envelope);
        const double scale = 1 / envelope.mean();
        for (Index k = 0; k < bins; ++k) {
            dictionary(k, entry) = static_cast<T>((std::max)(scale * envelope[k], envelope_floor));
        }
    }
    return dictionary;
}

}  // namespace blanch
