#pragma once

// What each subcommand is asked to do. `arguments/` fills these in and has checked each value
// on its own.

#include <optional>
#include <string>
#include <vector>

#include "blanch/core/preset.hpp"
#include "blanch/core/signal.hpp"
#include "blanch/noise/pause.hpp"
#include "blanch/spatial/geometry.hpp"

namespace blanch::cli {

/// Which noise estimator runs, and in which form.
struct MethodOptions {
    std::string name{};
    Preset preset = Preset::standard;
    std::string model_path{};  ///< Empty for the built-in model.
    std::optional<Signal> signal{};
    Signal usual_signal = Signal::speech;  ///< The subcommand's default, after the model's.
};

/// Common to the subcommands that give a result for each recording.
struct FileOptions {
    std::vector<std::string> paths{};  ///< IN and OUT, or with `out_dir` any number of inputs
    std::optional<std::string> out_dir{};
    std::string format{};  ///< The extension in `out_dir`; empty for audio that follows its input
    std::optional<int> bits{};
    std::string plot{};  ///< Empty for none.
};

/// Where the noise can be heard alone, and where to keep what is learnt.
struct SampleOptions {
    std::string path{};
    std::optional<Pause> pause{};
    std::string save_model{};

    [[nodiscard]] bool is_given() const noexcept { return pause || !path.empty(); }
};

struct WhitenOptions {
    FileOptions files{};
    MethodOptions method{.name = "parnmf", .usual_signal = Signal::anything};
    SampleOptions sample{};
    std::optional<int> order{};
    std::optional<double> noise_dbfs{};
    bool link = false;
    bool zero_latency = false;
};

struct NoiseOptions {
    FileOptions files{};
    MethodOptions method{.name = "adaptive-nmf"};
    SampleOptions sample{};
    std::string presence{};
};

struct DetectOptions {
    FileOptions files{};
    MethodOptions method{.name = "adaptive-nmf"};
    SampleOptions sample{};
};

struct DirectionOptions {
    FileOptions files{};
    MethodOptions method{.name = "parnmf", .usual_signal = Signal::anything};
    SampleOptions sample{};
    std::string microphones_path{};
    double elevation_deg = 0;
    double speed_of_sound_m_s = speed_of_sound_in_air_m_s;
    bool no_tracking = false;
};

struct PitchOptions {
    FileOptions files{};
    MethodOptions method{.name = "parnmf"};
    SampleOptions sample{};
    std::optional<double> min_hz{};
    std::optional<double> max_hz{};
};

struct EnhanceOptions {
    FileOptions files{};
    MethodOptions method{.name = "adaptive-nmf"};
    SampleOptions sample{};
    std::optional<double> max_attenuation_db{};
    bool conventional = false;
    bool independent = false;
};

struct TrainOptions {
    std::string output{};
    std::vector<std::string> speech{};
    std::vector<std::string> noise{};
    std::optional<int> rate_hz{};
    bool combiner = false;
    std::optional<int> combiner_steps{};
    std::optional<double> combiner_rate{};
    std::optional<double> sample_share{};
    std::vector<std::string> events{};
    std::optional<Signal> signal{};
    Preset preset = Preset::standard;
    std::string start_path{};  ///< Empty to train codebooks and bases.
    bool from_scratch = false;
    bool resume = false;
    double save_every_s = 60;
};

/// Whatever is left empty takes the task's default.
struct EvaluateOptions {
    std::string task{};
    std::vector<std::string> speech{};
    std::vector<std::string> noise{};
    std::string clean{};  ///< With `noisy`, in place of `speech` and `noise`
    std::string noisy{};
    std::optional<int> rate_hz{};
    std::vector<double> snrs_db{};
    std::vector<std::string> methods{};
    Preset preset = Preset::standard;
    std::string model_path{};
    std::optional<Signal> signal{};
    std::optional<int> order{};
    bool conventional = false;
    std::string csv{};
    std::string plot{};
};

// Each throws `blanch::Error` on failure, and `UsageError` for options that do not go together.
void run_whiten(const WhitenOptions& options);
void run_noise(const NoiseOptions& options);
void run_detect(const DetectOptions& options);
void run_direction(const DirectionOptions& options);
void run_pitch(const PitchOptions& options);
void run_enhance(const EnhanceOptions& options);
void run_train(const TrainOptions& options);
void run_evaluate(const EvaluateOptions& options);

}  // namespace blanch::cli
