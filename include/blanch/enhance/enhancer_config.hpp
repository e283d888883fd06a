#pragma once

#include <optional>

#include "blanch/enhance/detail/attenuation.hpp"
#include "blanch/spectral/framing.hpp"

namespace blanch {

enum class GainRule {
    standard,  ///< `WienerGain`: the best that we know.
    om_lsa,    ///< `OmLsaGain`, as published.
};

struct EnhancerConfig {
    /// No frequency is attenuated by more than this; 0 returns the input. Unless set, the gain
    /// rule's own default.
    std::optional<double> max_attenuation_db = std::nullopt;
    GainRule gain = GainRule::standard;

    [[nodiscard]] Problem problem(const Framing& framing) const {
        return detail::Checks()
            .also(framing.problem())
            .that(framing.frame_size == 2 * Index{framing.hop_size}, "frames must overlap by half")
            .also(detail::attenuation_problem(max_attenuation_db))
            .problem();
    }
};

}  // namespace blanch
