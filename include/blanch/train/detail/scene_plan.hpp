#pragma once

// What happens in a random scene. The variety here is what lets a network trained on a few dozen
// noises serve on others, and each fault that it must not have is a case among these.

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

#include "blanch/train/detail/sound_library.hpp"
#include "blanch/train/detail/sound_source.hpp"

namespace blanch::detail::synthetic {

/// From `start_s` to `end_s` a level is changed by `change_db`.
struct Stretch {
    double start_s = 0;
    double end_s = 0;
    double change_db = 0;
    double fade_s = 0.016;

    [[nodiscard]] double decibels_at(double time_s) const noexcept {
        const double inside = (std::min)(time_s - start_s, end_s - time_s) / fade_s + 1;
        return start_s == end_s ? 0 : change_db * std::clamp(inside, 0.0, 1.0);
    }
};

/// A sound, and how its level moves.
struct Part {
    SoundSource<>::Setting sound{};
    double level_db = 0;
    double wander_db = 0;
    double wander_s = 1;
    Stretch first{};
    Stretch second{};
    double wanted_until_s = 0;  ///< A background that comes on is at first an event
};

struct ScenePlan {
    Part signal;
    /// Whether its level is against the whitened background, as a detector would see it.
    bool is_level_whitened = false;
    /// How far it then takes the background's colour, from 0 to 1.
    double leaning = 0;
    std::vector<Part> background;
    Stretch mute;  ///< Of the whole mixture, down to the dither
    double dither_db = 0;
    bool is_lively = false;  ///< The background has events of its own
};

class ScenePlanner {
public:
    ScenePlanner(const SoundLibrary& library, Signal signal, double seconds, Random& random)
        : library_(library),
          random_(random),
          seconds_(seconds),
          keeps_events_(signal == Signal::anything) {}

    /// A sample of the noise tells most where the noise has a pattern, so that is then more common.
    ScenePlan plan(bool has_sample) {
        ScenePlan scene;
        scene.background = {background(has_sample && chance(0.55) ? patterned() : any_noise())};
        plan_signal(scene);
        if (keeps_events_ && !is_lively_ && chance(0.25)) {
            scene.background.push_back(newcomer());
        } else if (chance(0.45)) {
            add_second_layer(scene);
        }
        if (keeps_events_ && is_lively_ && chance(0.6)) scene.background.push_back(bustle());
        if (!keeps_events_ && chance(0.08)) scene.background.push_back(rumble());
        if (chance(0.13)) {
            const bool leads_in = chance(0.45);
            const double start_s = leads_in ? -1 : some_time();
            const double end_s =
                leads_in ? log_uniform(random_, 0.02, 1) : start_s + log_uniform(random_, 0.1, 4);
            scene.mute = {start_s, end_s, chance(0.7) ? -140 : uniform(-70, -25),
                          chance(0.7) ? 0.016 : log_uniform(random_, 0.02, 0.5)};
        }
        scene.dither_db = (std::max)(scene.signal.level_db, 0.0) - uniform(50, 90);
        if (keeps_events_) scene.dither_db = (std::min)(scene.dither_db, -35.0);
        scene.is_lively = is_lively_;
        return scene;
    }

private:
    static constexpr double off_db = -140;

    bool chance(double probability) { return random_.chance(probability); }
    double uniform(double low, double high) { return random_.uniform(low, high); }
    double some_time() { return uniform(0.1, 0.85) * seconds_; }

    /// One of the shelves that have recordings, by their shares.
    const Shelf* choose(std::initializer_list<std::pair<double, const Shelf*>> shelves) {
        const Shelf* chosen = nullptr;
        double total = 0;
        for (const auto& [share, shelf] : shelves) {
            if (!shelf->empty() && share > 0 && chance(share / (total += share))) chosen = shelf;
        }
        return chosen;
    }

    void plan_signal(ScenePlan& scene) {
        const SoundLibrary::Made& made = library_.made;
        const double events = keeps_events_ ? 1 : 0;
        const Shelf* shelf = choose({{keeps_events_ ? 0.33 : 0.94, &library_.speech},
                                     {keeps_events_ ? 0.03 : 0.06, &made.song},
                                     {0.58 * events, &made.events},
                                     {0.05 * events, &library_.events}});
        const bool is_voice = shelf == &library_.speech || shelf == &made.song;
        const double widest_speed = is_voice ? 1.22 : 1.6;
        Part& part = scene.signal;
        part.sound = {
            .recording = &shelf->draw(random_),
            .speed = chance(0.4) ? 1 : log_uniform(random_, 0.95 / widest_speed, widest_speed),
            .colour_strength = uniform(0.2, 1.3),
            .reverberation_time_s = sometimes(random_, 0.15, uniform(0.1, 0.7)),
            .reverberation_db = uniform(-20, -2),
            .is_cleaned = shelf == &library_.events};
        if (keeps_events_) {
            scene.is_level_whitened = chance(0.8);
            scene.leaning = is_voice ? 0 : uniform(0.1, 0.9);
            part.level_db = chance(is_lively_ ? 0.93 : 0.7) ? uniform(-8, 11) : uniform(11, 40);
        } else {
            part.level_db = chance(0.9) ? uniform(-5, 22) : uniform(22, 60);
        }
        part.wander_db = uniform(0, 3);
        part.wander_s = 3;
        if (chance(0.55)) part.first = {-1, log_uniform(random_, 0.1, 3), off_db};
        if (chance(keeps_events_ && is_voice ? 0.7 : 0.3)) {
            const double start_s = some_time();
            part.second = {start_s, start_s + log_uniform(random_, 0.4, 6), off_db};
        }
    }

