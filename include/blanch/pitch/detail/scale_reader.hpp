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
                const int middle = static_cast<int>(nearest);
                weight(point, middle - 1) = x * (x - 1) / 2;
                weight(point, middle) = 1 - x * x;
                weight(point, middle + 1) = x * (x + 1) / 2;
            }
        }
    }

    [[nodiscard]] std::span<float> curve() noexcept { return maxima_.values(); }

    /// `out` is padded to whole packs.
    void read(float* out) noexcept {
        vectorised<float>([this, out, samples = curve().data()]<class P>() BLANCH_KERNEL {
            for (const auto& [point, terms] : groups_) {
                for (int lane = 0; lane < group_size; lane += P::lanes) {
                    P total = 0.0F;
                    for (const auto& [weights, sample] : terms) {
                        total =
                            multiply_add(P::load(weights.data() + lane), samples[sample], total);
                    }
                    total.store(out + point + lane);
                }
            }
        });
        maxima_.find(out);
    }

private:
    static constexpr int group_size = vector_alignment / sizeof(float);

    /// What one sample adds to the parabolas of a group.
    struct Term {
        std::array<float, group_size> weights;
        int sample;
    };

    /// Adjacent points, which share most of their samples.
    struct Group {
        int point;  ///< The first
        std::vector<Term> terms;
    };

    /// The points come in order.
    float& weight(int point, int sample) {
        const int lane = point % group_size;
        if (groups_.empty() || groups_.back().point != point - lane) {
            groups_.push_back({point - lane, {}});
        }
        std::vector<Term>& terms = groups_.back().terms;
        auto term = std::ranges::find(terms, sample, &Term::sample);
        if (term == terms.end()) term = terms.insert(term, {{}, sample});
        return term->weights[to_size(lane)];
    }

    RangeMaxima maxima_;
    std::vector<Group> groups_;
};

}  // namespace blanch::detail
