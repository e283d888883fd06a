#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "methods/method.hpp"
#include "options.hpp"
#include "support/audio_reader.hpp"

namespace blanch::cli {

/// Holds a whole frame, which is the least that can be learnt from.
inline constexpr double shortest_pause_s = 0.05;

/// Which of the input's channels an estimator hears.
enum class Hearing { own_channel, first_channel, all_channels };

/// The noise alone. It has no channels if none was given.
struct NoiseSample {
    std::string source{};  ///< The file that holds it
    std::vector<std::vector<float>> channels{};
    int sample_rate_hz = 0;

    /// Why nothing can be learnt from it, if so.
    [[nodiscard]] Problem problem() const;

    [[nodiscard]] std::vector<std::vector<float>> channels_at(int rate_hz) const;
};

/// Makes a method's estimators, which know the sample if there is one. It builds each kind once,
/// however many recordings and threads ask.
class NoiseTeacher {
public:
    /// Checks the options, and reads `--noise-sample`. Fails if that is of no use.
    NoiseTeacher(const SampleOptions& options, MethodChoice method);
    NoiseTeacher(NoiseSample sample, MethodChoice method);

    /// New estimators: one for each channel, or one in all.
    [[nodiscard]] std::vector<Estimator> estimators(const AudioReader& input,
                                                    Hearing hearing) const;

    [[nodiscard]] const MethodChoice& method() const noexcept { return method_; }
    [[nodiscard]] const NoiseSample& sample() const noexcept { return sample_; }
    [[nodiscard]] const std::string& source() const noexcept { return sample_.source; }

private:
    /// A rate, and the sample's channel that is learnt, or none for all.
    using Kind = std::pair<int, std::optional<std::size_t>>;

    [[nodiscard]] const Estimator& prototype(const Kind& kind) const;
    [[nodiscard]] Estimator taught(const Kind& kind) const;

    MethodChoice method_;
    NoiseSample sample_;
    mutable std::mutex mutex_;
    mutable std::map<Kind, Estimator> prototypes_;
};

}  // namespace blanch::cli
