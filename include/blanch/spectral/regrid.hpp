#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "blanch/spectral/framing.hpp"

namespace blanch {

/// How many of a stream's bins, from DC, lie within the band of a model made at `model_rate_hz`.
inline Index bins_in_band(const Framing& framing, double model_rate_hz) noexcept {
    return framing.nearest_bin(0.5 * model_rate_hz) + 1;
}

/// Reads a spectrum at bins that are `step` of its own bins apart, from DC. Finer bins are
/// interpolated; coarser ones are averages under a triangle, so that no narrow peak is missed.
template <Sample From, Sample To>
void regrid(std::span<const From> spectrum, double step, std::span<To> out) noexcept {
    const auto last_bin = static_cast<double>(spectrum.size() - 1);
    const double reach = (std::max)(step, 1.0);
    for (std::size_t k = 0; k < out.size(); ++k) {
        const double centre = (std::min)(static_cast<double>(k) * step, last_bin);
        const auto first = static_cast<std::size_t>((std::max)(centre - reach + 1, 0.0));
        const auto last = static_cast<std::size_t>((std::min)(centre + reach, last_bin));
        double total = 0;
        double weights = 0;
        for (std::size_t i = first; i <= last; ++i) {
            const double weight = reach - std::abs(static_cast<double>(i) - centre);
            total += weight * spectrum[i];
            weights += weight;
        }
        out[k] = static_cast<To>(total / weights);
    }
}

}  // namespace blanch
