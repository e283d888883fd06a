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

void require_sources(const TrainOptions& options) {
    if (!options.combiner) {
        if (options.speech.empty() && options.noise.empty())
            throw UsageError("train needs --speech, --noise or both");
    } else if (options.signal == Signal::anything) {
        if (options.noise.empty() || (options.speech.empty() && options.events.empty()))
            throw UsageError("--combiner needs --noise, and --events or --speech");
    } else if (options.noise.empty() || options.speech.empty()) {
        throw UsageError("--combiner needs both --speech and --noise, unless --signal is anything");
    }
}

void require_rereadable(const Corpus& corpus) {
    for (const auto* paths : {&corpus.speech, &corpus.noise, &corpus.events}) {
        for (const std::string& path : *paths) {
            if (!std::filesystem::is_regular_file(path))
                fail_on(path, "--combiner reads a recording more than once, so it needs a file");
            const AudioReader opens(path);
        }
    }
}

}  // namespace

Corpus Corpus::from(const TrainOptions& options) {
    require_sources(options);
    Corpus corpus{.speech = list_recordings(options.speech),
                  .noise = list_recordings(options.noise),
                  .events = list_recordings(options.events)};
    if (options.combiner) require_rereadable(corpus);
    if (options.start_path.empty())
        corpus.rate_hz = training_rate(rates_of_files(corpus), options.rate_hz);
    return corpus;
}

}  // namespace blanch::cli
