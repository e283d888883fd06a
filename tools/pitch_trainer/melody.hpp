#pragma once

// Made-up song, instruments and test tones, whose pitch is known exactly.

#include <algorithm>
#include <cmath>
#include <vector>

#include "labelled_sound.hpp"

namespace blanch::detail::pitch_training {

/// The pitch and the level of a melody in each millisecond.
struct Contour {
    std::vector<double> hz;
    std::vector<double> level;
    std::vector<float> labels;
};

/// How one melody is played.
struct Manner {
    explicit Manner(Random& random) {
        using synthetic::log_uniform;
        using synthetic::sometimes;
        const double register_kind = random.uniform();
        centre_hz = register_kind < 0.55  ? log_uniform(random, 48, 1200)
                    : register_kind < 0.9 ? log_uniform(random, 24, 2800)
                                          : log_uniform(random, 24, 60);
        usual_s = random.chance(0.42) ? 30 : log_uniform(random, 0.15, 2.5);
        leap_semitones = random.uniform(2, 9);
        legato_chance = sometimes(random, 0.7, random.uniform(0, 2));
        dynamics_db = random.uniform(0, 14);
        glide_ms = log_uniform(random, 2, 50);
        attack_ms = log_uniform(random, 2, 50);
        decay_per_s = sometimes(random, usual_s < 30 ? 0.3 : 0.1, log_uniform(random, 0.4, 6));
        sweep_octaves_per_s = sometimes(random, 0.08, random.uniform(-1, 1));
        if (random.chance(0.6)) return;  // A machine
        vibrato = sometimes(random, 0.6, log_uniform(random, 0.004, 0.06));
        unsteadiness = log_uniform(random, 0.0005, 0.008);
        shimmer = log_uniform(random, 0.01, 0.2);
    }

    double centre_hz = 0;
    double usual_s = 0;
    double leap_semitones = 0;
    double legato_chance = 0;
    double dynamics_db = 0;
    double glide_ms = 0;
    double attack_ms = 0;
    double decay_per_s = 0;
    double sweep_octaves_per_s = 0;
    double vibrato = 0;
    double unsteadiness = 0;
    double shimmer = 0;
};

inline Contour contour_of(const Manner& manner, std::size_t milliseconds, Random& random) {
    const double vibrato_hz = random.uniform(4, 7.5);
    synthetic::Drift slow(4, random);
    synthetic::Drift fast(35, random);
    synthetic::Drift loudness(synthetic::log_uniform(random, 2, 20), random);
    Contour contour;
    double octaves = 0;
    double level = 0;
    while (contour.hz.size() < milliseconds) {
        // A leap to a harmonic or back is the hardest to follow.
        const double harmonic_leap = std::log2(2 + random.below(3)) * (octaves > 0 ? -1 : 1);
        double goal = random.chance(0.2) ? octaves + harmonic_leap
                                         : manner.leap_semitones * random.uniform(-1, 1) / 12;
        if (level < 0.02) octaves = goal;
        const double peak = synthetic::amplitude_of(-manner.dynamics_db * random.uniform());
        const double held_ms = 1000 * manner.usual_s * synthetic::log_uniform(random, 0.5, 2);
        const double rest_ms =
            random.chance(manner.legato_chance) ? 0 : synthetic::log_uniform(random, 40, 1200);
        for (int ms = 0; ms < held_ms + rest_ms && contour.hz.size() < milliseconds; ++ms) {
            const double t = 1e-3 * static_cast<double>(contour.hz.size());
            goal = std::clamp(goal + 1e-3 * manner.sweep_octaves_per_s, -2.0, 2.0);
            octaves += (goal - octaves) / manner.glide_ms;
            const double wanted =
                ms < held_ms ? peak * std::exp(-1e-3 * ms * manner.decay_per_s) : 0;
            level += (wanted - level) / manner.attack_ms;
            if (level < 1e-5) level = 0;
            const double waver = manner.vibrato * std::sin(synthetic::turn * vibrato_hz * t) +
                                 manner.unsteadiness * (slow.at(t) + 0.5 * fast.at(t));
            const double hz =
                std::clamp(manner.centre_hz * std::exp2(octaves) * (1 + waver), 23.0, 3800.0);
            if (contour.hz.size() % 10 == 0) {
                const double share = level / peak;
                contour.labels.push_back(share > 0.1    ? static_cast<float>(hz)
                                         : share > 1e-3 ? unknown_pitch
                                                        : 0);
            }
            contour.hz.push_back(hz);
            contour.level.push_back(level * (1 + manner.shimmer * loudness.at(t)));
        }
    }
    return contour;
}

/// A sine, a few partials, or many; some lack the even ones, or have a weak fundamental.
inline std::vector<float> instrument_timbre(int most_harmonics, Random& random) {
    const double kind = random.uniform();
    const int count = kind < 0.22 ? 1 : kind < 0.62 ? 2 + random.below(7) : most_harmonics;
    std::vector<float> amplitudes = synthetic::harmonic_amplitudes(
        count, synthetic::sometimes(random, 0.75, random.uniform(0, 2.2)),
        synthetic::sometimes(random, 0.6, random.uniform(0, 7)), random);
    if (random.chance(0.18)) {
        const auto gain = static_cast<float>(random.uniform(0, 0.2));
        for (std::size_t i = 1; i < amplitudes.size(); i += 2) amplitudes[i] *= gain;
    } else if (count > 3 && random.chance(0.25)) {
        amplitudes[0] *=
            static_cast<float>(synthetic::sometimes(random, 0.6, random.uniform(0, 0.2)));
    }
    return amplitudes;
}

inline LabelledSound melody(std::size_t frames, Random& random) {
    const Manner manner(random);
    const Contour contour = contour_of(manner, 10 * frames, random);
    const int harmonics = std::clamp(static_cast<int>(6000 / manner.centre_hz), 1, 60);
    const bool is_sung = manner.centre_hz < 1300 && random.chance(0.3);
    const auto millisecond = [](double t) { return static_cast<std::size_t>(1000 * t + 0.5); };
    Samples samples = synthetic::harmonic_tone(
        frames * labelled_hop,
        is_sung ? synthetic::harmonic_amplitudes(harmonics, random.uniform(0.5, 2), 1.5, random)
                : instrument_timbre(harmonics, random),
        [&](double t) { return contour.hz[millisecond(t)]; },
        [&](double t) { return contour.level[millisecond(t)]; });
    if (is_sung) {
        const double first_hz = random.uniform(250, 950);
        for (const double hz :
             {first_hz, random.uniform(first_hz + 250, 2400), random.uniform(2400, 3200)}) {
            synthetic::resonate(samples, hz, random.uniform(0.9, 2) * (50 + hz / 40));
        }
    }
    return {synthetic::normalised(std::move(samples)), contour.labels};
}

}  // namespace blanch::detail::pitch_training
