#include <atomic>
#include <utility>

#include "blanch/runtime/make_enhancer.hpp"
#include "blanch/runtime/streams/voice_watch.hpp"
#include "commands/filter_file.hpp"
#include "commands/noise_lesson.hpp"
#include "methods/method.hpp"
#include "support/messages.hpp"

namespace blanch::cli {
namespace {

void enhance_file(FileJob& job, const EnhanceOptions& options, const NoiseTeacher& teacher) {
    AudioReader& input = job.input;
    NoiseLesson lesson(options.sample, teacher, input);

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
    VoiceWatch watch(input.sample_rate_hz(), input.channels());
    if (teacher.method().signal() == Signal::speech && !options.method.signal) {
        filter.process = [&, enhance = std::move(filter.process)](Channels audio) {
            watch.process(audio, enhancers, enhance);
        };
    }
    filter_file(job, filter, {.result = "Enhanced"}, [&] { lesson.conclude(enhancers); });
    lesson.commit();

    if (watch.lost_most_without_voice()) {
        warn(input.name(), VoiceWatch::advice(teacher.method().settings,
                                              "--noise-sample or --pause, and --signal anything"));
    }
}

}  // namespace

void run_enhance(const EnhanceOptions& options) {
    const FileJobs jobs(options.files, SideFiles::of(options.method, options.sample));
    MethodChoice method = MethodChoice::from(options.method);
    const std::optional<Signal> plain_signal = method.signal();
    if (options.sample.is_given()) {
        method.settings.usual_signal = Signal::anything;
    } else {
        require_signal_to_enhance(method);
    }
    const NoiseTeacher teacher(options.sample, method);
    // Said with the first result, since a later file may fail.
    std::atomic<bool> owes_note = method.signal() != plain_signal;
    jobs.run("Enhancing", [&](FileJob& job) {
        enhance_file(job, options, teacher);
        if (!owes_note.exchange(false)) return;
        note(options.sample.pause ? "--pause" : teacher.source(),
             "kept all that is not this noise; --signal speech keeps only a voice");
    });
}

}  // namespace blanch::cli
