// The one place where the estimators are compiled.

#include "methods/method.hpp"

#include <algorithm>

#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/io/model_file.hpp"
#include "blanch/models/builtin_model.hpp"
#include "blanch/noise/imcra.hpp"
#include "blanch/noise/minimum_statistics.hpp"
#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/noise/par_nmf_estimator.hpp"
#include "blanch/stream/whitener_config.hpp"
#include "support/messages.hpp"

namespace blanch::cli {

std::shared_ptr<const Model> model_at(const std::string& path) {
    return path.empty() ? builtin_model() : std::make_shared<const Model>(load_model(path));
}

void require_use_of_model(const std::string& model_path, const std::vector<std::string>& methods) {
    const auto has_model = [](const std::string& name) { return name.ends_with("nmf"); };
    if (model_path.empty() || std::ranges::any_of(methods, has_model)) return;
    throw UsageError("--model needs --method parnmf, adaptive-nmf or fixed-nmf");
}

void require_usable_order(std::optional<int> order, int sample_rate_hz) {
    const WhitenerConfig config{.order = order};
    if (const Problem problem = config.problem(Framing::for_rate(sample_rate_hz))) {
        throw UsageError("--order: at " + std::to_string(sample_rate_hz) + " Hz, " + *problem);
    }
}

AnyEstimator Method::estimator(double sample_rate_hz) const {
    const Framing framing = Framing::for_rate(sample_rate_hz);
    if (name == "mmse") return AnyEstimator(MmseTracker<float>(framing));
    if (name == "minstat") return AnyEstimator(MinimumStatistics<float>(framing));
    if (name == "imcra") return AnyEstimator(Imcra<float>(framing));
    if (name == "parnmf") {
        return AnyEstimator(ParNmfEstimator<float>(
            {.sample_rate_hz = sample_rate_hz, .preset = preset, .model = model}));
    }
    if (name == "adaptive-nmf" || name == "fixed-nmf") {
        return AnyEstimator(AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = sample_rate_hz,
                                                              .preset = preset,
                                                              .model = model,
                                                              .adapt = name == "adaptive-nmf"}));
    }
    fail("--method " + name + " is not a noise estimator");
}

}  // namespace blanch::cli
