#pragma once

// Mixtures of whole recordings, which may be too long to hold.

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "methods/method.hpp"

namespace blanch::cli {

/// What must be known of a recording before it is mixed.
struct MeasuredSpeech {
    MeasuredSpeech() = default;
    MeasuredSpeech(std::string file, int sample_rate_hz);

    [[nodiscard]] double duration_s() const noexcept {
        return static_cast<double>(length) / rate_hz;
    }

    std::string path{};
    int rate_hz = 0;
    std::size_t length = 0;
    double energy = 0;
};

/// A `Scene` that holds only one round of its noise, and reads its speech as it goes.
class StreamedScene {
public:
    /// Called with the index of an SNR, and the next block of that mixture.
    using Listener = std::function<void(std::size_t, std::span<const float>)>;

    StreamedScene(MeasuredSpeech speech, const std::string& noise_path);

    /// Mixes from start to end, at all these SNRs in parallel.
    void play(std::span<const double> snrs_db, const Listener& listener) const;

    /// Knows the noise of one mixture, as heard at this rate. It refers to the scene.
    [[nodiscard]] Estimator oracle(double snr_db, double heard_rate_hz) const;

    [[nodiscard]] int rate_hz() const noexcept { return speech_.rate_hz; }

private:
    class Oracle;

    void fill_with_noise(std::span<float> block, std::size_t start, double snr_db) const noexcept;

    MeasuredSpeech speech_;
    std::vector<float> noise_;
    double noise_energy_ = 0;  // Over the speech's length
};

}  // namespace blanch::cli
