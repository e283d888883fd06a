#pragma once

#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "blanch/runtime/streams/taught_estimator.hpp"
#include "methods/method.hpp"
#include "options.hpp"
#include "support/audio_reader.hpp"

namespace blanch::cli {

/// The noise alone. It has no channels if none was given.
struct NoiseSample : SampleAudio {
    std::string source{};  ///< The file that holds it
};

/// Makes a method's estimators, which know the sample if there is one. It builds each kind once,
/// however many recordings and threads ask.
class NoiseTeacher {
public:
    /// Checks the options, and reads `--noise-sample`. Fails if that is of no use.
    NoiseTeacher(const SampleOptions& options, MethodChoice method);
    NoiseTeacher(NoiseSample sample, MethodChoice method);

    /// New estimators: one for each channel, or one in all. Their rate is the input's unless given.
    [[nodiscard]] std::vector<Estimator> estimators(const AudioReader& input, Hearing hearing,
                                                    std::optional<int> rate_hz = {}) const;

    [[nodiscard]] const MethodChoice& method() const noexcept { return method_; }
    [[nodiscard]] const NoiseSample& sample() const noexcept { return sample_; }
    [[nodiscard]] const std::string& source() const noexcept { return sample_.source; }

private:
    /// A rate, and what is learnt.
    using Kind = std::pair<int, SampleChannel>;

    [[nodiscard]] const Estimator& prototype(const Kind& kind) const;
    [[nodiscard]] Estimator taught(const Kind& kind) const;

    MethodChoice method_;
    NoiseSample sample_;
    mutable std::mutex mutex_;
    mutable std::map<Kind, Estimator> prototypes_;
};

}  // namespace blanch::cli
