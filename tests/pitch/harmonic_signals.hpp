#pragma once

#include "support/signals.hpp"

namespace blanch::test {

inline constexpr int test_harmonics = 4;

/// Harmonics of equal amplitude and random phase, in white noise.
template <Sample T>
std::vector<T> noisy_harmonics(std::size_t count, double pitch_hz, double sample_rate_hz,
                               double snr_db, std::uint64_t seed = 1) {
    const double deviation = std::sqrt(0.5 * test_harmonics) * std::pow(10, -snr_db / 20);
    std::vector<T> samples = white_noise<T>(count, seed, deviation);
    Random phases(~seed);
    for (int harmonic = 1; harmonic <= test_harmonics; ++harmonic) {
        const double step = 2 * std::numbers::pi * harmonic * pitch_hz / sample_rate_hz;
        double phase = phases.uniform(0, 2 * std::numbers::pi);
        if (step >= std::numbers::pi) break;
        for (T& sample : samples) sample += static_cast<T>(std::sin(phase += step));
    }
    return samples;
}

/// The least deviation of an unbiased estimate of that pitch from one frame.
inline double cramer_rao_hz(int frame_size, double sample_rate_hz, double snr_db) {
    const double noise = 0.5 * test_harmonics * std::pow(10, -snr_db / 10);
    double leverage = 0;
    for (int harmonic = 1; harmonic <= test_harmonics; ++harmonic) leverage += harmonic * harmonic;
    return std::sqrt(24 * noise / (std::pow(frame_size, 3) * leverage)) * sample_rate_hz /
           (2 * std::numbers::pi);
}

}  // namespace blanch::test
