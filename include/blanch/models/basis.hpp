#pragma once

#include <algorithm>

#include "blanch/core/limits.hpp"
#include "blanch/core/types.hpp"
#include "blanch/models/model_checks.hpp"

namespace blanch {

/// Magnitude spectra whose weighted sums describe one source under the KL divergence.
struct Basis {
    double sample_rate_hz = 0;
    /// Bins x atoms, the bins evenly spaced from DC to half of `sample_rate_hz`. An atom's scale
    /// has no meaning.
    Matrix<float> atoms{};

    [[nodiscard]] double bin_width_hz() const noexcept {
        return 0.5 * sample_rate_hz / static_cast<double>(atoms.rows() - 1);
    }

    [[nodiscard]] Problem problem() const {
        const auto values = detail::as_span(atoms);
        const auto is_magnitude = [](float value) {
            return detail::is_finite(value) && value >= 0;
        };
        return detail::Checks()
            .range("sample_rate_hz", sample_rate_hz, limits::min_basis_rate_hz,
                   limits::max_sample_rate_hz)
            .range("the number of atoms", atoms.cols(), 1, limits::max_model_atoms)
            .range("the number of bins", atoms.rows(), 2, limits::max_frame_size / 2 + 1)
            .range("bins times atoms", atoms.size(), 2, limits::max_basis_values)
            .that(std::ranges::all_of(values, is_magnitude),
                  "every value must be finite and not negative")
            .that(std::ranges::any_of(values, [](float value) { return value > 0; }),
                  "every atom is zero")
            .problem();
    }
};

}  // namespace blanch
