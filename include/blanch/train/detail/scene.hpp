#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "blanch/train/detail/sound_source.hpp"

namespace blanch::detail::synthetic {

/// What scenes are made of. Every recording has unit power and is at least a second long.
struct SoundLibrary {
    std::vector<Recording> speech;
    std::vector<Recording> noise;
    std::vector<Recording> babble;
    std::vector<Recording> artificial;
    std::vector<Recording> hiss;

    /// Makes the last three kinds anew.
    void synthesise(Random& random) {
        for (auto* shelf : {&babble, &artificial, &hiss}) shelf->clear();
        for (int i = 0; i < 24; ++i) {
            babble.push_back(normalised(synthetic::babble(speech, random)));
            const std::array makers{hum, notes, clatter};
            artificial.push_back(normalised(makers[to_size(i % 3)](random)));
        }
        for (int i = 0; i < 4; ++i) hiss.push_back(synthetic::hiss(random));
    }
};

/// A random mixture of a talker and a background, frame by frame, with the background known. The
/// variety here is what lets a network trained on a few dozen noises serve on others.
class Scene {
public:
    void start(const SoundLibrary& library, Random& random) {
        frame_ = 0;
        const bool has_room = random.chance(0.25);
        talker_.start({.playlist = library.speech,
                       .speed = random.chance(0.4) ? 1 : log_uniform(random, 0.8, 1.25),
                       .longest_pause_s = random.chance(0.35) ? 0 : log_uniform(random, 0.5, 8),
                       .reverberation_time_s = has_room ? random.uniform(0.1, 0.7) : 0,
                       .reverberation_db = random.uniform(-18, 0)},
                      random_colour(1, random), random);
        if (random.chance(0.6)) talker_.wait(log_uniform(random, 0.1, 3));
        const double snr_db = random.chance(0.85) ? random.uniform(-8, 25) : random.uniform(25, 50);
        talker_level_ = {.steady_db = snr_db, .wander_db = random.uniform(0, 4), .wander_s = 3};

        start_background(layers_[0], library, random);
        layer_count_ = random.chance(0.55) ? 2 : 1;
        if (layer_count_ == 2) start_second_layer(library, random);

        fade_ = {};
        if (random.chance(0.2)) {
            const double start_s = random.chance(0.75) ? 0 : random.uniform(1, 8);
            fade_ = {.start_s = start_s,
                     .rise_s = start_s + log_uniform(random, 0.005, 0.5),
                     .rise_time_s = log_uniform(random, 0.005, 0.3),
                     .depth_db = random.uniform(20, 90)};
        }
    }

    /// Writes the next frame's periodograms, for as many bins as the spectra have.
    void next(Spectrum<float>& mixture, Spectrum<float>& background, Random& random) {
        const double time_s = framing.time_s(frame_++);
        SplitDft dft;
        for (Layer& layer : std::span(layers_).first(layer_count_)) {
            layer.source.add_frame(layer.level.next(time_s, random), dft, random);
        }
        const float gain = fade_.power_gain(time_s - framing.time_s(0));
        const auto write = [&](Spectrum<float>& power) {
            // The floor stands for the quietest sound that any recording chain passes.
            power = gain * (dft.real.square() + dft.imaginary.square()).head(power.size()) + 1e-7F;
        };
        write(background);
        talker_.add_frame(talker_level_.next(time_s, random), dft, random);
        write(mixture);
    }

private:
    /// A level that wanders, and may step once.
    struct Level {
        double steady_db = 0;
        double wander_db = 0;
        double wander_s = 1;
        double step_time_s = 0;
        double before_step_db = 0;
        double after_step_db = 0;
        double wander = 0;

        float next(double time_s, Random& random) noexcept {
            const double pull = framing.hop_s() / wander_s;
            wander += std::sqrt(6 * pull) * random.uniform(-1, 1) - pull * wander;
            const double step_db = time_s < step_time_s ? before_step_db : after_step_db;
            return static_cast<float>(amplitude_of(steady_db + wander_db * wander + step_db));
        }
    };

    /// The whole mixture fades in, or drops out for a moment.
    struct Fade {
        double start_s = 0;
        double rise_s = 0;
        double rise_time_s = 1;
        double depth_db = 0;

        [[nodiscard]] float power_gain(double time_s) const noexcept {
            const double left = std::clamp(1 - (time_s - rise_s) / rise_time_s, 0.0, 1.0);
            return time_s < start_s ? 1 : static_cast<float>(amplitude_of(-2 * depth_db * left));
        }
    };

    struct Layer {
        SoundSource source;
        Level level;
    };

    static void start_background(Layer& layer, const SoundLibrary& library, Random& random) {
        const double kind = random.uniform();
        const std::vector<Recording>& shelf = kind < 0.6    ? library.noise
                                              : kind < 0.76 ? library.babble
                                              : kind < 0.88 ? library.artificial
                                                            : library.hiss;
        const bool is_hiss = &shelf == &library.hiss;
        const bool has_room = &shelf != &library.noise && !is_hiss && random.chance(0.7);
        layer.source.start({.playlist = std::span(shelf).subspan(random.below(shelf.size()), 1),
                            .speed = is_hiss || random.chance(0.3) ? 1
                                     : &shelf == &library.babble   ? log_uniform(random, 0.85, 1.2)
                                                                   : log_uniform(random, 0.6, 1.6),
                            .reverberation_time_s = has_room ? random.uniform(0.3, 1.2) : 0,
                            .reverberation_db = random.uniform(-3, 10)},
                           random_colour(random.uniform(0.5, is_hiss ? 4 : 2.5), random), random);
        layer.level = {.wander_db = random.chance(0.3) ? random.uniform(0, 5) : 0,
                       .wander_s = log_uniform(random, 0.5, 5)};
        if (random.chance(0.12)) {
            layer.level.step_time_s = random.uniform(1, 10);
            layer.level.before_step_db = random.uniform(-35, 15);
        }
    }

    void start_second_layer(const SoundLibrary& library, Random& random) {
        Layer& layer = layers_[1];
        if (random.chance(0.15)) {
            // A talker across the room, such as a television, is background too.
            layer.source.start({.playlist = library.speech,
                                .speed = log_uniform(random, 0.85, 1.2),
                                .reverberation_time_s = random.uniform(0.3, 0.9),
                                .reverberation_db = random.uniform(-2, 10)},
                               random_colour(1.5, random), random);
            const double level_db = random.uniform(-5, 10);
            layer.level = {.steady_db = (std::min)(level_db, talker_level_.steady_db - 3)};
            return;
        }
        start_background(layer, library, random);
        layer.level.steady_db = random.uniform(-18, 0);
        if (random.chance(0.3)) plan_switch(layers_[0].level, layer.level, random);
    }

    /// The second layer comes on, goes off, or takes the first one's place.
    static void plan_switch(Level& first, Level& second, Random& random) noexcept {
        constexpr double off_db = -80;
        const double time_s = random.uniform(1, 10);
        second = {.steady_db = random.uniform(-5, 10), .step_time_s = time_s};
        if (random.chance(0.5)) {
            second.before_step_db = off_db;
            first = {.steady_db = random.uniform(-20, 10),
                     .step_time_s = time_s,
                     .after_step_db = off_db};
        } else {
            (random.chance(0.65) ? second.before_step_db : second.after_step_db) = off_db;
            first.steady_db = random.uniform(-15, 0);
        }
    }

    SoundSource talker_;
    Level talker_level_;
    Fade fade_;
    std::array<Layer, 2> layers_;
    std::size_t layer_count_ = 1;
    std::int64_t frame_ = 0;
};

}  // namespace blanch::detail::synthetic
