#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "blanch/core/error.hpp"
#include "blanch/core/types.hpp"

namespace blanch {

/// The scale-invariant signal-to-distortion ratio of `signal` against the aligned `clean` one,
/// within ±150 dB. J. Le Roux, S. Wisdom, H. Erdogan, J. R. Hershey, "SDR - half-baked or well
/// done?", ICASSP 2019.
template <Sample T>
double si_sdr_db(std::span<const T> clean, std::span<const T> signal) {
    detail::Checks()
        .that(clean.size() == signal.size(), "the signal and the clean speech differ in length")
        .enforce();
    const auto in_double = [](std::span<const T> samples) {
        return Eigen::Map<const Vector<T>>(samples.data(), std::ssize(samples))
            .template cast<double>();
    };
    const double energy = in_double(clean).squaredNorm();
    if (energy <= 0) fail("the clean speech is silent");
    const double scale = in_double(clean).dot(in_double(signal)) / energy;
    const double target = scale * scale * energy;
    const double distortion = (in_double(signal) - scale * in_double(clean)).squaredNorm();
    constexpr double least_ratio = 1e-15;
    if (target <= least_ratio * distortion) return 10 * std::log10(least_ratio);
    return -10 * std::log10((std::max)(distortion / target, least_ratio));
}

}  // namespace blanch
