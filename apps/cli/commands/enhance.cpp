#include <utility>

#include "blanch/enhancer.hpp"
#include "blanch/whitened_enhancer.hpp"
#include "commands/enhancement.hpp"
#include "commands/filter_file.hpp"
#include "methods/method.hpp"
#include "support/output_file.hpp"

namespace blanch::cli {
namespace {

template <class Use>
auto with_enhancer(AnyEstimator estimator, const Enhancement& chosen, const Use& use) {
    if (chosen.paper && !chosen.conventional) {
        return use(WhitenedEnhancer<AnyEstimator>(
            std::move(estimator),
            {.max_attenuation_db = chosen.max_attenuation_db, .order = chosen.order}));
    }
    const GainRule gain = chosen.conventional ? GainRule::om_lsa : GainRule::standard;
    return use(Enhancer<AnyEstimator>(
        std::move(estimator), {.max_attenuation_db = chosen.max_attenuation_db, .gain = gain}));
}

}  // namespace

std::vector<float> enhanced(std::span<const float> signal, AnyEstimator estimator,
                            const Enhancement& enhancement) {
    return with_enhancer(std::move(estimator), enhancement,
                         [=](auto enhancer) { return run_aligned(enhancer, signal); });
}

void run_enhance(const EnhanceOptions& options) {
    const FileOptions& files = options.files;
    AudioReader input(files.input);
    require_distinct({files.input, options.method.model_path}, {files.output, files.plot});
    with_enhancer(Method::from(options.method).estimator(input.sample_rate_hz()),
                  {options.method.paper, options.conventional, options.max_attenuation_db},
                  [&](const auto& enhancer) {
                      std::vector enhancers(input.channels(), enhancer);
                      filter_file(input, independent(enhancers), files, options.bits,
                                  {.activity = "Enhancing", .result = "Enhanced"});
                  });
}

}  // namespace blanch::cli
