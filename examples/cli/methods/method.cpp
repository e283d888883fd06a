// The one place where the estimators are compiled.

#include "methods/method.hpp"

#include "blanch/models/builtin_model.hpp"
#include "blanch/noise/imcra.hpp"
#include "blanch/noise/minimum_statistics.hpp"
#include "blanch/noise/mmse_tracker.hpp"

namespace blanch::cli {

std::shared_ptr<const Model> model_at(const std::string& path) {
    if (!path.empty()) fail("this build cannot read model files");
    return builtin_model();
}

AnyEstimator Method::estimator(double sample_rate_hz) const {
    const Framing framing = Framing::for_rate(sample_rate_hz);
    if (name == "mmse") return AnyEstimator(MmseTracker<float>(framing));
    if (name == "minstat") return AnyEstimator(MinimumStatistics<float>(framing));
    if (name == "imcra") return AnyEstimator(Imcra<float>(framing));
    fail("--method " + name + " is not a noise estimator");
}

}  // namespace blanch::cli
