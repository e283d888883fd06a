#include "commands/noise_lesson.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/messages.hpp"

namespace blanch::cli {
namespace {

NoiseSample read_pause(AudioReader& input, const TimeSpan& pause) {
    constexpr double longest_used_s = 5;
    constexpr double rounding_s = TimeSpan::rounding_s;
    const std::string option = fmt::format("--pause {:g}:{:g}", pause.start_s, pause.end_s);
    const auto require = [&](bool is_within) {
        if (!is_within) fail_on(input.name(), option + " reaches past the end of the recording");
    };
    // The expected length may be too short, so only the samples can show that the end is passed.
    require(input.expected_s() == 0 || pause.end_s <= input.expected_s() + rounding_s ||
            !input.peek(pause.end_s - rounding_s, pause.end_s)[0].empty());
    const double used_s = std::min(pause.end_s - pause.start_s, longest_used_s);
    NoiseSample sample{input.name(), input.peek(pause.start_s, pause.start_s + used_s),
                       input.sample_rate_hz()};
    require(static_cast<double>(sample.channels[0].size()) >=
            (used_s - rounding_s) * sample.sample_rate_hz);
    if (sample.problem()) {
        fail_on(input.name(), option + " is silent, so there is no noise to adapt to");
    }
    return sample;
}

}  // namespace

NoiseLesson::NoiseLesson(const SampleOptions& options, const NoiseTeacher& teacher,
                         AudioReader& input)
    : input_(&input), teacher_(&teacher) {
    if (options.pause) {
        teacher_ = &own_teacher_.emplace(read_pause(input, *options.pause), teacher.method());
    }
    if (!options.save_model.empty()) require_extension(model_.emplace(options.save_model), ".json");
}

void NoiseLesson::conclude(std::span<const Problem> mismatches, const Estimator& first) {
    for (std::size_t c = 0; c < mismatches.size(); ++c) {
        const Problem& mismatch = mismatches[c];
        if (!mismatch) continue;
        if (std::ranges::count(mismatches, Problem()) == 0) fail_on(teacher_->source(), *mismatch);
        warn(teacher_->source(), fmt::format("in channel {}, {}", c, *mismatch));
    }
    if (!model_) return;
    model_->write(text_of(*first.adapted_model()));
    if (!first.is_adapted() && input_->position_s() < shortest_pause_s) {
        warn(input_->name(), "too short to adapt on, so the saved noise basis is unchanged");
    }
}

void NoiseLesson::commit() {
    if (model_) model_->commit();
}

}  // namespace blanch::cli
