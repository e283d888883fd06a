#include "blanch/whitener.hpp"
#include "commands/filter_file.hpp"
#include "methods/method.hpp"
#include "support/output_file.hpp"

namespace blanch::cli {
namespace {

/// All channels through one whitener, with the first one's filter. It refers to `whitener`.
ChannelFilter linked(Whitener<AnyEstimator>& whitener) {
    return {.latency = whitener.latency(),
            .process =
                [&](Channels audio) {
                    const std::vector<std::span<const float>> in(audio.begin(), audio.end());
                    whitener.process(in, audio);
                },
            .flush = [&](Channels tails) { whitener.flush(tails); },
            .invalid_samples = [&] { return whitener.invalid_samples(); }};
}

}  // namespace

void run_whiten(const WhitenOptions& options) {
    const FileOptions& files = options.files;
    AudioReader input(files.input);
    require_distinct({files.input, options.method.model_path}, {files.output, files.plot});
    const Method method = Method::from(options.method);
    const WhitenerConfig config{.preset = method.preset,
                                .order = options.order,
                                .channels = options.link ? static_cast<int>(input.channels()) : 1,
                                .zero_latency = options.zero_latency};
    std::vector whiteners(options.link ? 1 : input.channels(),
                          Whitener(method.estimator(input.sample_rate_hz()), config));
    filter_file(input, options.link ? linked(whiteners[0]) : independent(whiteners), files,
                options.bits, {.activity = "Whitening", .result = "Whitened"});
}

}  // namespace blanch::cli
