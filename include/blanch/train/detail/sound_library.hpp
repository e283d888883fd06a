#pragma once

#include "blanch/train/detail/recording.hpp"
#include "blanch/train/detail/synthetic_noise.hpp"

namespace blanch::detail::synthetic {

/// Many talkers at once.
inline Samples babble(const Shelf& speech, Random& random) {
    Samples out(length);
    for (auto talker = std::lround(log_uniform(random, 4, 40)); talker > 0; --talker) {
        const auto gain = static_cast<float>(amplitude_of(random.uniform(-6, 0)));
        const Samples& talk = speech.draw(random).narrow.samples;
        std::size_t at = random.below(talk.size());
        for (float& sample : out) {
            sample += gain * talk[at];
            if (++at == talk.size()) at = 0;
        }
    }
    return out;
}

/// What scenes are made of.
struct SoundLibrary {
    // The user's recordings.
    Shelf speech;
    Shelf events;
    Shelf noise;

    struct Made {
        Shelf song, events, babble, hiss, drone, rumble, hum, notes, clatter, crackle, rustle,
            rattle, repeated;
    } made;

    /// Makes the other kinds anew, in numbers that grow with `variety`, from 0 to 1.
    template <Lazy = float>
    void synthesise(double variety, Random& random) {
        made = {};
        // Played three times as fast, some made sounds also serve as full-band ones.
        const auto fill = [&](Shelf& shelf, int most, double wide_chance, const auto& make) {
            for (auto count = 1 + std::lround(variety * most); count > 0; --count) {
                const Samples samples = make(random);
                shelf.add(samples, random.chance(wide_chance) ? samples : Samples{});
            }
        };
        fill(made.song, 150, 0, song<>);
        fill(made.song, 40, 0, chant<>);
        fill(made.events, 700, 0.4, synthetic::events<>);
        fill(made.hiss, 6, 1, hiss);
        fill(made.drone, 80, 0.2, drone);
        fill(made.rumble, 60, 0, rumble);
        fill(made.hum, 100, 0.4, hum<>);
        fill(made.notes, 40, 0, notes<>);
        fill(made.rustle, 120, 0.5, rustle);
        fill(made.rattle, 80, 0.4, rattle);
        fill(made.repeated, 200, 0.2, repeated<>);
        fill(made.clatter, 100, 0.7,
             [](Random& r) { return clatter(log_uniform(r, 0.1, 1.2), r); });
        fill(made.crackle, 30, 0.7,
             [](Random& r) { return clatter(log_uniform(r, 0.01, 0.12), r); });
        if (!speech.empty())
            fill(made.babble, 120, 0, [&](Random& r) { return babble(speech, r); });
    }
};

}  // namespace blanch::detail::synthetic
