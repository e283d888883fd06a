#pragma once

// From the C structures to the library's.

#include <array>
#include <cstring>
#include <memory>
#include <optional>
#include <span>

#include "blanch/blanch.h"
#include "blanch/runtime/streams/stream_settings.hpp"
#include "status.hpp"

struct blanch_model {  // NOLINT(readability-identifier-naming)
    std::shared_ptr<const blanch::Model> model;
};

namespace blanch::c {

template <class Number>
std::optional<Number> unless_zero(Number value) {
    return value != 0 ? std::optional(value) : std::nullopt;
}

inline std::optional<double> unless_null(const double* value) {
    return value != nullptr ? std::optional(*value) : std::nullopt;
}

/// The choice that an enumerator from 1 on stands for. C lets the field hold any number.
template <class Field, class Choice, std::size_t count>
std::optional<Choice> chosen(const Field& field, const char* name,
                             const std::array<Choice, count>& choices) {
    int number = 0;
    static_assert(sizeof number == sizeof field);
    std::memcpy(&number, &field, sizeof number);
    detail::Checks().range(name, number, 0, count).enforce();
    return number > 0 ? std::optional(choices[detail::to_size(number - 1)]) : std::nullopt;
}

inline SampleAudio sample_of(const blanch_noise_sample& sample, const StreamSettings& stream) {
    const int pointers = (sample.f32 != nullptr ? 1 : 0) + (sample.s16 != nullptr ? 1 : 0);
    if (pointers == 0 && sample.length == 0) return {};
    if (pointers != 1) fail("noise_sample needs one of f32 and s16");
    const int channels = unless_zero(sample.channels).value_or(stream.channels);
    const double rate_hz = unless_zero(sample.sample_rate_hz).value_or(stream.sample_rate_hz);
    const auto copy = [&](const auto* samples) {
        return SampleAudio::of(interleaved(samples, sample.length, detail::to_size(channels)),
                               channels, rate_hz);
    };
    return sample.f32 != nullptr ? copy(sample.f32) : copy(sample.s16);
}

inline StreamSettings settings_of(const blanch_config& config) {
    constexpr std::array methods{Method::parnmf, Method::adaptive_nmf, Method::fixed_nmf,
                                 Method::mmse,   Method::minstat,      Method::imcra};
    static_assert(methods.size() == all_methods.size());
    StreamSettings stream{
        .sample_rate_hz = config.sample_rate_hz,
        .channels = unless_zero(config.channels).value_or(1),
        .method = chosen(config.method, "method", methods),
        .preset = chosen(config.preset, "preset", std::array{Preset::paper, Preset::fast})
                      .value_or(Preset::standard),
        .model = config.model != nullptr ? config.model->model : nullptr,
        .signal = chosen(config.signal, "signal", std::array{Signal::speech, Signal::anything})};
    stream.noise_sample = sample_of(config.noise_sample, stream);
    return stream;
}

inline WhitenJob job_of(const blanch_whiten_options& options) {
    return {.order = unless_zero(options.order),
            .noise_dbfs = unless_null(options.noise_dbfs),
            .link = options.link,
            .zero_latency = options.zero_latency};
}

inline EnhanceJob job_of(const blanch_enhance_options& options) {
    return {.max_attenuation_db = unless_null(options.max_attenuation_db),
            .conventional = options.conventional,
            .independent = options.independent};
}

inline PitchJob job_of(const blanch_pitch_options& options) {
    return {.min_hz = unless_zero(options.min_hz),
            .max_hz = unless_zero(options.max_hz),
            .whiten = !options.no_whitening};
}

inline DirectionJob job_of(const blanch_direction_options& options) {
    detail::Checks()
        .range("microphone_count", options.microphone_count, 2, limits::max_microphones)
        .enforce();
    DirectionJob job{.elevation_deg = options.elevation_deg, .tracking = !options.no_tracking};
    if (options.speed_of_sound_m_s != 0) job.speed_of_sound_m_s = options.speed_of_sound_m_s;
    for (const blanch_microphone& position :
         std::span(required(options.microphones, "microphones"), options.microphone_count)) {
        job.microphones.push_back({position.x_m, position.y_m, position.z_m});
    }
    return job;
}

/// Null stands for the defaults.
template <class Options>
auto job_of(const Options* options) {
    return job_of(options != nullptr ? *options : Options{});
}

}  // namespace blanch::c
