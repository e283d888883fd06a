#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "blanch/noise/noise_sample.hpp"
#include "blanch/noise/pause.hpp"
#include "blanch/runtime/streams/audio_view.hpp"
#include "blanch/runtime/streams/detail/sample_conversion.hpp"
#include "blanch/spectral/detail/resampler.hpp"

namespace blanch {

/// Of a longer pause, only so much is learnt.
inline constexpr double longest_pause_s = 5;

/// A recording of the noise alone. Without channels, there is none.
struct SampleAudio {
    std::vector<std::vector<float>> channels{};
    double sample_rate_hz = 0;

    /// Copies as much as will be learnt.
    template <InputView View>
    static SampleAudio of(const View& audio, int channel_count, double sample_rate_hz) {
        require_usable(channel_count, sample_rate_hz);
        const auto most = static_cast<std::size_t>(longest_noise_sample_s * sample_rate_hz);
        return cut(audio, channel_count, sample_rate_hz, 0, (std::min)(audio.length, most));
    }

    /// Copies a pause out of a whole signal.
    template <InputView View>
    static SampleAudio of(const View& audio, int channel_count, double sample_rate_hz,
                          const Pause& pause) {
        require_usable(channel_count, sample_rate_hz);
        const double length_s = static_cast<double>(audio.length) / sample_rate_hz;
        detail::Checks()
            .also(pause.problem())
            .that(pause.end_s <= length_s + Pause::rounding_s,
                  "the pause reaches past the signal's end, at " + detail::to_text(length_s) + " s")
            .enforce();
        const auto sample_at = [&](double time_s) {
            return (std::min)(detail::to_size(std::llround(time_s * sample_rate_hz)), audio.length);
        };
        return cut(audio, channel_count, sample_rate_hz, sample_at(pause.start_s),
                   sample_at((std::min)(pause.end_s, pause.start_s + longest_pause_s)));
    }

    [[nodiscard]] bool is_given() const noexcept { return !channels.empty(); }

    [[nodiscard]] std::vector<std::span<const float>> spans() const {
        return {channels.begin(), channels.end()};
    }

    /// The same stretch of time at another rate, true up to 0.41 of the lower one.
    [[nodiscard]] SampleAudio at_rate(double to_hz) const {
        for (const double rate_hz : {sample_rate_hz, to_hz}) require_usable(1, rate_hz);
        SampleAudio result{.sample_rate_hz = to_hz};
        detail::Resampler<float> resampler(sample_rate_hz, to_hz);
        for (const std::vector<float>& channel : channels) {
            result.channels.push_back(resampler.run(channel));
        }
        return result;
    }

    [[nodiscard]] Problem problem() const {
        if (const Problem bad_rate = Framing::rate_problem(sample_rate_hz))
            return "the noise sample: " + *bad_rate;
        return noise_sample_problem<float>(spans(), sample_rate_hz);
    }

private:
    static void require_usable(int channel_count, double sample_rate_hz) {
        const Problem problem = detail::Checks()
                                    .also(Framing::rate_problem(sample_rate_hz))
                                    .range("channels", channel_count, 1, limits::max_channels)
                                    .problem();
        if (problem) fail("the noise sample: " + *problem);
    }

    template <InputView View>
    static SampleAudio cut(const View& audio, int channel_count, double sample_rate_hz,
                           std::size_t start, std::size_t end) {
        SampleAudio sample{{detail::to_size(channel_count), std::vector<float>(end - start)},
                           sample_rate_hz};
        const std::vector<std::span<float>> planes(sample.channels.begin(), sample.channels.end());
        detail::read_samples(audio, start, planes);
        return sample;
    }
};

}  // namespace blanch
