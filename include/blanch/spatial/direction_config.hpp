#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "blanch/core/error.hpp"
#include "blanch/spatial/geometry.hpp"

namespace blanch {

struct DirectionConfig {
    /// One for each channel.
    std::vector<Microphone> microphones{};
    /// Of the source, from the plane of x and y towards +z.
    double elevation_deg = 0;
    double speed_of_sound_m_s = speed_of_sound_in_air_m_s;
    /// Lets earlier blocks help with a weak one. Otherwise each block is judged alone.
    bool tracking = true;

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .range("elevation_deg", elevation_deg, -89, 89)
            .range("speed_of_sound_m_s", speed_of_sound_m_s, 100, 10'000)
            .also(geometry_problem(microphones, speed_of_sound_m_s))
            .problem();
    }

    /// Also whether the microphones match a recording's channels.
    [[nodiscard]] Problem problem(std::size_t channels) const {
        if (channels == microphones.size()) return problem();
        return detail::joined({"the geometry has ",
                               detail::counted(microphones.size(), "microphone"),
                               ", but the audio has ", detail::counted(channels, "channel")});
    }
};

}  // namespace blanch
