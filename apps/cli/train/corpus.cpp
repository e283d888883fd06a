#include "train/corpus.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "support/audio_reader.hpp"
#include "support/messages.hpp"
#include "support/recordings.hpp"

namespace blanch::cli {
namespace {

struct RecordingRate {
    std::string path;
    int rate_hz;
};

/// A pipe can be opened only once, so it has no say in the rate.
std::vector<RecordingRate> rates_of_files(const Corpus& corpus) {
    std::vector<RecordingRate> rates;
    for (const auto* paths : {&corpus.speech, &corpus.noise}) {
        for (const std::string& path : *paths) {
            if (!std::filesystem::is_regular_file(path)) continue;
            rates.push_back({path, AudioReader(path).sample_rate_hz()});
        }
    }
    return rates;
}

/// Above a recording's own rate a model would learn an empty band, so the default never goes there.
int training_rate(const std::vector<RecordingRate>& files, std::optional<int> asked_hz) {
    const int wanted_hz = asked_hz.value_or(16'000);
    if (files.empty()) return wanted_hz;
    const auto [lowest, highest] = std::ranges::minmax(files, {}, &RecordingRate::rate_hz);
    if (lowest.rate_hz >= wanted_hz) return wanted_hz;
    if (asked_hz) {
        warn(lowest.path, fmt::format("recorded at {} Hz, so at --rate {} its upper band is empty",
                                      lowest.rate_hz, wanted_hz));
        return wanted_hz;
    }
    if (highest.rate_hz > lowest.rate_hz) {
        warn(lowest.path,
             fmt::format("recorded at {} Hz, so the whole model is trained at that rate",
                         lowest.rate_hz));
    }
    return lowest.rate_hz;
}

}  // namespace

Corpus Corpus::from(const TrainOptions& options) {
    if (options.speech.empty() && options.noise.empty())
        throw UsageError("train needs --speech, --noise or both");
    Corpus corpus{.speech = list_recordings(options.speech),
                  .noise = list_recordings(options.noise)};
    corpus.rate_hz = training_rate(rates_of_files(corpus), options.rate_hz);
    return corpus;
}

}  // namespace blanch::cli
