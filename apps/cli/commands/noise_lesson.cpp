#include "commands/noise_lesson.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/messages.hpp"

namespace blanch::cli {
namespace {

NoiseSample read_pause(AudioReader& input, const Pause& pause) {
    constexpr double rounding_s = Pause::rounding_s;
    const std::string option = fmt::format("--pause {:g}:{:g}", pause.start_s, pause.end_s);
    const auto require = [&](bool is_within) {
        if (!is_within) fail_on(input.name(), option + " reaches past the end of the recording");
    };
    // The expected length may be too short, so only the samples can show that the end is passed.
    require(input.expected_s() == 0 || pause.end_s <= input.expected_s() + rounding_s ||
            !input.peek(pause.end_s - rounding_s, pause.end_s)[0].empty());
    const double used_s = std::min(pause.end_s - pause.start_s, longest_pause_s);
    NoiseSample sample{{input.peek(pause.start_s, pause.start_s + used_s),
                        static_cast<double>(input.sample_rate_hz())},
                       input.name()};
    require(static_cast<double>(sample.channels[0].size()) >=
            (used_s - rounding_s) * sample.sample_rate_hz);
    if (sample.problem()) {
        fail_on(input.name(), option + " is silent, so there is no noise to adapt to");
    }
    return sample;
}

/// The published adaptive method holds 4.8 s of each channel, which a shorter input does not need.
std::optional<double> length_if_within_a_block(AudioReader& input, const MethodSettings& method) {
    constexpr double block_s = 4.8;
    const bool has_blocks =
        method.method == Method::adaptive_nmf || method.method == Method::fixed_nmf;
    if (!has_blocks || method.preset != Preset::paper || input.expected_s() > block_s) return {};
    const double length_s =
        static_cast<double>(input.peek(0, block_s + 1)[0].size()) / input.sample_rate_hz();
    return length_s <= block_s ? std::optional(length_s) : std::nullopt;
}

}  // namespace

NoiseLesson::NoiseLesson(const SampleOptions& options, const NoiseTeacher& teacher,
                         AudioReader& input)
    : input_(&input), teacher_(&teacher) {
    MethodChoice method = teacher.method();
    method.settings.length_s = length_if_within_a_block(input, method.settings);
    if (options.pause || method.settings.length_s) {
        teacher_ = &own_teacher_.emplace(
            options.pause ? read_pause(input, *options.pause) : teacher.sample(), method);
    }
    if (!options.save_model.empty()) require_extension(model_.emplace(options.save_model), ".json");
}

void NoiseLesson::conclude(std::span<const Problem> mismatches, const Estimator& first) {
    // A model's sample has no file of its own.
    const std::string& source = teacher_->source().empty() ? input_->name() : teacher_->source();
    for (std::size_t c = 0; c < mismatches.size(); ++c) {
        const Problem& mismatch = mismatches[c];
        if (!mismatch) continue;
        if (std::ranges::count(mismatches, Problem()) == 0) fail_on(source, *mismatch);
        warn(source, fmt::format("in channel {}, {}", c, *mismatch));
    }
    if (!model_) return;
    model_->write(text_of(*first.adapted_model()));
    if (!first.is_adapted() && input_->position_s() < Pause::shortest_s) {
        warn(input_->name(), "too short to adapt on, so the saved noise basis is unchanged");
    }
}

void NoiseLesson::commit() {
    if (model_) model_->commit();
}

}  // namespace blanch::cli
