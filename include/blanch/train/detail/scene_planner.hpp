#pragma once

// Draws random scenes. The variety here is what lets a network trained on a few dozen noises serve
// on others, and each fault that it must not have is a case among these.

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "blanch/train/detail/scene_plan.hpp"
#include "blanch/train/detail/sound_library.hpp"

namespace blanch::detail::synthetic {

class ScenePlanner {
public:
    ScenePlanner(const SoundLibrary& library, Signal signal, double seconds, Random& random)
        : library_(library),
          random_(random),
          seconds_(seconds),
          keeps_events_(signal == Signal::anything) {}

    ScenePlan plan(bool has_sample) {
        ScenePlan scene = keeps_events_ ? scene_with_events() : scene_with_a_voice(has_sample);
        if (chance(0.13)) scene.mute = mute();
        scene.is_lively = is_lively_;
        return scene;
    }

private:
    static constexpr double off_db = -140;
    static constexpr double never_s = 1e9;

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

    ScenePlan scene_with_a_voice(bool has_sample) {
        // A sample of the noise tells most where the noise has a pattern.
        const Shelf* noise = has_sample && chance(0.6) ? patterned() : any_noise();
        ScenePlan scene{
            .signal = wanted(choose({{0.94, &library_.speech}, {0.06, &library_.made.song}})),
            .background = {background(noise)}};
        Part& voice = scene.signal;
        voice.level_db = chance(0.9) ? uniform(-5, 22) : uniform(22, 60);
        // Reverberation alone must not make a talker noise: it takes a nearer one.
        const bool is_far = chance(0.06);
        if (is_far) {
            voice.sound.reverberation_time_s = uniform(0.3, 1.1);
            voice.sound.reverberation_db = uniform(-2, 11);
            voice.level_db = uniform(5, 35);
        }
        if (!is_far && chance(0.11)) {
            add_television(scene);
        } else if (chance(0.42)) {
            add_second_layer(scene);
        }
        if (chance(0.2)) add_reply(scene);
        if (chance(0.08)) scene.background.push_back(rumble());
        scene.dither_db = (std::max)(voice.level_db, 0.0) - uniform(50, 90);
        return scene;
    }

    ScenePlan scene_with_events() {
        const Shelf* shelf = choose({{0.33, &library_.speech},
                                     {0.03, &library_.made.song},
                                     {0.58, &library_.made.events},
                                     {0.05, &library_.events}});
        ScenePlan scene{.signal = wanted(shelf),
                        .is_level_whitened = chance(0.8),
                        .leaning = is_voice(shelf) ? 0 : uniform(0.1, 0.9),
                        .background = {background(any_noise())}};
        scene.signal.level_db = chance(is_lively_ ? 0.93 : 0.7) ? uniform(-8, 11) : uniform(11, 40);
        if (!is_lively_ && chance(0.25)) {
            scene.background.push_back(newcomer());
        } else if (!library_.speech.empty() && chance(0.054)) {
            scene.background.push_back(distant_talker(uniform(-5, 8)));
        } else if (chance(0.42)) {
            add_second_layer(scene);
        }
        if (is_lively_ && chance(0.6)) scene.background.push_back(bustle());
        scene.dither_db =
            (std::min)((std::max)(scene.signal.level_db, 0.0) - uniform(50, 90), -35.0);
        return scene;
    }

    [[nodiscard]] bool is_voice(const Shelf* shelf) const noexcept {
        return shelf == &library_.speech || shelf == &library_.made.song;
    }

    SoundSource<>::Setting near_sound(const Shelf* shelf) {
        const double widest_speed = is_voice(shelf) ? 1.22 : 1.6;
        return {.recording = &shelf->draw(random_),
                .speed = chance(0.4) ? 1 : log_uniform(random_, 0.95 / widest_speed, widest_speed),
                .colour_strength = uniform(0.2, 1.3),
                .reverberation_time_s = sometimes(random_, 0.15, uniform(0.1, 0.7)),
                .reverberation_db = uniform(-20, -2),
                .is_cleaned = shelf == &library_.events};
    }

    Part wanted(const Shelf* shelf) {
        Part part{.sound = near_sound(shelf), .wander_db = uniform(0, 3), .wander_s = 3};
        if (chance(0.55)) part.first = {-1, log_uniform(random_, 0.1, 3), off_db};
        if (chance(keeps_events_ && is_voice(shelf) ? 0.7 : 0.3)) {
            const double start_s = some_time();
            part.second = {start_s, start_s + log_uniform(random_, 0.4, 6), off_db};
        }
        return part;
    }

    /// Someone else in the same room takes a turn, often more softly.
    void add_reply(ScenePlan& scene) {
        const double start_s = some_time();
        const double end_s = start_s + log_uniform(random_, 1, 10);
        scene.signal.second = {start_s - uniform(0, 0.6), end_s, off_db};
        Part& reply = scene.reply.emplace(scene.signal);
        reply.sound = near_sound(&library_.speech);
        reply.sound.reverberation_time_s = scene.signal.sound.reverberation_time_s;
        reply.sound.reverberation_db = scene.signal.sound.reverberation_db + uniform(-3, 4);
        const double least_db = (std::max)(scene.background.back().level_db, -5.0);
        reply.level_db = (std::max)(reply.level_db + uniform(-14, 8), least_db);
        reply.first = {-1, start_s, off_db};
        reply.second = {end_s, never_s, off_db};
    }

    Part distant_talker(double level_db) {
        return {.sound = {.recording = &library_.speech.draw(random_),
                          .speed = log_uniform(random_, 0.85, 1.2),
                          .colour_strength = 1.7,
                          .reverberation_time_s = uniform(0.25, 0.9),
                          .reverberation_db = uniform(-1, 10)},
                .level_db = level_db};
    }

    /// A talker across the room, above the rest of the background and below the wanted voice.
    void add_television(ScenePlan& scene) {
        const Part talker = distant_talker(scene.signal.level_db - uniform(1, 17));
        scene.background[0].level_db = (std::min)(talker.level_db - uniform(-4, 20), 0.0);
        scene.background.push_back(talker);
    }

    Stretch mute() {
        const bool leads_in = chance(0.45);
        const double start_s = leads_in ? -1 : some_time();
        const double end_s =
            leads_in ? log_uniform(random_, 0.02, 1) : start_s + log_uniform(random_, 0.1, 4);
        return {start_s, end_s, chance(0.7) ? off_db : uniform(-70, -25),
                chance(0.7) ? 0.016 : log_uniform(random_, 0.02, 0.5)};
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
        if (keeps_events_) {
            return choose({{0.54, &library_.noise},
                           {0.13, &made.babble},
                           {0.2, &made.hiss},
                           {0.08, &made.hum},
                           {0.03, &made.crackle},
                           {0.03, &made.notes}});
        }
        return choose({{0.48, &library_.noise},
                       {0.2, &made.babble},
                       {0.07, &made.hiss},
                       {0.04, &made.hum},
                       {0.01, &made.crackle},
                       {0.03, &made.notes},
                       {0.25, &library_.events},
                       {0.04, &made.clatter},
                       {0.02, &made.rustle},
                       {0.01, &made.rattle},
                       {0.015, &made.repeated},
                       {0.015, &made.events}});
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
        if (chance(0.15)) {
            // It comes on, goes off, or takes the first one's place.
            const double time_s = some_time();
            part.level_db = uniform(-8, 8);
            part.second =
                chance(0.7) ? Stretch{-1, time_s, off_db} : Stretch{time_s, never_s, off_db};
            if (part.second.start_s < 0 && chance(0.4))
                scene.background[0].second = {time_s, never_s, off_db};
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
