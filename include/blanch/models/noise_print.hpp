#pragma once

#include <algorithm>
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

    [[nodiscard]] Problem problem() const {
        detail::Checks checks;
        checks.also(spectra.problem())
            .that(std::ssize(steadiness) == spectra.atoms.cols(),
                  "steadiness must have a value for each atom")
            .range("unrest", unrest, 0, 1);
        for (const float value : steadiness) checks.range("steadiness", value, 0, 1e6);
        return checks.problem();
    }
};

}  // namespace blanch
