#pragma once

// Made-up noises, for kinds that a small corpus lacks. Training colours them further.

#include "blanch/train/detail/synthetic_events.hpp"

namespace blanch::detail::synthetic {

inline Samples hiss(Random& random) { return white_noise(length, random); }

/// Steady noise in a band of any width, from a rumble to a whistling leak.
inline Samples drone(Random& random) {
    Samples out = white_noise(length, random);
    const double low_hz = log_uniform(random, 20, random.chance(0.5) ? 200 : 5000);
    const double high_hz = (std::min)(low_hz * log_uniform(random, 1.2, 12), 7900.0);
    for (int stage = 1 + random.below(4); stage > 0; --stage) {
        cut_off(out, low_hz, Keep::above);
        cut_off(out, high_hz, Keep::below);
    }
    return out;
}

/// Wind on a microphone, or its handling: mostly below any voice, in gusts or steadily.
inline Samples rumble(Random& random) {
    Samples out = white_noise(length, random);
    const double high_hz = log_uniform(random, 8, 110);
    for (int stage = 1 + random.below(2); stage > 0; --stage) cut_off(out, high_hz, Keep::below);
    Drift gusts(log_uniform(random, 0.5, 12), random);
    const double depth_db = sometimes(random, 0.7, random.uniform(2, 10));
    for (std::size_t i = 0; i < out.size(); ++i) {
        const double time_s = static_cast<double>(i) / rate_hz;
        out[i] *= static_cast<float>(amplitude_of(depth_db * gusts.at(time_s)));
    }
    return out;
}

/// Mains hum, a motor or a whine: steady partials over hiss.
template <Lazy = float>
Samples hum(Random& random) {
    Samples out = white_noise(length, random, amplitude_of(random.uniform(-45, -5)));
    const double mains_hz = (random.chance(0.5) ? 50 : 60) * (1 + random.below(2));
    const double fundamental_hz = random.chance(0.4) ? mains_hz : log_uniform(random, 30, 3000);
    const double slope = random.uniform(0, 1.5);
    const auto harmonics = static_cast<int>(log_uniform(random, 1, 60));
    const double waver = sometimes(random, 0.3, log_uniform(random, 0.001, 0.02));
    Drift drift(log_uniform(random, 0.2, 2), random);
    const Samples partials = harmonic_tone(
        length, harmonic_amplitudes(harmonics, slope, 8, random),
        [&](double t) { return fundamental_hz * (1 + waver * drift.at(t)); },
        [](double /*time_s*/) { return 1; });
    add_at(out, 0, normalised(partials), 1);
    return out;
}

/// Overlapping notes of fixed pitch, struck or held, as of music in the background.
template <Lazy = float>
Samples notes(Random& random) {
    Samples out = white_noise(length, random, amplitude_of(random.uniform(-55, -20)));
    const double spacing_s = log_uniform(random, 0.08, 0.6);
    const double decay_per_s = log_uniform(random, 2, 12);
    const double slope = random.uniform(0.3, 1.5);
    for (std::size_t at = 0; at < length; at += samples_in(spacing_s * random.below(3))) {
        const double note_hz = 65.4 * std::exp2(random.below(54) / 12.0);
        Samples note = harmonic_tone(
            samples_in(5 / decay_per_s), harmonic_amplitudes(10, slope, 5, random),
            [=](double /*time_s*/) { return note_hz; },
            [=](double t) { return std::exp(-decay_per_s * t); });
        add_at(out, at, note, random.uniform(0.3, 1));
    }
    return out;
}

/// Keys, knocks and clinks over hiss, this far apart on average.
inline Samples clatter(double spacing_s, Random& random) {
    Samples out = white_noise(length, random, amplitude_of(random.uniform(-45, -12)));
    const double usual_s = log_uniform(random, 0.008, 0.3);
    for (std::size_t at = 0; at < length; at += 1 + samples_in(2 * spacing_s * random.uniform())) {
        const double seconds = usual_s * log_uniform(random, 0.5, 2);
        const bool rings = random.chance(0.4);
        Samples sound = rings ? knock(seconds, random) : burst(seconds, random);
        if (!rings) decay(sound, 7);
        add_at(out, at, normalised(std::move(sound)), amplitude_of(random.uniform(-16, 0)));
    }
    return out;
}

/// Scraping, pouring and rattling: noise of rough texture that swells and dies, now and then.
inline Samples rustle(Random& random) {
    Samples out = white_noise(length, random, amplitude_of(random.uniform(-50, -25)));
    for (std::size_t at = 0; at < length; at += samples_in(log_uniform(random, 0.4, 4))) {
        Samples sound = normalised(burst(log_uniform(random, 0.1, 1.5), random));
        for (int mode = random.below(4); mode > 0; --mode) {
            Samples ringing = sound;
            resonate(ringing, log_uniform(random, 500, 7500), log_uniform(random, 20, 500));
            add_at(sound, 0, normalised(std::move(ringing)), random.uniform(0.2, 1));
        }
        Drift roughness(log_uniform(random, 15, 300), random);
        const double depth_db = random.uniform(2, 7);
        float gain = 1;
        for (std::size_t i = 0; i < sound.size(); ++i) {
            if (i % 16 == 0)
                gain = static_cast<float>(
                    amplitude_of(depth_db * roughness.at(static_cast<double>(i) / rate_hz)));
            sound[i] *= gain;
        }
        taper(sound, random.below(sound.size() / 2), sound.size() / 2);
        decay(sound, random.uniform(0, 3));
        add_at(out, at, normalised(std::move(sound)), amplitude_of(random.uniform(-15, 0)));
    }
    return out;
}

/// Hooves, a ratchet or a loose part: much the same knock, quickly and for seconds on end.
inline Samples rattle(Random& random) {
    Samples out = white_noise(length, random, amplitude_of(random.uniform(-45, -20)));
    const double period_s = log_uniform(random, 0.04, 0.4);
    const double jitter = log_uniform(random, 0.02, 0.6);
    const double spread_db = random.uniform(2, 14);
    std::vector<Samples> knocks(1 + random.below(std::size_t{4}));
    for (Samples& sound : knocks)
        sound = normalised(knock(log_uniform(random, 0.01, 0.25), random));
    for (std::size_t at = 0; at < length;) {
        const Samples& sound = knocks[random.below(knocks.size())];
        add_at(out, at, sound, amplitude_of(random.uniform(-spread_db, 0)));
        at += samples_in(period_s * (1 + random.uniform(-jitter, jitter)));
        if (random.chance(0.25 * period_s)) at += samples_in(random.uniform(0.5, 3));
    }
    return out;
}

/// An alarm or a machine: one short pattern, again and again.
template <Lazy = float>
Samples repeated(Random& random) {
    Samples out = white_noise(length, random, amplitude_of(random.uniform(-50, -20)));
    const bool beeps = random.chance(0.55);
    Samples pattern;
    for (int sounds = 1 + random.below(3); sounds > 0; --sounds) {
        const double seconds = log_uniform(random, 0.04, 0.7);
        const double pitch_hz = log_uniform(random, 400, 4000);
        Samples sound = beeps ? normalised(tone(seconds, pitch_hz, 1 + random.below(8), random))
                              : event(random);
        if (beeps) taper(sound, 40, 40);
        pattern.insert(pattern.end(), sound.begin(), sound.end());
        pattern.resize(pattern.size() + samples_in(log_uniform(random, 0.01, 0.6)));
    }
    for (std::size_t at = 0; at < length; at += pattern.size()) add_at(out, at, pattern, 1);
    return out;
}

}  // namespace blanch::detail::synthetic
