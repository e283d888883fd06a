#pragma once

// Made-up noises at 16 kHz, for kinds that a small corpus lacks. Training colours them further.

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <span>
#include <vector>

#include "blanch/core/random.hpp"
#include "blanch/core/types.hpp"

namespace blanch::detail::synthetic {

inline constexpr double rate_hz = 16'000;

/// Samples at `rate_hz`.
using Recording = std::vector<float>;

inline constexpr std::size_t length = 15 * static_cast<std::size_t>(rate_hz);

inline double amplitude_of(double decibels) noexcept { return std::pow(10.0, decibels / 20); }

/// Uniform on a logarithmic scale.
inline double log_uniform(Random& random, double low, double high) noexcept {
    return low * std::pow(high / low, random.uniform());
}

inline std::size_t samples_in(double seconds) noexcept {
    return static_cast<std::size_t>(seconds * rate_hz);
}

/// Scales to a mean power of one, unless the recording is silent.
inline Recording normalised(Recording recording) {
    const double energy =
        std::accumulate(recording.begin(), recording.end(), 0.0,
                        [](double total, double sample) { return total + sample * sample; });
    if (energy == 0) return recording;
    const double gain = std::sqrt(static_cast<double>(recording.size()) / energy);
    for (float& sample : recording) sample = static_cast<float>(gain * sample);
    return recording;
}

inline Recording hiss(Random& random, double amplitude = 1) {
    Recording recording(length);
    for (float& sample : recording) sample = static_cast<float>(amplitude * random.gaussian());
    return recording;
}

/// Adds a sinusoid that falls by `decay_per_s` nepers each second.
inline void add_partial(std::span<float> out, double hz, double amplitude, double decay_per_s,
                        Random& random) noexcept {
    if (hz >= 0.5 * rate_hz) return;
    constexpr double turn = 2 * std::numbers::pi;
    const std::complex<double> step = std::exp(std::complex(-decay_per_s, turn * hz) / rate_hz);
    std::complex<double> phasor = std::polar(amplitude, turn * random.uniform());
    for (float& sample : out) {
        sample += static_cast<float>(phasor.imag());
        phasor *= step;
    }
}

/// Mains hum or a motor: steady harmonics over hiss.
inline Recording hum(Random& random) {
    Recording recording = hiss(random, amplitude_of(random.uniform(-35, 0)));
    const double fundamental_hz = log_uniform(random, 40, 600);
    for (int harmonic = 1 + random.below(20); harmonic > 0; --harmonic) {
        add_partial(recording, harmonic * fundamental_hz, amplitude_of(random.uniform(-30, 0)), 0,
                    random);
    }
    return recording;
}

/// Overlapping notes of fixed pitch, as of music in the background.
inline Recording notes(Random& random) {
    Recording recording = hiss(random, amplitude_of(random.uniform(-45, -15)));
    const double spacing_s = log_uniform(random, 0.08, 0.6);
    const double decay_per_s = log_uniform(random, 1.5, 8);
    const double brightness = random.uniform(-1.5, -0.3);
    const std::size_t ringing = samples_in(5 / decay_per_s);
    for (std::size_t at = 0; at < length; at += samples_in(spacing_s * random.below(3))) {
        const double note_hz = 65.4 * std::exp2(random.below(48) / 12.0);
        const std::span note = std::span(recording).subspan(at, (std::min)(ringing, length - at));
        for (int harmonic = 1; harmonic <= 10; ++harmonic) {
            add_partial(note, harmonic * note_hz, random.uniform() * std::pow(harmonic, brightness),
                        decay_per_s, random);
        }
    }
    return recording;
}

/// Knocks and clinks over hiss.
inline Recording clatter(Random& random) {
    Recording recording = hiss(random, amplitude_of(random.uniform(-35, -12)));
    const double spacing_s = log_uniform(random, 0.1, 1.5);
    for (std::size_t at = 0; at < length; at += samples_in(2 * spacing_s * random.uniform())) {
        const double decay_per_s = log_uniform(random, 10, 150);
        const std::span knock =
            std::span(recording).subspan(at, (std::min)(samples_in(7 / decay_per_s), length - at));
        const double amplitude = amplitude_of(random.uniform(-20, 0));
        for (int mode = random.chance(0.5) ? 40 : 4; mode > 0; --mode) {
            add_partial(knock, log_uniform(random, 200, 8000), amplitude * random.uniform(),
                        decay_per_s, random);
        }
    }
    return recording;
}

/// Many talkers at once.
inline Recording babble(std::span<const Recording> speech, Random& random) {
    Recording recording(length);
    for (auto talker = std::lround(log_uniform(random, 5, 60)); talker > 0; --talker) {
        const auto gain = static_cast<float>(amplitude_of(random.uniform(-8, 0)));
        for (std::size_t at = 0; at < length;) {
            const Recording& clip = speech[random.below(speech.size())];
            for (std::size_t i = at == 0 ? random.below(clip.size()) : 0;
                 i < clip.size() && at < length; ++i) {
                recording[at++] += gain * clip[i];
            }
        }
    }
    return recording;
}

}  // namespace blanch::detail::synthetic
