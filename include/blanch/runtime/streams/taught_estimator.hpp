#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "blanch/noise/any_estimator.hpp"
#include "blanch/runtime/method.hpp"
#include "blanch/runtime/streams/sample_audio.hpp"

namespace blanch {

/// Which of a stream's channels an estimator hears.
enum class Hearing { own_channel, first_channel, all_channels };

/// A channel of the noise sample; empty for all of them.
using SampleChannel = std::optional<std::size_t>;

/// What each of a stream's estimators learns from. There is one for each channel, or one in all.
inline std::vector<SampleChannel> sample_channels(const SampleAudio& sample, std::size_t channels,
                                                  Hearing hearing) {
    std::vector<SampleChannel> each(hearing == Hearing::own_channel ? channels : 1);
    if (hearing != Hearing::all_channels && sample.channels.size() == channels) {
        for (std::size_t c = 0; c < each.size(); ++c) each[c] = c;
    }
    return each;
}

/// The channels of a sample to learn from. One that is silent takes the others' noise.
inline std::span<const std::span<const float>> channels_to_learn(
    std::span<const std::span<const float>> sample, double sample_rate_hz, SampleChannel own) {
    if (!own || noise_sample_problem(sample[*own], sample_rate_hz)) return sample;
    return sample.subspan(*own, 1);
}

/// The published method and a combiner of format 1 take no print: they only adapt their noise
/// basis.
inline bool takes_noise_print(const MethodSettings& settings) noexcept {
    return settings.preset != Preset::paper &&
           (!settings.model || settings.model->takes_noise_print());
}

/// An estimator that knows the sample's noise, if one is given. `make` stands for `make_estimator`
/// at the stream's rate.
template <std::invocable<const MethodSettings&> Make>
AnyEstimator<float> taught_estimator(MethodSettings settings, const SampleAudio& sample,
                                     SampleChannel own, const Make& make) {
    if (!sample.is_given()) return make(settings);
    if (takes_noise_print(settings)) {
        const std::vector<std::span<const float>> all = sample.spans();
        const double rate_hz = sample.sample_rate_hz;
        settings.model = with_noise_print(
            settings.model, learn_noise_print(channels_to_learn(all, rate_hz, own), rate_hz));
        return make(settings);
    }
    AnyEstimator<float> estimator = make(settings);
    const SampleAudio converted = sample.at_rate(estimator.framing().sample_rate_hz);
    const std::vector<std::span<const float>> all = converted.spans();
    for (const auto channel : channels_to_learn(all, converted.sample_rate_hz, own)) {
        if (estimator.adapt_to(channel)) break;
    }
    return estimator;
}

}  // namespace blanch
