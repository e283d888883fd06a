#pragma once

#include <optional>
#include <span>
#include <vector>

#include "blanch/runtime/make_direction_finder.hpp"
#include "blanch/runtime/streams/sample_audio.hpp"

namespace blanch {

/// Has a finder learn the sample, if one is given, or says why it cannot. The sample must come from
/// the same microphones, at their rate or above.
[[nodiscard]] inline Problem teach_array(AnyDirectionFinder<float>& finder,
                                         const SampleAudio& sample) {
    if (!sample.is_given()) return std::nullopt;
    const double rate_hz = finder.framing().sample_rate_hz;
    if (sample.sample_rate_hz < rate_hz) {
        return detail::joined({"at ", detail::to_text(sample.sample_rate_hz),
                               " Hz, the noise sample lacks the upper band of the input at ",
                               detail::to_text(rate_hz), " Hz"});
    }
    const SampleAudio converted = sample.at_rate(rate_hz);
    const std::vector<std::span<const float>> channels = converted.spans();
    Problem problem = array_sample_problem<float>(channels, finder.channels(), rate_hz);
    if (!problem) finder.adapt_to(channels);
    return problem;
}

}  // namespace blanch
