#include <algorithm>
#include <cmath>
#include <utility>

#include "blanch/whitener.hpp"
#include "commands/filter_file.hpp"
#include "commands/noise_lesson.hpp"
#include "methods/method.hpp"
#include "support/messages.hpp"

namespace blanch::cli {
namespace {

/// All channels through one whitener, with the first one's filter. It refers to `whitener`, and
/// sets `first_is_heard` once that channel has had a sample other than zero.
ChannelFilter linked(Whitener<Estimator>& whitener, bool& first_is_heard) {
    ChannelFilter filter = together(whitener);
    filter.process = [&first_is_heard, whiten = std::move(filter.process)](Channels audio) {
        first_is_heard =
            first_is_heard || std::ranges::any_of(audio[0], [](float x) { return x != 0; });
        whiten(audio);
    };
    return filter;
}

ChannelFilter amplified(ChannelFilter filter, double gain_db) {
    const auto gain = static_cast<float>(std::pow(10, gain_db / 20));
    for (auto* step : {&filter.process, &filter.flush}) {
        *step = [gain, first = std::move(*step)](Channels audio) {
            first(audio);
            for (const std::span<float> channel : audio) {
                for (float& sample : channel) sample *= gain;
            }
        };
    }
    return filter;
}

void whiten_file(FileJob& job, const WhitenOptions& options, const NoiseTeacher& teacher) {
    AudioReader& input = job.input;
    require_usable_order(options.order, input.sample_rate_hz());
    NoiseLesson lesson(options.sample, teacher, input);
    const WhitenerConfig config{.preset = options.method.preset,
                                .order = options.order,
                                .channels = options.link ? static_cast<int>(input.channels()) : 1,
                                .zero_latency = options.zero_latency,
                                .unit_noise = options.noise_dbfs.has_value()};
    std::vector<Whitener<Estimator>> whiteners;
    for (Estimator& estimator :
         lesson.estimators(options.link ? Hearing::first_channel : Hearing::own_channel)) {
        whiteners.emplace_back(std::move(estimator), config);
    }
    bool first_is_heard = false;
    ChannelFilter filter =
        options.link ? linked(whiteners[0], first_is_heard) : independent(whiteners);
    if (options.noise_dbfs) filter = amplified(std::move(filter), *options.noise_dbfs);
    filter_file(job, filter,
                {.result = "Whitened",
                 .scales = Scales::separate,
                 .to_make_louder = "raise the level with --noise-dbfs"},
                [&] { lesson.conclude(whiteners); });
    lesson.commit();
    if (config.channels > 1 && input.position_s() > 0 && !first_is_heard) {
        warn(input.name(), "the first channel is silent, so --link left the others unwhitened");
    }
}

}  // namespace

void run_whiten(const WhitenOptions& options) {
    const FileJobs jobs(options.files, SideFiles::of(options.method, options.sample));
    const NoiseTeacher teacher(options.sample, MethodChoice::from(options.method));
    jobs.run("Whitening", [&](FileJob& job) { whiten_file(job, options, teacher); });
}

}  // namespace blanch::cli
