#include "blanch/runtime/make_enhancer.hpp"
#include "commands/filter_file.hpp"
#include "methods/method.hpp"
#include "support/output_file.hpp"

namespace blanch::cli {

void run_enhance(const EnhanceOptions& options) {
    const FileOptions& files = options.files;
    AudioReader input(files.input);
    require_distinct({files.input, options.method.model_path}, {files.output, files.plot});
    const MethodChoice method = MethodChoice::from(options.method);
    require_signal_to_enhance(method);
    const EnhancementSettings settings{
        .preset = options.method.preset,
        .conventional = options.conventional,
        .max_attenuation_db = options.max_attenuation_db,
        .channels = options.independent ? 1 : static_cast<int>(input.channels())};
    std::vector enhancers(options.independent ? input.channels() : 1,
                          make_enhancer(method.estimator(input.sample_rate_hz()), settings));
    filter_file(input, options.independent ? independent(enhancers) : together(enhancers[0]), files,
                options.bits, {.activity = "Enhancing", .result = "Enhanced"});
}

}  // namespace blanch::cli
