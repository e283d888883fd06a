#include <algorithm>
#include <utility>

#include "blanch/runtime/make_enhancer.hpp"
#include "commands/filter_file.hpp"
#include "commands/noise_lesson.hpp"
#include "commands/voice_watch.hpp"
#include "methods/method.hpp"
#include "support/messages.hpp"
#include "support/output_file.hpp"

namespace blanch::cli {

void run_enhance(const EnhanceOptions& options) {
    const FileOptions& files = options.files;
    AudioReader input(files.input);
    require_distinct({files.input, options.method.model_path, options.sample.path},
                     {files.output, files.plot, options.sample.save_model});
    MethodChoice method = MethodChoice::from(options.method);
    const std::optional<Signal> plain_signal = method.signal();
    if (options.sample.is_given()) {
        method.settings.usual_signal = Signal::anything;
    } else {
        require_signal_to_enhance(method);
    }
    NoiseLesson lesson(options.sample, method, input);

    const EnhancementSettings settings{
        .preset = options.method.preset,
        .conventional = options.conventional,
        .max_attenuation_db = options.max_attenuation_db,
        .channels = options.independent ? 1 : static_cast<int>(input.channels())};
    std::vector<AnyEnhancer<float>> enhancers;
    for (Estimator& estimator :
         lesson.estimators(options.independent ? Hearing::own_channel : Hearing::all_channels)) {
        enhancers.push_back(make_enhancer(std::move(estimator), settings));
    }
    ChannelFilter filter = options.independent ? independent(enhancers) : together(enhancers[0]);
    VoiceWatch watch(enhancers, input.sample_rate_hz());
    if (method.signal() == Signal::speech && !options.method.signal) {
        filter = watch.watching(std::move(filter));
    }
    filter_file(input, filter, files, options.bits, {.activity = "Enhancing", .result = "Enhanced"},
                [&] { lesson.conclude(enhancers); });
    lesson.commit();

    if (method.signal() != plain_signal) {
        note(input.name(),
             "kept all that is not the sample's noise; --signal speech keeps only a voice");
    }
    if (watch.lost_most_without_voice()) {
        warn(input.name(),
             "found next to no voice, and removed most of the recording; to keep music or other "
             "sounds, give --noise-sample or --pause, and --signal anything");
    }
}

}  // namespace blanch::cli
