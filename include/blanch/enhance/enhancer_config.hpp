#pragma once

#include <optional>

#include "blanch/enhance/detail/attenuation.hpp"
#include "blanch/spectral/framing.hpp"

namespace blanch {

enum class GainRule {
    standard,  ///< The estimator's own gain, or `WienerGain` if it has none.
    om_lsa,    ///< `OmLsaGain`, as published.
};

struct EnhancerConfig {
    /// No frequency is attenuated by more than this; 0 returns the input. Unless set, 25 dB,
    /// and for OM-LSA as published.
    std::optional<double> max_attenuation_db = std::nullopt;
    GainRule gain = GainRule::standard;
    /// All channels get one gain, which keeps a stereo image. The estimator hears their mean
    /// periodogram.
    int channels = 1;

    [[nodiscard]] Problem problem(const Framing& framing) const {
        return detail::Checks()
            .also(framing.problem())
            .that(framing.frame_size == 2 * Index{framing.hop_size}, "frames must overlap by half")
            .also(detail::attenuation_problem(max_attenuation_db))
            .range("channels", channels, 1, limits::max_channels)
            .problem();
    }
};

}  // namespace blanch
