#include "commands/noise_lesson.hpp"

#include <fmt/core.h>

#include <utility>

#include "blanch/noise/noise_sample.hpp"
#include "blanch/simd/sanitize.hpp"
#include "support/messages.hpp"
#include "support/resampler.hpp"

namespace blanch::cli {
namespace {

/// The published method and a combiner of format 1 only adapt their noise basis.
bool takes_print(const MethodSettings& settings) {
    return settings.preset != Preset::paper && settings.model->takes_noise_print();
}

void require_learner(const SampleOptions& options, const MethodChoice& method) {
    const MethodSettings& settings = method.settings;
    const bool has_sample = options.is_given() || settings.model->has_noise_sample();
    if (has_sample && settings.preset == Preset::fast && method.signal() == Signal::anything) {
        throw UsageError(
            "--preset fast does not apply: with a noise sample and the signal anything, no network "
            "runs");
    }
    if (!options.is_given() && options.save_model.empty()) return;
    const std::string need = "--noise-sample, --pause and --save-model need";
    require_ability(&MethodTraits::adapts, {std::string(traits_of(settings.method).name)}, need);
    if (settings.method == Method::adaptive_nmf) return;
    if (!takes_print(settings)) {
        throw UsageError("with --preset paper or a combiner of format 1, " + need +
                         " --method adaptive-nmf");
    }
    if (!has_sample) {
        throw UsageError("--save-model needs --noise-sample, --pause or --method adaptive-nmf");
    }
}

std::vector<float> resampled(std::span<const float> samples, int from_hz, int to_hz) {
    Resampler resampler(from_hz, to_hz);
    const std::span<const float> body = resampler.process(samples);
    std::vector<float> all(body.begin(), body.end());
    const std::span<const float> tail = resampler.flush();
    all.insert(all.end(), tail.begin(), tail.end());
    return all;
}

}  // namespace

NoiseLesson::NoiseLesson(const SampleOptions& options, MethodChoice method, AudioReader& input)
    : method_(std::move(method)),
      input_(&input),
      source_(input.name()),
      sample_rate_hz_(input.sample_rate_hz()) {
    require_learner(options, method_);
    if (options.pause) read_pause(input, *options.pause);
    if (options.path == "-" && input.name() == "standard input") {
        throw UsageError("--noise-sample and the input cannot both be standard input");
    }
    if (!options.path.empty()) read_sample(options.path);
    if (!options.save_model.empty()) require_extension(model_.emplace(options.save_model), ".json");
}

void NoiseLesson::read_pause(AudioReader& input, const TimeSpan& pause) {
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
    sample_ = input.peek(pause.start_s, pause.start_s + used_s);
    require(static_cast<double>(sample_[0].size()) >= (used_s - rounding_s) * sample_rate_hz_);
    const std::vector<std::span<const float>> channels(sample_.begin(), sample_.end());
    if (noise_sample_problem<float>(channels, sample_rate_hz_)) {
        fail_on(input.name(), option + " is silent, so there is no noise to adapt to");
    }
}

void NoiseLesson::read_sample(const std::string& path) {
    AudioReader reader(path);
    source_ = reader.name();
    sample_rate_hz_ = reader.sample_rate_hz();
    sample_.resize(reader.channels());
    std::uint64_t invalid_samples = 0;
    while (reader.position_s() < longest_noise_sample_s && reader.read() > 0) {
        for (std::size_t c = 0; c < sample_.size(); ++c) {
            const std::span<float> block = reader.channel(c);
            invalid_samples += detail::copy_sanitized<float>(block, block.data());
            sample_[c].insert(sample_[c].end(), block.begin(), block.end());
        }
    }
    const std::vector<std::span<const float>> channels(sample_.begin(), sample_.end());
    if (const Problem problem = noise_sample_problem<float>(channels, sample_rate_hz_)) {
        fail_on(source_, *problem);
    }
    reader.warn_of_damage(invalid_samples);
}

Estimator NoiseLesson::taught(Channels channels) const {
    const int rate_hz = input_->sample_rate_hz();
    MethodChoice method = method_;
    if (takes_print(method.settings)) {
        method.settings.model =
            with_noise_print(method.settings.model, learn_noise_print(channels, sample_rate_hz_));
        return method.estimator(rate_hz);
    }
    Estimator estimator = method.estimator(rate_hz);
    for (const std::span<const float> channel : channels) {
        if (estimator.adapt_to(resampled(channel, sample_rate_hz_, rate_hz))) break;
    }
    return estimator;
}

std::vector<Estimator> NoiseLesson::estimators(Hearing hearing) const {
    const std::size_t count = hearing == Hearing::own_channel ? input_->channels() : 1;
    if (sample_.empty()) return {count, method_.estimator(input_->sample_rate_hz())};
    const std::vector<std::span<const float>> all(sample_.begin(), sample_.end());
    if (hearing == Hearing::all_channels || all.size() != input_->channels())
        return {count, taught(all)};

    // A channel that is silent in the sample takes the others' noise.
    std::vector<Estimator> each;
    for (const std::span<const float>& own : std::span(all).first(count)) {
        const bool is_silent = noise_sample_problem(own, sample_rate_hz_).has_value();
        each.push_back(taught(is_silent ? Channels(all) : Channels(&own, 1)));
    }
    return each;
}

void NoiseLesson::conclude(std::span<const Problem> mismatches, const Estimator& first) {
    for (std::size_t c = 0; c < mismatches.size(); ++c) {
        const Problem& mismatch = mismatches[c];
        if (!mismatch) continue;
        if (std::ranges::count(mismatches, Problem()) == 0) fail_on(source_, *mismatch);
        warn(source_, fmt::format("in channel {}, {}", c, *mismatch));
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
