#pragma once

// A signal for the examples to work on.

#include <blanch/core/random.hpp>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

/// Five seconds of rumbling noise, with a voice that hums twice a second.
inline std::vector<float> voice_in_rumble(double rate_hz) {
    constexpr double pi = std::numbers::pi;
    blanch::Random random(1);
    std::vector<float> samples(static_cast<std::size_t>(5 * rate_hz));
    double rumble = 0;
    double phase = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const double time_s = static_cast<double>(i) / rate_hz;
        rumble = 0.95 * rumble + 0.01 * random.gaussian();
        phase += 2 * pi * (160 + 30 * std::sin(5 * time_s)) / rate_hz;
        double voice = 0;
        for (int harmonic = 1; harmonic <= 8; ++harmonic) {
            voice += 0.1 * std::sin(harmonic * phase) / harmonic;
        }
        samples[i] = static_cast<float>(rumble + voice * std::fmax(std::sin(4 * pi * time_s), 0));
    }
    return samples;
}
