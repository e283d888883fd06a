#pragma once

#include <optional>
#include <string_view>

namespace blanch {

/// What the user wants to keep. Everything else is noise.
enum class Signal {
    speech,    ///< A voice, speaking or singing. Clicks and barks are noise too.
    anything,  ///< Any event. Noise is the background that stays.
};

constexpr std::string_view name_of(Signal signal) noexcept {
    return signal == Signal::speech ? "speech" : "anything";
}

constexpr std::optional<Signal> signal_named(std::string_view name) noexcept {
    for (const Signal signal : {Signal::speech, Signal::anything}) {
        if (name_of(signal) == name) return signal;
    }
    return std::nullopt;
}

}  // namespace blanch
