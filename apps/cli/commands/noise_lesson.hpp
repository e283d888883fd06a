#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "methods/method.hpp"
#include "options.hpp"
#include "support/audio_reader.hpp"
#include "support/output_file.hpp"

namespace blanch::cli {

/// Holds a whole frame, which is the least that can be learnt from.
inline constexpr double shortest_pause_s = 0.05;

/// Which of the input's channels an estimator hears.
enum class Hearing { own_channel, first_channel, all_channels };

/// What `--noise-sample`, `--pause` and `--save-model` do.
class NoiseLesson {
public:
    /// Reads the sample, or looks ahead in the input for the pause. Fails if either is of no use.
    NoiseLesson(const SampleOptions& options, MethodChoice method, AudioReader& input);

    /// New estimators that know the noise: one for each channel, or one in all.
    [[nodiscard]] std::vector<Estimator> estimators(Hearing hearing) const;

    /// Call it after the input's end and before any result is committed. Fails if the sample has
    /// turned out not to be the input's noise, and writes the first estimator's model.
    template <class Processor>
    void conclude(const std::vector<Processor>& processors) {
        std::vector<Problem> mismatches;
        mismatches.reserve(processors.size());
        for (const Processor& processor : processors) {
            mismatches.push_back(processor.estimator().sample_mismatch());
        }
        conclude(mismatches, processors.front().estimator());
    }

    void commit();

private:
    using Channels = std::span<const std::span<const float>>;

    void read_pause(AudioReader& input, const TimeSpan& pause);
    void read_sample(const std::string& path);
    [[nodiscard]] Estimator taught(Channels channels) const;
    void conclude(std::span<const Problem> mismatches, const Estimator& first);

    MethodChoice method_;
    const AudioReader* input_;
    std::string source_;  // The file that holds the sample
    std::vector<std::vector<float>> sample_;
    int sample_rate_hz_;
    std::optional<OutputFile> model_;
};

}  // namespace blanch::cli
