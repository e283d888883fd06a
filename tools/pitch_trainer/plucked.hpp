#pragma once

// Made-up strings and bars, plucked or struck. Their notes die away, and may ring on under the
// next. A few are sustained instead, and overlap only while one is released.

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "melody.hpp"

namespace blanch::detail::pitch_training {

class PluckedInstrument {
public:
    explicit PluckedInstrument(Random& random)
        : timbre_(random.chance(0.4) ? instrument_timbre(most_partials, random)
                                     : string_timbre(random)),
          stiffness_(synthetic::sometimes(random, 0.7, synthetic::log_uniform(random, 2e-5, 8e-4))),
          decay_per_s_(synthetic::sometimes(random, 0.8, synthetic::log_uniform(random, 0.25, 4))),
          damping_(synthetic::log_uniform(random, 0.02, 0.8)),
          thump_(synthetic::log_uniform(random, 0.02, 1)) {}

    [[nodiscard]] bool sustains() const noexcept { return decay_per_s_ == 0; }

    /// It starts at a power of about one.
    [[nodiscard]] Samples note(double hz, double seconds, Random& random) const {
        Samples samples(synthetic::samples_in(seconds));
        double power = 0;
        double number = 0;
        for (const float usual : timbre_) {
            ++number;
            // A stiff string's partials run sharp.
            const double partial_hz = number * hz * std::sqrt(1 + stiffness_ * number * number);
            if (partial_hz > 0.5 * pitch_rate_hz) break;
            const double amplitude = usual * synthetic::amplitude_of(3 * random.gaussian());
            const double decay = decay_per_s_ * (1 + damping_ * (number - 1));
            synthetic::add_partial(samples, partial_hz, amplitude,
                                   decay * synthetic::log_uniform(random, 0.6, 1.6), random);
            power += amplitude * amplitude / 2;
        }
        const auto gain = static_cast<float>(1 / (std::sqrt(power) + 1e-9));
        for (float& sample : samples) sample *= gain;
        Samples thump = synthetic::white_noise(synthetic::samples_in(0.1), random);
        synthetic::resonate(thump, synthetic::log_uniform(random, 90, 900), 150);
        synthetic::decay(thump, 5);
        synthetic::add_at(samples, 0, synthetic::normalised(std::move(thump)), 0.4 * thump_);
        return samples;
    }

private:
    static constexpr int most_partials = 24;

    /// The place of the pluck leaves gaps, and a small body radiates little of the fundamental.
    static std::vector<float> string_timbre(Random& random) {
        std::vector<float> amplitudes =
            synthetic::harmonic_amplitudes(most_partials, random.uniform(0.7, 2.4), 3, random);
        const double step = synthetic::turn / 2 * random.uniform(0.08, 0.35);
        double angle = 0;
        for (float& amplitude : amplitudes)
            amplitude *= static_cast<float>(std::sin(angle += step));
        amplitudes[0] *= static_cast<float>(
            synthetic::amplitude_of(synthetic::sometimes(random, 0.5, random.uniform(-24, 0))));
        return amplitudes;
    }

    std::vector<float> timbre_;
    double stiffness_;
    double decay_per_s_;
    double damping_;
    double thump_;
};

/// The label is the newest note, for as long as it can be heard.
inline LabelledSound plucked_melody(std::size_t frames, Random& random) {
    // Notes at simple ratios are the hardest, since together they repeat at a lower pitch.
    constexpr std::array intervals{0, 1, 2, 2, 3, 4, 5, 5, 7, 7, 9, 12};
    const PluckedInstrument instrument(random);
    const double centre_hz = synthetic::log_uniform(random, 60, 800);
    const double usual_s = synthetic::log_uniform(random, 0.2, 1);
    const double overlap =
        synthetic::sometimes(random, instrument.sustains() ? 0 : 0.8, random.uniform(0.3, 2.5));
    const double attack_s =
        instrument.sustains() ? synthetic::log_uniform(random, 0.005, 0.1) : 0.002;
    const double rest_chance = synthetic::sometimes(random, 0.4, 0.25);
    const double release_s = synthetic::log_uniform(random, 0.01, 0.3);

    LabelledSound sound{Samples(frames * labelled_hop), std::vector<float>(frames)};
    const auto power_in = [](const Samples& samples, std::size_t frame) {
        const auto piece = std::span(samples).subspan(frame * labelled_hop, labelled_hop);
        return energy_of(piece) / labelled_hop;
    };
    int semitones = 0;
    for (std::size_t start = 0; start < frames;) {
        const bool falls = random.chance(0.5 + semitones / 24.0);
        semitones += intervals[random.below(intervals.size())] * (falls ? -1 : 1);
        const double hz = centre_hz * std::exp2(semitones / 12.0);
        const double held_s = usual_s * synthetic::log_uniform(random, 0.5, 2);
        Samples note = instrument.note(hz, held_s + overlap * usual_s + release_s, random);
        synthetic::taper(note, synthetic::samples_in(attack_s), synthetic::samples_in(release_s));
        const double gain = synthetic::amplitude_of(random.uniform(-5, 0));
        for (std::size_t t = 0; t < std::min(note.size() / labelled_hop, frames - start); ++t) {
            const double least = 0.005 + 0.15 * power_in(sound.samples, start + t) / (gain * gain);
            sound.f0_hz[start + t] =
                power_in(note, t) > least ? static_cast<float>(hz) : unknown_pitch;
        }
        synthetic::add_at(sound.samples, start * labelled_hop, note, gain);
        const double rest_s = synthetic::sometimes(random, rest_chance, random.uniform(0, 1));
        start += static_cast<std::size_t>((held_s + rest_s) * pitch_frames_per_s);
    }
    sound.samples = synthetic::normalised(std::move(sound.samples));
    return sound;
}

}  // namespace blanch::detail::pitch_training
