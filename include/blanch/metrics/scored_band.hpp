#pragma once

#include <cassert>
#include <span>

#include "blanch/core/types.hpp"

namespace blanch {

/// The bins that spectral metrics score: above DC and up to 0.45 of the rate. Beyond that lies the
/// slope of some resampler or converter, which says nothing about a method.
template <Sample T>
std::span<const T> scored_band(const Spectrum<T>& spectrum) noexcept {
    assert(spectrum.size() > 2);
    const Index frame_size = 2 * (spectrum.size() - 1);
    return detail::as_span(spectrum).subspan(1, detail::to_size(frame_size * 45 / 100));
}

}  // namespace blanch
