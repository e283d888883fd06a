#pragma once

// The sounds that the gain of a noise print is fitted on, as successive DFTs at 16 kHz.

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>

#include "blanch/train/detail/sound_source.hpp"
#include "blanch/train/detail/synthetic_noise.hpp"

namespace blanch::tools {

using namespace detail::synthetic;

/// A frame in each column.
using Dfts = Eigen::ArrayXXcf;

/// One voice of a piece of music, bowed, blown or struck.
inline Samples melody(Random& random) {
    Samples out(length);
    const double beat_s = log_uniform(random, 0.12, 1.2);
    const double lowest_hz = log_uniform(random, 45, 500);
    const double decay_per_s = sometimes(random, 0.5, log_uniform(random, 0.7, 8));
    const double vibrato = sometimes(random, 0.4, log_uniform(random, 0.002, 0.02));
    const double breath = sometimes(random, 0.5, log_uniform(random, 0.001, 0.03));
    const double slope = random.uniform(0.6, 2.2);
    for (std::size_t at = 0; at < length;) {
        const double seconds = beat_s * (1 + random.below(3));
        const double hz = lowest_hz * std::exp2(random.below(19) / 12.0);
        Samples note = normalised(harmonic_tone(
            samples_in(seconds + 0.15), harmonic_amplitudes(40, slope, 4, random),
            [=](double t) { return hz * (1 + vibrato * std::sin(turn * 5.5 * t)); },
            [=](double t) { return std::exp(-decay_per_s * t); }));
        add_at(note, 0, white_noise(note.size(), random), breath);
        taper(note, samples_in(decay_per_s > 0 ? 0.003 : 0.05), samples_in(0.15));
        add_at(out, at, note, amplitude_of(random.uniform(-8, 0)));
        at += samples_in(seconds);
    }
    return out;
}

/// Two or three strokes of noise, again and again.
inline Samples machine(Random& random) {
    Samples cycle(samples_in(log_uniform(random, 0.15, 1.2)));
    for (int stroke = 2 + random.below(2); stroke > 0; --stroke) {
        const double hz = log_uniform(random, 150, 6000);
        Samples sound = white_noise(cycle.size(), random);
        resonate(sound, hz, hz * log_uniform(random, 0.02, 1));
        decay(sound, log_uniform(random, 3, 30));
        std::rotate(sound.begin(), sound.begin() + random.below(std::ssize(sound)), sound.end());
        add_at(cycle, 0, normalised(sound), random.uniform(0.3, 1));
    }
    Samples out = white_noise(length, random, amplitude_of(random.uniform(-35, -8)));
    for (std::size_t at = 0; at < length; at += cycle.size() + random.below(200U)) {
        add_at(out, at, cycle, random.uniform(0.7, 1));
    }
    return out;
}

struct Sounds {
    // Recordings.
    Shelf speech, music, calls, noise;
    // Made up.
    Shelf melodies, songs, events, hisses, hums, patterns;

    void synthesise(Random& random) {
        for (int i = 0; i < 120; ++i) {
            melodies.add(melody(random));
            if (i % 3 == 0) songs.add(song(random));
            if (i % 6 == 0) events.add(detail::synthetic::events(random));
            if (i % 12 == 0) hisses.add(hiss(random));
            if (i % 3 == 0) hums.add(hum(random));
            patterns.add(i % 3 == 0   ? repeated(random)
                         : i % 3 == 1 ? machine(random)
                                      : clatter(log_uniform(random, 0.06, 0.5), random));
        }
    }
};

inline Dfts played(const SoundSource<>::Setting& setting, Index frames, Random& random) {
    SoundSource<> source;
    source.start(setting, narrow_bins, random);
    Dfts dfts(narrow_bins, frames);
    SplitDft dft;
    for (Index frame = 0; frame < frames; ++frame) {
        std::fill_n(dft.real.begin(), narrow_bins, 0.0F);
        std::fill_n(dft.imaginary.begin(), narrow_bins, 0.0F);
        source.add_frame(1, dft);
        for (std::size_t bin = 0; bin < narrow_bins; ++bin) {
            dfts(detail::to_index(bin), frame) = {dft.real[bin], dft.imaginary[bin]};
        }
    }
    return dfts / std::sqrt(dfts.abs2().mean() + 1e-9F);
}

inline float random_gain(double low_db, double high_db, Random& random) noexcept {
    return static_cast<float>(amplitude_of(random.uniform(low_db, high_db)));
}

/// Speech, song, calls, events, or music of one to five parts.
inline Dfts wanted_sound(const Sounds& sounds, Index frames, Random& random) {
    const double room_s = sometimes(random, 0.5, log_uniform(random, 0.3, 2));
    const auto play = [&](const Shelf& shelf) {
        return played({.recording = &shelf.draw(random),
                       .speed = log_uniform(random, 0.75, 1.15),
                       .colour_strength = 0.8,
                       .reverberation_time_s = room_s,
                       .reverberation_db = random.uniform(-30, -8)},
                      frames, random);
    };
    const double kind = random.uniform();
    if (kind < 0.16) return play(sounds.speech);
    if (kind < 0.26) return play(sounds.songs);
    if (kind < 0.38) return play(sounds.calls);
    if (kind < 0.42) return play(sounds.events);
    const auto part = [&] { return play(random.chance(0.5) ? sounds.melodies : sounds.music); };
    Dfts music = part();
    for (int more = random.below(5); more > 0; --more)
        music += random_gain(-10, 0, random) * part();
    return music;
}

enum class NoiseKind { steady, wandering, recorded, structured };

/// Lets the level drift or jump, from frame `first` on.
inline void wander(Dfts& noise, Index first, Random& random) {
    const double spread_db = random.uniform(1.5, 6);
    const double changes_per_s = log_uniform(random, 0.25, 1.5);
    const bool jumps = random.chance(0.4);
    Drift drift(changes_per_s, random);
    double level_db = spread_db * random.gaussian();
    for (Index frame = first; frame < noise.cols(); ++frame) {
        const double hop_s = narrow_framing.hop_s();
        if (!jumps) level_db = spread_db * drift.at(hop_s * static_cast<double>(frame));
        if (jumps && random.chance(0.6 * changes_per_s * hop_s)) {
            level_db = spread_db * random.gaussian();
        }
        noise.col(frame) *= static_cast<float>(amplitude_of(level_db));
    }
}

/// Its first `sample_frames` are the user's sample.
inline Dfts noise_of(NoiseKind kind, const Sounds& sounds, Index sample_frames, Index frames,
                     Random& random) {
    const auto play = [&](const Shelf& shelf, double colour) {
        return played({.recording = &shelf.draw(random),
                       .speed = &shelf == &sounds.noise ? log_uniform(random, 0.8, 1.25) : 1,
                       .colour_strength = colour},
                      sample_frames + frames, random);
    };
    if (kind == NoiseKind::steady)
        return play(random.chance(0.7) ? sounds.hisses : sounds.hums, 1.5);
    if (kind == NoiseKind::recorded) return play(sounds.noise, 0.7);
    if (kind == NoiseKind::structured) return play(sounds.patterns, 0.7);
    const Index first = random.chance(0.5) ? sample_frames : 0;
    const auto source = [&] {
        Dfts noise = random.chance(0.7) ? play(sounds.hisses, 2) : play(sounds.noise, 0.7);
        wander(noise, first, random);
        return noise;
    };
    Dfts noise = source();
    if (random.chance(0.45)) noise += source();
    return noise;
}

}  // namespace blanch::tools
