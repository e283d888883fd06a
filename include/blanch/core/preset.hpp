#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace blanch {

/// Which form of a method runs.
enum class Preset {
    standard,  ///< The best that we know.
    paper,     ///< The method as published.
    fast,      ///< As `standard`, with a network of a fifth of the work.
};

struct PresetName {
    Preset preset;
    std::string_view name;
};

/// Reports show a preset under the first of its names.
inline constexpr std::array preset_names{
    PresetName{Preset::standard, "default"},
    PresetName{Preset::standard, "standard"},
    PresetName{Preset::fast, "fast"},
    PresetName{Preset::paper, "paper"},
};

constexpr std::string_view name_of(Preset preset) noexcept {
    for (const PresetName& entry : preset_names) {
        if (entry.preset == preset) return entry.name;
    }
    return {};
}

constexpr std::optional<Preset> preset_named(std::string_view name) noexcept {
    for (const PresetName& entry : preset_names) {
        if (entry.name == name) return entry.preset;
    }
    return std::nullopt;
}

}  // namespace blanch
