#include "commands/noise_teacher.hpp"

#include <fmt/core.h>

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

void require_long_enough(const TimeSpan& pause) {
    if (pause.end_s - pause.start_s >= shortest_pause_s - TimeSpan::rounding_s) return;
    throw UsageError(fmt::format("--pause {:g}:{:g} must end at least {} s after it starts",
                                 pause.start_s, pause.end_s, shortest_pause_s));
}

NoiseSample read_sample(const std::string& path) {
    AudioReader reader(path);
    NoiseSample sample{.source = reader.name(), .sample_rate_hz = reader.sample_rate_hz()};
    sample.channels.resize(reader.channels());
    std::uint64_t invalid_samples = 0;
    while (reader.position_s() < longest_noise_sample_s && reader.read() > 0) {
        for (std::size_t c = 0; c < reader.channels(); ++c) {
            const std::span<float> block = reader.channel(c);
            invalid_samples += detail::copy_sanitized<float>(block, block.data());
            sample.channels[c].insert(sample.channels[c].end(), block.begin(), block.end());
        }
    }
    if (const Problem problem = sample.problem()) fail_on(sample.source, *problem);
    reader.warn_of_damage(invalid_samples);
    return sample;
}

}  // namespace

Problem NoiseSample::problem() const {
    const std::vector<std::span<const float>> all(channels.begin(), channels.end());
    return noise_sample_problem<float>(all, sample_rate_hz);
}

std::vector<std::vector<float>> NoiseSample::channels_at(int rate_hz) const {
    std::vector<std::vector<float>> all;
    all.reserve(channels.size());
    for (const auto& samples : channels) all.push_back(resampled(samples, sample_rate_hz, rate_hz));
    return all;
}

NoiseTeacher::NoiseTeacher(const SampleOptions& options, MethodChoice method)
    : method_(std::move(method)) {
    require_learner(options, method_);
    if (options.pause) require_long_enough(*options.pause);
    if (!options.path.empty()) sample_ = read_sample(options.path);
}

NoiseTeacher::NoiseTeacher(NoiseSample sample, MethodChoice method)
    : method_(std::move(method)), sample_(std::move(sample)) {}

std::vector<Estimator> NoiseTeacher::estimators(const AudioReader& input, Hearing hearing) const {
    const bool is_apart =
        hearing != Hearing::all_channels && sample_.channels.size() == input.channels();
    std::vector<Estimator> each;
    for (std::size_t c = 0; c < (hearing == Hearing::own_channel ? input.channels() : 1); ++c) {
        const auto channel = is_apart ? std::optional(c) : std::nullopt;
        each.push_back(prototype({input.sample_rate_hz(), channel}));
    }
    return each;
}

const Estimator& NoiseTeacher::prototype(const Kind& kind) const {
    const std::scoped_lock lock(mutex_);
    const auto found = prototypes_.find(kind);
    return (found != prototypes_.end() ? found : prototypes_.emplace(kind, taught(kind)).first)
        ->second;
}

Estimator NoiseTeacher::taught(const Kind& kind) const {
    const auto [rate_hz, own] = kind;
    if (sample_.channels.empty()) return method_.estimator(rate_hz);
    std::vector<std::span<const float>> channels(sample_.channels.begin(), sample_.channels.end());
    // A channel that is silent in the sample takes the others' noise.
    if (own && !noise_sample_problem(channels[*own], sample_.sample_rate_hz)) {
        channels = {channels[*own]};
    }
    MethodChoice method = method_;
    if (takes_print(method.settings)) {
        method.settings.model = with_noise_print(
            method.settings.model, learn_noise_print<float>(channels, sample_.sample_rate_hz));
        return method.estimator(rate_hz);
    }
    Estimator estimator = method.estimator(rate_hz);
    for (const std::span<const float> channel : channels) {
        if (estimator.adapt_to(resampled(channel, sample_.sample_rate_hz, rate_hz))) break;
    }
    return estimator;
}

}  // namespace blanch::cli
