#pragma once

#include <concepts>

#include "blanch/combiner/detail/bands.hpp"

namespace blanch {

/// What is known about the bands when a frame arrives. All are mean powers, and positive.
struct BandFrame {
    detail::bands::Values power;       ///< Of this frame
    detail::bands::Values noise;       ///< The steady estimate so far
    detail::bands::Values last_noise;  ///< The quick estimate for the frame before
};

/// Which NMF made a split. Their errors differ, so the combiner is told.
enum class SplitKind { none, parametric, adaptive };

/// A frame's power, explained as speech plus noise.
struct BandSplit {
    SplitKind kind = SplitKind::none;
    int band_count = 0;  ///< The lowest bands, which the model covers
    detail::bands::Values speech{};
    detail::bands::Values noise{};
};

/// The stage of a default pipeline that comes before the combiner.
template <class S>
concept BandSeparator = requires(S separator, const BandFrame& frame) {
    { separator.separate(frame) } -> std::convertible_to<const BandSplit&>;
    separator.reset();
};

/// Leaves the combiner to work alone, which shows what an NMF stage adds.
class NoSeparator {
public:
    [[nodiscard]] const BandSplit& separate(const BandFrame& /*frame*/) const noexcept {
        return split_;
    }
    void reset() noexcept {}

private:
    BandSplit split_;
};

}  // namespace blanch
