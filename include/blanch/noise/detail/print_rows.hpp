#pragma once

// The rows on which a print is fitted: single bins up to 8 kHz, and means of four above. A tone
// spans four bins anyway, and at 48 kHz the dictionary then fits the first-level cache. They are
// part of the model format.

#include <algorithm>
#include <numeric>
#include <span>

#include "blanch/core/types.hpp"

namespace blanch::detail::print_rows {

inline constexpr std::size_t single_bins = 257;
inline constexpr std::size_t width = 4;

/// Bins that are left over follow the last row.
constexpr Index count(Index bins) noexcept {
    const std::size_t singles = (std::min)(to_size(bins), single_bins);
    return to_index(singles + (to_size(bins) - singles) / width);
}

/// The means of several bins are multiplied by `pooled_gain`.
inline void pool(std::span<const float> bins, std::span<float> rows,
                 float pooled_gain = 1) noexcept {
    std::copy_n(bins.data(), (std::min)(rows.size(), single_bins), rows.data());
    for (std::size_t row = single_bins; row < rows.size(); ++row) {
        const float* first = &bins[single_bins + (row - single_bins) * width];
        rows[row] = pooled_gain / width * std::reduce(first, first + width);
    }
}

/// Gives each bin its row's value.
inline void spread(std::span<const float> rows, std::span<float> bins) noexcept {
    float* out = std::copy_n(rows.data(), (std::min)(rows.size(), single_bins), bins.data());
    for (std::size_t row = single_bins; row < rows.size(); ++row) {
        out = std::fill_n(out, width, rows[row]);
    }
    std::fill(out, bins.data() + bins.size(), rows.back());
}

}  // namespace blanch::detail::print_rows
