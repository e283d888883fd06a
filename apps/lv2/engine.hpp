#pragma once

// The library's processors as the plug-ins use them.

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "blanch/models/noise_print.hpp"

namespace blanch::lv2 {

inline constexpr std::size_t most_channels = 2;

using Inputs = std::span<const std::span<const float>>;
using Outputs = std::span<const std::span<float>>;

enum class Job { whiten, denoise };

/// Which plug-in it is, and at what rate it runs.
struct Setup {
    Job job;
    std::size_t channels;
    double sample_rate_hz;

    [[nodiscard]] std::size_t samples_in(double duration_s) const noexcept {
        return static_cast<std::size_t>(duration_s * sample_rate_hz);
    }
};

/// `blanch whiten` or `blanch enhance` for one signal to keep, on all channels.
class Engine {
public:
    virtual ~Engine() = default;

    virtual void process(Inputs in, Outputs out) noexcept = 0;
    virtual void reset() noexcept = 0;

    /// The whitener's `floor_db`, or the enhancer's `max_attenuation_db`.
    virtual void set_strength_db(double strength_db) noexcept = 0;

    /// The probability that the newest frame holds the signal, in any channel.
    [[nodiscard]] virtual float presence() const noexcept = 0;
    [[nodiscard]] virtual std::size_t latency() const noexcept = 0;
};

/// What was learnt: nothing, or a print for each estimator.
using NoisePrints = std::vector<NoisePrint>;

/// Fails for a sample that is too short or silent.
NoisePrints learn_prints(const Setup& setup, Inputs sample);

/// The values of the `signal` port.
enum class Keep { automatic, speech, anything };

/// An engine for each signal, so that the audio thread can change between them.
class Engines {
public:
    Engines() = default;

    /// Fails for a rate beyond the library's limits, and for a faulty print.
    Engines(const Setup& setup, const NoisePrints& prints);

    /// The automatic choice is the command's.
    [[nodiscard]] Engine& keeping(Keep keep) const noexcept;
    [[nodiscard]] bool know_noise() const noexcept { return know_noise_; }

private:
    std::unique_ptr<Engine> speech_;
    std::unique_ptr<Engine> anything_;
    bool know_noise_ = false;
    Keep usual_ = Keep::speech;
};

}  // namespace blanch::lv2
