#pragma once

// Signals for the examples to work on.

#include <array>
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

/// Eight seconds of rumble that slowly swells. Far below it are a chirp at 2 s, a whistle at 3.5 s,
/// a click at 5 s and a falling call at 6.5 s.
inline std::vector<float> events_in_rumble(double rate_hz) {
    constexpr double pi = std::numbers::pi;
    struct Sweep {
        double start_s, length_s, from_hz, to_hz, amplitude;
    };
    constexpr std::array events{Sweep{2, 0.15, 3000, 5000, 0.02}, Sweep{3.5, 0.3, 2500, 2600, 0.03},
                                Sweep{5, 0.004, 2000, 7000, 0.1},
                                Sweep{6.5, 0.2, 6000, 4000, 0.03}};
    blanch::Random random(1);
    std::vector<float> samples(static_cast<std::size_t>(8 * rate_hz));
    double rumble = 0;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const double time_s = static_cast<double>(i) / rate_hz;
        rumble = 0.995 * rumble + 0.005 * (1 + time_s / 8) * random.gaussian();
        double sample = rumble;
        for (const Sweep& event : events) {
            const double age_s = time_s - event.start_s;
            const double progress = age_s / event.length_s;
            if (progress < 0 || progress > 1) continue;
            const double mean_hz = event.from_hz + (event.to_hz - event.from_hz) * progress / 2;
            sample += event.amplitude * std::sqrt(std::sin(pi * progress)) *
                      std::sin(2 * pi * mean_hz * age_s);
        }
        samples[i] = static_cast<float>(sample);
    }
    return samples;
}
