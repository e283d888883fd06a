#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "blanch/train/detail/sound_source.hpp"

namespace blanch::detail::synthetic {

/// From `start_s` to `end_s` a level is changed by `change_db`.
struct Stretch {
    double start_s = 0;
    double end_s = 0;
    double change_db = 0;
    double fade_s = 0.016;

    [[nodiscard]] double decibels_at(double time_s) const noexcept {
        const double inside = (std::min)(time_s - start_s, end_s - time_s) / fade_s + 1;
        return start_s == end_s ? 0 : change_db * std::clamp(inside, 0.0, 1.0);
    }
};

/// A sound, and how its level moves.
struct Part {
    SoundSource<>::Setting sound{};
    double level_db = 0;
    double wander_db = 0;
    double wander_s = 1;
    Stretch first{};
    Stretch second{};
    double wanted_until_s = 0;  ///< A background that comes on is at first an event
};

/// What happens in a scene.
struct ScenePlan {
    Part signal;
    std::optional<Part> reply{};  ///< Another talker, while the first is silent
    /// Whether its level is against the whitened background, as a detector would see it.
    bool is_level_whitened = false;
    /// How far it then takes the background's colour, from 0 to 1.
    double leaning = 0;
    std::vector<Part> background;
    Stretch mute{};  ///< Of the whole mixture, down to the dither
    double dither_db = 0;
    bool is_lively = false;  ///< The background has events of its own
};

}  // namespace blanch::detail::synthetic
