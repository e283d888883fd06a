#pragma once

// The made-up backgrounds that only a pitch tracker needs.

#include "blanch/train/detail/synthetic_noise.hpp"
#include "labelled_sound.hpp"

namespace blanch::detail::pitch_training {

/// A tone that never changes.
inline Samples buzz(Random& random) {
    const double hz = synthetic::log_uniform(random, 50, 300);
    return synthetic::harmonic_tone(
        3 * synthetic::length,
        synthetic::harmonic_amplitudes(static_cast<int>(4000 / hz), random.uniform(0.3, 1.8),
                                       random.uniform(0, 4), random),
        [=](double /*time_s*/) { return hz; }, [](double /*time_s*/) { return 1; });
}

/// An idling engine: low, unsteady, dull and rough.
inline Samples engine(Random& random) {
    const double hz = synthetic::log_uniform(random, 22, 90);
    const double waver = synthetic::log_uniform(random, 0.003, 0.05);
    synthetic::Drift drift(synthetic::log_uniform(random, 0.3, 4), random);
    Samples samples = synthetic::normalised(synthetic::harmonic_tone(
        synthetic::length, synthetic::harmonic_amplitudes(12, random.uniform(0, 1.5), 8, random),
        [&](double time_s) { return hz * (1 + waver * drift.at(time_s)); },
        [](double /*time_s*/) { return 1; }));
    synthetic::add_at(samples, 0, synthetic::hiss(random), synthetic::log_uniform(random, 0.5, 8));
    synthetic::cut_off(samples, synthetic::log_uniform(random, 80, 300), synthetic::Keep::below);
    return samples;
}

/// Steady noise below the formants, as in a vehicle.
inline Samples drumming(Random& random) {
    Samples samples = synthetic::hiss(random);
    const double hz = synthetic::log_uniform(random, 40, 200);
    for (int stage = 1 + random.below(2); stage > 0; --stage) {
        synthetic::cut_off(samples, hz, synthetic::Keep::below);
    }
    return samples;
}

}  // namespace blanch::detail::pitch_training
