#pragma once

// Seeded synthetic signals with known answers.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <vector>

#include "blanch/core/random.hpp"
#include "blanch/core/types.hpp"

namespace blanch::test {

using Precisions = testing::Types<float, double>;

inline double decibels(double power_ratio) { return 10 * std::log10(power_ratio); }

template <Sample T>
std::vector<T> white_noise(std::size_t count, std::uint64_t seed = 1, double deviation = 1) {
    Random random(seed);
    std::vector<T> samples(count);
    for (T& sample : samples) sample = static_cast<T>(deviation * random.gaussian());
    return samples;
}

/// White noise through 1 / (1 + a1/z + a2/z²).
template <Sample T>
std::vector<T> coloured_noise(std::size_t count, std::uint64_t seed = 1, double deviation = 1,
                              double a1 = -1.2, double a2 = 0.5) {
    std::vector<T> samples = white_noise<T>(count, seed, deviation);
    for (std::size_t i = 2; i < count; ++i) {
        samples[i] = static_cast<T>(samples[i] - a1 * samples[i - 1] - a2 * samples[i - 2]);
    }
    return samples;
}

/// Vowel-like syllables of 0.25 s with gliding pitch, 0.15 s apart, at a power of about one.
template <Sample T>
std::vector<T> syllables(std::size_t count, double sample_rate_hz) {
    constexpr double pi = std::numbers::pi;
    std::vector<T> samples(count);
    double phase = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const double time_s = static_cast<double>(i) / sample_rate_hz;
        const double syllable = std::floor(time_s / 0.4);
        const double progress = (time_s - 0.4 * syllable) / 0.25;
        const double pitch_hz = 150 + 40 * std::sin(2.1 * syllable) - 30 * progress;
        phase += 2 * pi * pitch_hz / sample_rate_hz;
        if (progress >= 1) continue;
        double value = 0;
        for (int harmonic = 1; harmonic <= 16; ++harmonic) {
            const double first = (harmonic * pitch_hz - 500 - 150 * std::sin(syllable)) / 200;
            const double second = (harmonic * pitch_hz - 1600 - 500 * std::cos(syllable)) / 250;
            value += (1 / (1 + first * first) + 0.3 / (1 + second * second)) *
                     std::sin(harmonic * phase);
        }
        samples[i] = static_cast<T>(2 * std::sin(pi * progress) * value);
    }
    return samples;
}

/// `a + gain * b`, as long as `a`.
template <Sample T>
std::vector<T> mixed(std::vector<T> a, const std::vector<T>& b, double gain = 1) {
    for (std::size_t i = 0; i < a.size(); ++i) a[i] += static_cast<T>(gain) * b[i];
    return a;
}

template <Sample T>
std::vector<T> scaled(const std::vector<T>& signal, double gain) {
    return mixed(std::vector<T>(signal.size()), signal, gain);
}

template <Sample T>
double mean_power(std::span<const T> signal) {
    double energy = 0;
    for (const double sample : signal) energy += sample * sample;
    return energy / static_cast<double>(signal.size());
}

}  // namespace blanch::test
