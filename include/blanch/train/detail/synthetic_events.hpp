#pragma once

// Made-up sounds that come and go: song, and events of many kinds. Training colours them further.

#include <array>

#include "blanch/train/detail/synthesis.hpp"

namespace blanch::detail::synthetic {

/// A held vowel: harmonics with vibrato, jitter and breath, through formants.
template <Lazy = float>
Samples vowel(double seconds, double f0_hz, Random& random) {
    const double vibrato = sometimes(random, 0.6, random.uniform(0, 0.05));
    const double vibrato_hz = random.uniform(4.5, 7);
    const double unsteadiness = log_uniform(random, 0.001, 0.008);
    const double scoop = sometimes(random, 0.4, random.uniform(-0.15, 0.08));
    const double shimmer = random.uniform(0.01, 0.15);
    Drift slow(4, random);
    Drift fast(35, random);
    Drift loudness(log_uniform(random, 2, 20), random);
    Samples samples = harmonic_tone(
        samples_in(seconds), harmonic_amplitudes(100, random.uniform(0.6, 1.6), 1.5, random),
        [&](double t) {
            return f0_hz *
                   (1 + vibrato * std::sin(turn * vibrato_hz * t) + scoop * std::exp(-15 * t) +
                    unsteadiness * (slow.at(t) + 0.5 * fast.at(t)));
        },
        [&](double t) { return 1 + shimmer * loudness.at(t); });
    add_at(samples, 0, white_noise(samples.size(), random), log_uniform(random, 0.0005, 0.03));
    constexpr std::array<std::array<double, 2>, 6> formants_hz{
        {{270, 900}, {850, 2350}, {2300, 3100}, {3200, 4000}, {4300, 5400}, {5800, 7200}}};
    for (const auto& [low, high] : std::span(formants_hz).first(3 + random.below(4U))) {
        resonate(samples, random.uniform(low, high), random.uniform(0.9, 2) * (50 + low / 20));
    }
    taper(samples, samples_in(log_uniform(random, 0.015, 0.15)),
          samples_in(log_uniform(random, 0.02, 0.2)));
    return normalised(std::move(samples));
}

template <Lazy = float>
Samples song(Random& random) {
    Samples out(length);
    const double centre_hz = log_uniform(random, 95, 900);
    for (std::size_t at = 0; at < length;) {
        const Samples note = vowel(log_uniform(random, 0.3, 8),
                                   centre_hz * std::exp2(random.uniform(-0.45, 0.45)), random);
        add_at(out, at, note, amplitude_of(random.uniform(-6, 0)));
        at += note.size() - samples_in(0.04) +
              samples_in(sometimes(random, 0.6, random.uniform(0, 0.9)));
    }
    return out;
}

/// Syllables without breath or jitter, to a strict beat: a synthetic voice, which is no alarm.
template <Lazy = float>
Samples chant(Random& random) {
    Samples out(length);
    const double centre_hz = log_uniform(random, 95, 280);
    const double beat_s = log_uniform(random, 0.2, 0.7);
    const double seconds = beat_s * random.uniform(0.45, 0.85);
    const int harmonics = 10 + random.below(25);
    for (std::size_t at = 0; at < length; at += samples_in(beat_s)) {
        const double start_hz = centre_hz * std::exp2(random.uniform(-0.4, 0.4));
        const double glide = random.uniform(-0.3, 0.2) / seconds;
        Samples note = harmonic_tone(
            samples_in(seconds), harmonic_amplitudes(harmonics, random.uniform(0, 0.8), 1, random),
            [=](double t) { return start_hz * (1 + glide * t); },
            [=](double t) { return std::sin(turn / 2 * t / seconds); });
        resonate(note, random.uniform(300, 850), random.uniform(100, 400));
        resonate(note, random.uniform(900, 2300), random.uniform(150, 500));
        add_at(out, at, normalised(std::move(note)), amplitude_of(random.uniform(-6, 0)));
    }
    return out;
}

/// A whistle, sweep, trill or note: `harmonics` partials on a pitch that may glide, arch and waver.
template <Lazy = float>
Samples tone(double seconds, double start_hz, int harmonics, Random& random) {
    const double glide = sometimes(random, seconds < 0.6 ? 0.7 : 0.4, random.uniform(-1.4, 1.4));
    const double arch = sometimes(random, 0.25, random.uniform(-2, 2.5));
    const double trill = sometimes(random, 0.2, log_uniform(random, 0.01, 0.3));
    const double waver = sometimes(random, 0.3, log_uniform(random, 0.003, 0.1));
    const double tremolo = sometimes(random, 0.25, random.uniform());
    const double trill_hz = log_uniform(random, 4, 120);
    Drift drift(log_uniform(random, 5, 100), random);
    const double slope = random.uniform(0, 1.8);
    return harmonic_tone(
        samples_in(seconds), harmonic_amplitudes(harmonics, slope, random.uniform(0, 6), random),
        [&](double t) {
            const double done = t / seconds;
            const double octaves = done * (glide + arch * (1 - done)) + waver * drift.at(t) +
                                   trill * std::sin(turn * trill_hz * t);
            return (std::min)(start_hz * std::exp2(octaves), 7800.0);
        },
        [&](double t) { return 1 + tremolo * std::cos(turn * trill_hz * t); });
}

/// Noise in a band of any width, with soft edges or steep ones.
inline Samples burst(double seconds, Random& random) {
    Samples samples = white_noise(samples_in(seconds), random);
    const double low_hz = log_uniform(random, 120, 5000);
    const double high_hz = (std::min)(low_hz * log_uniform(random, 1.2, 25), 7900.0);
    for (int stage = random.below(4); stage > 0; --stage) {
        cut_off(samples, low_hz, Keep::above);
        cut_off(samples, high_hz, Keep::below);
    }
    if (random.chance(0.25)) resonate(samples, low_hz, low_hz * log_uniform(random, 0.1, 2));
    return samples;
}

/// Something struck: a few modes or many, which die away within `seconds`.
inline Samples knock(double seconds, Random& random) {
    Samples samples(samples_in(seconds));
    for (auto mode = std::lround(log_uniform(random, 0.6, 25)); mode > 0; --mode) {
        add_partial(samples, log_uniform(random, 250, 7900), random.uniform(0.2, 1),
                    random.uniform(4, 9) / seconds, random);
    }
    return samples;
}

/// One event of any kind, with about unit power in its loudest frame.
template <Lazy = float>
Samples event(Random& random) {
    const double kind = random.uniform();
    const double seconds = random.chance(0.5)
                               ? log_uniform(random, 0.02, 0.5)
                               : random.uniform(0.1, 1.3) * (random.chance(0.2) ? 2 : 1);
    Samples samples;
    if (kind < 0.3) {
        samples =
            tone(seconds, log_uniform(random, 250, 7500), random.chance(0.75) ? 1 : 3, random);
    } else if (kind < 0.56) {
        samples = tone(seconds, log_uniform(random, 70, 1500), 3 + random.below(25), random);
        const double roughness = sometimes(random, 0.15, log_uniform(random, 0.03, 1));
        add_at(samples, 0, normalised(burst(seconds, random)), roughness);
    } else if (kind < 0.59) {
        samples = vowel(seconds + 0.05, log_uniform(random, 100, 1200), random);
    } else if (kind < 0.84) {
        samples = burst(log_uniform(random, random.chance(0.25) ? 0.002 : 0.03, 0.35), random);
    } else {
        samples = knock(log_uniform(random, 0.002, random.chance(0.65) ? 0.02 : 2), random);
    }
    const auto part = [&] {
        return static_cast<std::size_t>(static_cast<double>(samples.size()) *
                                        log_uniform(random, 0.003, 0.5));
    };
    if (kind < 0.84) {
        const std::size_t rise = part();
        taper(samples, rise, random.chance(0.5) ? rise : part());
        decay(samples, sometimes(random, 0.3, random.uniform(1, 6)));
    }
    samples.resize((std::max<std::size_t>)(samples.size(), 256));
    return normalised(std::move(samples));
}

/// Sparse events of many levels. Some repeat, as the syllables of a call do.
template <Lazy = float>
Samples events(Random& random) {
    Samples out(length);
    for (std::size_t at = 0; at < length;) {
        const Samples sound = event(random);
        const double gain = amplitude_of(random.uniform(-16, 0));
        const bool repeats = sound.size() < samples_in(0.4) && random.chance(0.25);
        const std::size_t gap = samples_in(log_uniform(random, 0.01, 0.3));
        for (int count = repeats ? 2 + random.below(6) : 1; count > 0; --count) {
            if (at + sound.size() < length) add_at(out, at, sound, gain * random.uniform(0.6, 1));
            at += sound.size() + gap;
        }
        at += samples_in(log_uniform(random, 0.2, 2.5));
    }
    return out;
}

}  // namespace blanch::detail::synthetic
