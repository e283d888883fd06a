// The one place where the estimators are compiled.

#include "methods/method.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "blanch/io/model_file.hpp"
#include "blanch/runtime/make_estimator.hpp"
#include "blanch/stream/whitener_config.hpp"
#include "support/messages.hpp"

namespace blanch::cli {

std::shared_ptr<const Model> model_at(const std::string& path) {
    return path.empty() ? builtin_model() : std::make_shared<const Model>(load_model(path));
}

std::string text_of(const Model& model) {
    std::ostringstream text;
    write_model(text, model);
    return text.str();
}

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

void require_use_of_model(const std::string& model_path, const std::vector<std::string>& names) {
    if (!model_path.empty()) require_ability(&MethodTraits::uses_model, names, "--model needs");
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
    return {NoiseSource::method, std::move(settings)};
}

MethodChoice MethodChoice::from(const MethodOptions& options) {
    require_use_of_model(options.model_path, {options.name});
    return named(options.name, {.preset = options.preset, .model = model_at(options.model_path)});
}

Estimator MethodChoice::estimator(double sample_rate_hz) const {
    if (source != NoiseSource::method) fail("--method none and oracle are not noise estimators");
    return make_estimator<float>(settings, sample_rate_hz);
}

}  // namespace blanch::cli
