#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "blanch/lpc/ar_fitter.hpp"

namespace blanch {

struct WhitenerConfig {
    Preset preset = Preset::standard;
    /// Of the filter. Unless set, 30 for the paper preset; otherwise it follows the sample rate.
    std::optional<int> order = std::nullopt;
    /// See `ArFitterConfig::floor_db`. Unless set, 50 dB, and none for the paper preset.
    std::optional<double> floor_db = std::nullopt;
    /// All channels get the filter that the first one gives, which keeps their relations.
    int channels = 1;
    /// Filter each sample at once, with the filter of past frames.
    bool zero_latency = false;
    /// Divide by the residual's deviation, so that the whitened noise has variance one. The
    /// noise that an estimator learns from near-silence is not applied to the sound after it.
    bool unit_noise = false;
    /// Fit each filter to its frame's own noise, the estimator's quick PSD. That suits an analysis
    /// of single frames, but the output ripples and faint events are flattened.
    bool quick = false;

    /// How the filter is fitted at this rate.
    [[nodiscard]] ArFitterConfig fitter(double sample_rate_hz) const noexcept {
        if (preset == Preset::paper) {
            return {order.value_or(30), floor_db.value_or(ArFitterConfig::no_floor_db)};
        }
        const auto natural = static_cast<int>(std::lround(30 * std::cbrt(sample_rate_hz / 8000)));
        return {order.value_or((std::min)(natural, 64)), floor_db.value_or(50)};
    }

    [[nodiscard]] Problem problem(const Framing& framing) const {
        if (Problem bad_framing = framing.problem()) return bad_framing;
        const ArFitterConfig fit = fitter(framing.sample_rate_hz);
        return detail::Checks()
            .that(framing.frame_size == 2 * framing.hop_size, "frames must overlap by half")
            .range("order", fit.order, 1, (std::min)(limits::max_order, framing.hop_size - 1))
            .also(fit.problem())
            .range("channels", channels, 1, limits::max_channels)
            .problem();
    }
};

}  // namespace blanch
