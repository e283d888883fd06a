#pragma once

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

}  // namespace blanch::detail::pitch_training
