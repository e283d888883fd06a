#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

#include "blanch/pitch/detail/pitch_scale.hpp"
#include "blanch/pitch/detail/range_maxima.hpp"

namespace blanch::detail {

/// Reads an evenly sampled curve at the points of the pitch scale. A point gets the highest of its
/// samples, or where it has few, the parabola through the nearest.
class ScaleReader {
public:
    /// `place_of(hz)` is where a frequency lies among the samples.
    ScaleReader(int samples, int points, const std::invocable<double> auto& place_of)
        : maxima_(to_size(samples)) {
        const auto place_at = [&](double point) {
            return (std::min)(place_of(pitch_scale::hz_at(point)), samples - 2.0);
        };
        for (int point = 0; point < points; ++point) {
            const auto [first, end] =
                std::minmax({std::ceil(place_at(point - 0.5)), std::ceil(place_at(point + 0.5))});
            const double nearest = (std::max)(std::round(place_at(point)), 1.0);
            if (end > first + 1) {
                maxima_.add_range(to_size(point), static_cast<std::size_t>(first),
                                  static_cast<std::size_t>(end));
            } else {
                const auto x = static_cast<float>(place_at(point) - nearest);
                narrow_points_.push_back({point,
                                          static_cast<int>(nearest) - 1,
                                          {x * (x - 1) / 2, 1 - x * x, x * (x + 1) / 2}});
            }
        }
    }

    [[nodiscard]] std::span<float> curve() noexcept { return maxima_.values(); }

    void read(float* out) noexcept {
        maxima_.find(out);
        const float* samples = curve().data();
        for (const auto& [point, first, weights] : narrow_points_) {
            const float* three = samples + first;
            out[point] = weights[0] * three[0] + weights[1] * three[1] + weights[2] * three[2];
        }
    }

private:
    struct NarrowPoint {
        int point;
        int first;  ///< Of the three samples
        std::array<float, 3> weights;
    };

    RangeMaxima maxima_;
    std::vector<NarrowPoint> narrow_points_;
};

}  // namespace blanch::detail
