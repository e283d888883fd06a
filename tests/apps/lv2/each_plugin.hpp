#pragma once

#include "apps/cli/fixture.hpp"
#include "apps/lv2/host.hpp"

namespace blanch::test {

using Channels = Host::Channels;

// The values of the ports `signal` and `status`.
inline constexpr float keep_speech = 1;
inline constexpr float keep_anything = 2;
inline constexpr float none_learnt = 0;
inline constexpr float listening = 1;
inline constexpr float learning = 2;
inline constexpr float learnt = 3;
inline constexpr float heard_too_little = 4;
inline constexpr float host_cannot_learn = 5;

struct PluginCase {
    std::string uri;
    std::string subcommand;
    std::size_t channels;

    friend std::ostream& operator<<(std::ostream& stream, const PluginCase& plugin) {
        return stream << plugin.subcommand << plugin.channels;
    }
};

/// Samples from `start` on, to `end` or to their end.
inline Channels part(Channels audio, std::size_t start, std::size_t end = SIZE_MAX) {
    for (std::vector<float>& channel : audio) {
        channel.resize(std::min(end, channel.size()));
        channel.erase(channel.begin(), channel.begin() + detail::to_index(start));
    }
    return audio;
}

inline float largest_difference(const Channels& a, const Channels& b) {
    return std::max(largest_difference(a.front(), b.front()),
                    largest_difference(a.back(), b.back()));
}

class EachPlugin : public Command, public testing::WithParamInterface<PluginCase> {
protected:
    static constexpr int rate_hz = 16000;
    static constexpr std::size_t frame = 512;
    static constexpr std::size_t fade = 320;
    static constexpr std::size_t handover = 8000 + fade;

    static const std::string& uri() { return GetParam().uri; }
    static bool whitens() { return GetParam().subcommand == "whiten"; }

    static Channels for_each_channel(std::vector<float> left, std::vector<float> right) {
        Channels audio{std::move(left), std::move(right)};
        audio.resize(GetParam().channels);
        return audio;
    }

    /// What a host should get: the command's output, late by the latency.
    static Channels by_command(const Channels& audio, const std::string& options = "",
                               int at_hz = rate_hz, std::size_t latency = frame) {
        write_audio("host.wav", {audio, at_hz});
        succeeds("blanch " + GetParam().subcommand + " host.wav command.wav " + options);
        Channels result = part(read_audio("command.wav").channels, 0, audio[0].size() - latency);
        for (std::vector<float>& channel : result) channel.insert(channel.begin(), latency, 0);
        return result;
    }

    const Channels talk = for_each_channel(speech, noisy_speech(16000, 2));
};

}  // namespace blanch::test
