#include "commands/noise_teacher.hpp"

#include <fmt/core.h>

#include "blanch/noise/noise_sample.hpp"
#include "blanch/simd/sanitize.hpp"
#include "support/messages.hpp"

namespace blanch::cli {
namespace {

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
    if (!takes_noise_print(settings)) {
        throw UsageError("with --preset paper or a combiner of format 1, " + need +
                         " --method adaptive-nmf");
    }
    if (!has_sample) {
        throw UsageError("--save-model needs --noise-sample, --pause or --method adaptive-nmf");
    }
}

void require_long_enough(const Pause& pause) {
    if (!pause.problem()) return;
    throw UsageError(fmt::format("--pause {:g}:{:g} must end at least {} s after it starts",
                                 pause.start_s, pause.end_s, Pause::shortest_s));
}

NoiseSample read_sample(const std::string& path) {
    AudioReader reader(path);
    NoiseSample sample{{.sample_rate_hz = static_cast<double>(reader.sample_rate_hz())},
                       reader.name()};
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

NoiseTeacher::NoiseTeacher(const SampleOptions& options, MethodChoice method)
    : method_(std::move(method)) {
    require_learner(options, method_);
    if (options.pause) require_long_enough(*options.pause);
    if (!options.path.empty()) sample_ = read_sample(options.path);
}

NoiseTeacher::NoiseTeacher(NoiseSample sample, MethodChoice method)
    : method_(std::move(method)), sample_(std::move(sample)) {}

std::vector<Estimator> NoiseTeacher::estimators(const AudioReader& input, Hearing hearing,
                                                std::optional<int> rate_hz) const {
    std::vector<Estimator> each;
    for (const SampleChannel own : sample_channels(sample_, input.channels(), hearing)) {
        each.push_back(prototype({rate_hz.value_or(input.sample_rate_hz()), own}));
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
    const int rate_hz = kind.first;
    const auto make = [&](const MethodSettings& settings) {
        return MethodChoice{method_.source, settings}.estimator(rate_hz);
    };
    return taught_estimator(method_.settings, sample_, kind.second, make);
}

}  // namespace blanch::cli
