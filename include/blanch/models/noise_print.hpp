#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "blanch/models/basis.hpp"

namespace blanch {

/// What was learnt from a sample of one noise.
struct NoisePrint {
    /// Power spectra, in power per hertz, each at its mean strength: they add up to the mean PSD.
    Basis spectra{};
    /// For each atom, the squared mean of its strength over the variance.
    std::vector<float> steadiness{};
    /// Atoms x (atoms + 1): the strengths to expect in a frame, from those in the last and a one.
    Matrix<float> succession{};
    /// From 0 for a stationary noise towards 1 for one that keeps changing.
    double unrest = 0;
    /// Set for a print from training, whose level says nothing about a recording's: how loud the
    /// noise's quiet moments were against its mean PSD, in binary orders.
    std::optional<double> quiet_level = std::nullopt;

    [[nodiscard]] Problem problem() const {
        detail::Checks checks;
        checks.also(spectra.problem())
            .that(std::ssize(steadiness) == spectra.atoms.cols(),
                  "steadiness must have a value for each atom")
            .that(succession.rows() == spectra.atoms.cols() &&
                      succession.cols() == succession.rows() + 1,
                  "succession must be atoms x (atoms + 1)")
            .that(std::ranges::all_of(detail::as_span(succession),
                                      [](float value) {
                                          return detail::is_finite(value) && value >= 0 &&
                                                 value <= limits::max_print_value;
                                      }),
                  "succession must hold values from 0 to 1e6")
            .range("unrest", unrest, 0, 1)
            .range("quiet_level", quiet_level.value_or(0), limits::min_quiet_level,
                   limits::max_quiet_level);
        for (const float value : steadiness) {
            checks.range("steadiness", value, 0, limits::max_print_value);
        }
        return checks.problem();
    }
};

}  // namespace blanch