    const Shelf* patterned() {
        const SoundLibrary::Made& made = library_.made;
        return choose({{0.4, &made.repeated},
                       {0.12, &made.rattle},
                       {0.22, &library_.events},
                       {0.08, &made.clatter},
                       {0.08, &made.notes},
                       {0.1, &made.hum}});
    }

    const Shelf* any_noise() {
        const SoundLibrary::Made& made = library_.made;
        const double events = keeps_events_ ? 0 : 1;
        return choose({{keeps_events_ ? 0.54 : 0.48, &library_.noise},
                       {keeps_events_ ? 0.13 : 0.2, &made.babble},
                       {keeps_events_ ? 0.2 : 0.07, &made.hiss},
                       {keeps_events_ ? 0.08 : 0.04, &made.hum},
                       {keeps_events_ ? 0.03 : 0.01, &made.crackle},
                       {0.03, &made.notes},

                       {0.25 * events, &library_.events},
                       {0.04 * events, &made.clatter},
                       {0.02 * events, &made.rustle},
                       {0.01 * events, &made.rattle},
                       {0.015 * events, &made.repeated},
                       {0.015 * events, &made.events}});
    }

    Part background(const Shelf* shelf) {
        const SoundLibrary::Made& made = library_.made;
        const bool is_hiss = shelf == &made.hiss;
        is_lively_ =
            is_lively_ || shelf == &library_.noise || shelf == &made.babble || shelf == &made.notes;
        const bool is_recorded = shelf == &library_.noise || shelf == &library_.events;
        const double widest_speed = shelf == &made.babble ? 1.18 : 1.5;
        const bool has_room = !is_hiss && chance(is_recorded             ? 0.15
                                                 : shelf == &made.babble ? 0.7
                                                                         : 0.35);
        const double strength =
            is_hiss ? sometimes(random_, 0.65, uniform(0.5, 4)) : uniform(0.3, 2.2);
        Part part{.sound = {.recording = &shelf->draw(random_),
                            .speed = is_hiss || chance(0.3)
                                         ? 1
                                         : log_uniform(random_, 1 / widest_speed, widest_speed),
                            .colour_strength = strength,
                            .reverberation_time_s = has_room ? uniform(0.2, 1.2) : 0,
                            .reverberation_db = uniform(-10, 8)},
                  .wander_db = sometimes(random_, 0.3, uniform(0, 5)),
                  .wander_s = log_uniform(random_, 0.4, 5)};
        if (chance(0.08))
            part.first = {-1, some_time(), uniform(keeps_events_ ? -20 : -30, 15),
                          log_uniform(random_, keeps_events_ ? 0.1 : 0.016, 1)};
        return part;
    }

    /// A café or a street has clatter and talk of its own, which are part of its background.
    Part bustle() {
        const SoundLibrary::Made& made = library_.made;
        const Shelf* shelf = choose({{0.3, &made.clatter},
                                     {0.35, &made.rustle},
                                     {0.25, &made.rattle},
                                     {0.12, &library_.noise},
                                     {0.23, &library_.speech}});
        const bool has_room = shelf == &library_.speech || chance(0.6);
        return {.sound = {.recording = &shelf->draw(random_),
                          .speed = log_uniform(random_, 0.75, 1.4),
                          .colour_strength = 1.5,
                          .reverberation_time_s = has_room ? uniform(0.3, 1.2) : 0,
                          .reverberation_db = uniform(-2, 10)},
                .level_db = uniform(-18, 7),
                .wander_db = uniform(0, 6),
                .wander_s = log_uniform(random_, 0.5, 4)};
    }

    Part rumble() {
        return {.sound = {.recording = &library_.made.rumble.draw(random_)},
                .level_db = uniform(-5, 20)};
    }

    /// A fan or an engine that starts in a quiet place, at any level, and stays.
    Part newcomer() {
        const SoundLibrary::Made& made = library_.made;
        Part part =
            background(choose({{0.3, &library_.noise}, {0.25, &made.hiss}, {0.45, &made.drone}}));
        const double start_s = uniform(0.1, 0.5) * seconds_;
        part.level_db = uniform(-5, 28);
        part.second = {-1, start_s, off_db, chance(0.6) ? 0.016 : log_uniform(random_, 0.05, 0.4)};
        part.wanted_until_s = start_s + part.second.fade_s + 0.45;
        return part;
    }

    void add_second_layer(ScenePlan& scene) {
        Part part = background(any_noise());
        part.level_db = uniform(-20, 0);
        if (!library_.speech.empty() && chance(0.12)) {
            // A talker across the room, such as a television, is background too.
            part = {.sound = {.recording = &library_.speech.draw(random_),
                              .speed = log_uniform(random_, 0.85, 1.2),
                              .colour_strength = 1.5,
                              .reverberation_time_s = uniform(0.3, 0.9),
                              .reverberation_db = uniform(0, 10)},
                    .level_db = uniform(-5, 8)};
            if (!keeps_events_)
                part.level_db = (std::min)(part.level_db, scene.signal.level_db - 6);
        } else if (chance(0.15)) {
            // It comes on, goes off, or takes the first one's place.
            const double time_s = some_time();
            part.level_db = uniform(-8, 8);
            part.second = chance(0.7) ? Stretch{-1, time_s, off_db} : Stretch{time_s, 1e9, off_db};
            if (part.second.start_s < 0 && chance(0.4))
                scene.background[0].second = {time_s, 1e9, off_db};
        }
        scene.background.push_back(part);
    }

    const SoundLibrary& library_;
    Random& random_;
    double seconds_;
    bool keeps_events_;
    bool is_lively_ = false;
};

}  // namespace blanch::detail::synthetic
