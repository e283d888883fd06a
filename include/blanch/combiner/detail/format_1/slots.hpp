#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "blanch/combiner/detail/bands.hpp"

namespace blanch::detail::format_1 {

/// A value for each covered bin, in rows that hold one bin from each band of a group. A pack of
/// bins then lines up with a pack of bands, so pooling and spreading need no shuffles.
using Bins = bands::Floats<bands::covered_bins>;

/// Calls `visit(slot)` with each place in `Bins` of a band, or of the pack of bands from there.
template <class Visit>
BLANCH_INLINE constexpr void for_each_slot(int band, const Visit& visit) noexcept {
    const int end = bands::first_row(band + bands::group_size);
    for (int row = bands::first_row(band); row < end; ++row) {
        visit(row * bands::group_size + band % bands::group_size);
    }
}

inline constexpr std::array<std::uint8_t, bands::covered_bins> slot_of_bin = [] {
    std::array<std::uint8_t, bands::covered_bins> slots{};
    std::size_t bin = 0;
    for (int band = 0; band < bands::count; ++band) {
        for_each_slot(band, [&](int slot) { slots[bin++] = static_cast<std::uint8_t>(slot); });
    }
    return slots;
}();

/// A spectrum of 129 bins or more. If it ends early, its mirror image fills the other slots.
inline void gather(const float* spectrum, int bins, Bins& out) noexcept {
    const std::size_t last = to_size(bins - 1);
    for (std::size_t k = 0; k < out.size(); ++k) {
        out[slot_of_bin[k]] = spectrum[k <= last ? k : 2 * last - k];
    }
}

/// The reverse of `gather`, for the lowest `bins`. The result lies in `storage`.
inline std::span<const float> in_order(const Bins& slots, int bins, Bins& storage) noexcept {
    for (std::size_t k = 0; k < to_size(bins); ++k) storage[k] = slots[slot_of_bin[k]];
    return std::span(storage).first(to_size(bins));
}

}  // namespace blanch::detail::format_1
