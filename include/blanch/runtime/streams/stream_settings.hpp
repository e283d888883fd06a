#pragma once

// What `make_filter` and `make_analyzer` take. The names and the defaults are the command's.

#include <memory>
#include <optional>

#include "blanch/runtime/method.hpp"
#include "blanch/runtime/streams/sample_audio.hpp"
#include "blanch/spatial/direction_config.hpp"

namespace blanch {

/// The audio, and how its noise is estimated.
struct StreamSettings {
    double sample_rate_hz = 0;
    int channels = 1;
    /// Unless set, the one that suits the stream's job.
    std::optional<Method> method = std::nullopt;
    Preset preset = Preset::standard;
    /// Empty for the built-in model.
    std::shared_ptr<const Model> model{};
    /// What to keep. Unless set, what the model was made for, or else what suits the job.
    std::optional<Signal> signal = std::nullopt;
    SampleAudio noise_sample{};

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .also(Framing::rate_problem(sample_rate_hz))
            .range("channels", channels, 1, limits::max_channels)
            .also(noise_sample.is_given() ? noise_sample.problem() : std::nullopt)
            .problem();
    }
};

struct WhitenJob {
    std::optional<int> order = std::nullopt;
    /// Hold the whitened noise at this RMS level. Unless set, the filter is monic.
    std::optional<double> noise_dbfs = std::nullopt;
    /// Every channel gets the first one's filter.
    bool link = false;
    bool zero_latency = false;
};

struct EnhanceJob {
    std::optional<double> max_attenuation_db = std::nullopt;
    /// Use the published OM-LSA gain.
    bool conventional = false;
    /// Each channel gets a gain of its own.
    bool independent = false;
};

struct NoiseJob {};

struct DetectJob {};

struct PitchJob {
    /// Unless set, as in `PitchConfig`.
    std::optional<double> min_hz = std::nullopt;
    std::optional<double> max_hz = std::nullopt;
    /// False is the command's `--method none`.
    bool whiten = true;
};

using DirectionJob = DirectionConfig;

}  // namespace blanch
