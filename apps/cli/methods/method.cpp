// The one place where the estimators are compiled.

#include "methods/method.hpp"

#include <algorithm>
#include <utility>

#include "blanch/io/model_file.hpp"
#include "blanch/runtime/make_estimator.hpp"
#include "blanch/stream/whitener_config.hpp"
#include "support/messages.hpp"

namespace blanch::cli {

std::shared_ptr<const Model> model_at(const std::string& path) {
    return path.empty() ? builtin_model() : std::make_shared<const Model>(load_model(path));
}

std::string text_of(const Model& model) { return model_text(model); }

void require_ability(bool MethodTraits::*ability, const std::vector<std::string>& names,
                     const std::string& options) {
    std::string able;
    for (const MethodTraits& traits : all_methods) {
        if (!(traits.*ability)) continue;
        if (std::ranges::find(names, traits.name) != names.end()) return;
        able.append(able.empty() ? "" : ", ").append(traits.name);
    }
    if (const auto last = able.rfind(','); last != std::string::npos) able.replace(last, 1, " or");
    throw UsageError(options + " --method " + able);
}

MethodSettings settings_for(const MethodOptions& options, const std::vector<std::string>& names) {
    constexpr auto has_model = &MethodTraits::uses_model;
    if (!options.model_path.empty()) require_ability(has_model, names, "--model needs");
    if (options.signal) require_ability(has_model, names, "--signal needs");
    if (options.preset == Preset::fast) require_ability(has_model, names, "--preset fast needs");
    if (options.signal && options.preset == Preset::paper) {
        throw UsageError("--signal does not apply to --preset paper, which runs as published");
    }
    MethodSettings settings{.preset = options.preset,
                            .model = model_at(options.model_path),
                            .signal = options.signal,
                            .usual_signal = options.usual_signal};
    if (const Problem problem = problem_of(settings)) fail(options.model_path + ": " + *problem);
    return settings;
}

void require_usable_order(std::optional<int> order, int sample_rate_hz) {
    const WhitenerConfig config{.order = order};
    if (const Problem problem = config.problem(Framing::for_rate(sample_rate_hz))) {
        throw UsageError("--order: at " + std::to_string(sample_rate_hz) + " Hz, " + *problem);
    }
}

MethodChoice MethodChoice::named(const std::string& name, MethodSettings settings) {
    if (name == "none") return {NoiseSource::none, std::move(settings)};
    if (name == "oracle") return {NoiseSource::oracle, std::move(settings)};
    const std::optional<Method> method = method_named(name);
    if (!method) fail("--method " + name + " is not a noise estimator");
    settings.method = *method;
    if (!traits_of(*method).uses_model) {
        settings.signal.reset();
        if (settings.preset == Preset::fast) settings.preset = Preset::standard;
    }
    return {NoiseSource::method, std::move(settings)};
}

MethodChoice MethodChoice::from(const MethodOptions& options) {
    return named(options.name, settings_for(options, {options.name}));
}

std::optional<Signal> MethodChoice::signal() const noexcept {
    return source == NoiseSource::method ? signal_of(settings) : std::nullopt;
}

Estimator MethodChoice::estimator(double sample_rate_hz) const {
    if (source != NoiseSource::method) fail("--method none and oracle are not noise estimators");
    return make_estimator<float>(settings, sample_rate_hz);
}

void require_signal_to_enhance(const MethodChoice& method) {
    if (method.signal() != Signal::anything || method.settings.model->has_noise_sample()) return;
    const std::string cause =
        method.settings.signal ? "--signal anything" : "a --model made for the signal anything";
    throw UsageError("enhancing with " + cause +
                     " needs a sample of the noise; see --noise-sample and --pause");
}

}  // namespace blanch::cli
