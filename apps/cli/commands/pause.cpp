#include "commands/pause.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "support/messages.hpp"
#include "support/parallel.hpp"

namespace blanch::cli {

void adapt_on_pause(std::span<Estimator> estimators, AudioReader& input, const TimeSpan& pause) {
    constexpr double longest_used_s = 5;
    constexpr double rounding_s = 0.001;
    const std::string option = fmt::format("--pause {:g}:{:g}", pause.start_s, pause.end_s);
    if (pause.end_s - pause.start_s < shortest_pause_s - rounding_s) {
        throw UsageError(
            fmt::format("{} must end at least {} s after it starts", option, shortest_pause_s));
    }
    const auto require = [&](bool is_within) {
        if (!is_within) fail_on(input.name(), option + " reaches past the end of the recording");
    };
    // The expected length may be too short, so only the samples can show that the end is passed.
    require(input.expected_s() == 0 || pause.end_s <= input.expected_s() + rounding_s ||
            !input.peek(pause.end_s - rounding_s, pause.end_s)[0].empty());
    const double used_s = std::min(pause.end_s - pause.start_s, longest_used_s);
    const auto samples = input.peek(pause.start_s, pause.start_s + used_s);
    require(static_cast<double>(samples[0].size()) >=
            (used_s - rounding_s) * input.sample_rate_hz());

    std::atomic<bool> any_heard = false;
    parallel_for(estimators.size(), [&](std::size_t c) {
        if (estimators[c].adapt_to(samples[c])) any_heard = true;
    });
    if (!any_heard) fail_on(input.name(), option + " is silent, so there is no noise to adapt to");
}

}  // namespace blanch::cli
