#pragma once

#include <optional>
#include <span>
#include <vector>

#include "commands/noise_teacher.hpp"
#include "options.hpp"
#include "support/audio_reader.hpp"
#include "support/output_file.hpp"

namespace blanch::cli {

/// What `--noise-sample`, `--pause` and `--save-model` do for one recording.
class NoiseLesson {
public:
    /// Looks ahead in the input for the pause, and fails if that is of no use.
    NoiseLesson(const SampleOptions& options, const NoiseTeacher& teacher, AudioReader& input);

    /// New estimators that know the noise: one for each channel, or one in all.
    [[nodiscard]] std::vector<Estimator> estimators(Hearing hearing,
                                                    std::optional<int> rate_hz = {}) const {
        return teacher_->estimators(*input_, hearing, rate_hz);
    }

    [[nodiscard]] const MethodChoice& method() const noexcept { return teacher_->method(); }
    [[nodiscard]] const NoiseSample& sample() const noexcept { return teacher_->sample(); }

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

    void conclude(std::span<const Problem> mismatches, const Estimator& first);

    void commit();

private:
    const AudioReader* input_;
    std::optional<NoiseTeacher> own_teacher_;  // For this recording's pause or length
    const NoiseTeacher* teacher_;
    std::optional<OutputFile> model_;
};

}  // namespace blanch::cli
