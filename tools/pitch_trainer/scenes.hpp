#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "backgrounds.hpp"
#include "blanch/noise/any_estimator.hpp"
#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/noise/par_nmf_estimator.hpp"
#include "blanch/pitch/detail/scale_spectrum.hpp"
#include "blanch/pitch/pitch_whitener.hpp"
#include "blanch/spectral/stft.hpp"
#include "blanch/train/detail/sound_library.hpp"
#include "melody.hpp"
#include "plucked.hpp"

namespace blanch::detail::pitch_training {

/// What a tracker hears, at `pitch_rate_hz`, and what it should say.
struct Scene {
    Samples plain;
    Samples whitened;
    std::vector<float> f0_hz;
    std::optional<ScaleSpectrum::Levels> sample_levels;
};

/// Mixes speech or a melody with noise, and whitens that in one of the ways that users can choose.
class SceneMaker {
public:
    SceneMaker(std::vector<LabelledSound> speech, std::vector<Samples> noises, Random& random)
        : speech_(std::move(speech)), noises_(std::move(noises)) {
        synthetic::Shelf talkers;
        for (const LabelledSound& sound : speech_) talkers.add(sound.samples);
        for (int i = 0; i < 150; ++i) {
            babbles_.push_back(synthetic::babble(talkers, random));
            hums_.push_back(i % 2 == 0 ? synthetic::hum(random) : buzz(random));
            if (i % 3 == 0) engines_.push_back(engine(random));
            if (i % 5 != 0) continue;
            rumbles_.push_back(drumming(random));
            if (i % 2 == 0) rumbles_.push_back(synthetic::rumble(random));
            music_.push_back(synthetic::notes(random));
            unpitched_.push_back(synthetic::hiss(random));
            unpitched_.push_back(i % 2 == 0 ? synthetic::rustle(random)
                                            : synthetic::clatter(0.3, random));
        }
    }

    /// Of `frames` frames at most.
    Scene make(std::size_t frames, Random& random) {
        Scene scene;
        const double kind = random.uniform();
        const bool is_melody = kind < 0.5;
        const bool is_plucked = kind < 0.17;
        const bool is_noise = kind > 0.94;
        // A tone shows all that it has in a few seconds.
        if (is_melody && random.chance(0.8)) frames = frames / 3 + 50;
        if (random.chance(is_melody ? 0.2 : 0.35)) add_pause(1 + random.below(150U), scene);
        if (is_noise) add_pause(frames, scene);
        if (is_melody) {
            add_piece((is_plucked ? plucked_melody : melody)(frames, random), 0, 1, 1, frames,
                      scene);
        } else {
            add_talk(frames, scene, random);
        }
        scene.plain.resize(frames * pitch_hop);
        scene.f0_hz.resize(frames);
        colour(scene.plain, 0.5, random);
        if (random.chance(0.15)) reverberate(scene.plain, random.uniform(-20, -6), random);
        scene.plain = synthetic::normalised(std::move(scene.plain));
        add_noise(is_melody, is_noise, scene, random);

        const double whitener = random.uniform();
        scene.whitened = whitener < 0.6    ? run_aligned(standard_, scene.plain)
                         : whitener < 0.75 ? run_aligned(fast_, scene.plain)
                         : whitener < 0.88 ? run_aligned(classical_, scene.plain)
                                           : scene.plain;
        return scene;
    }

private:
    using AnyWhitener = Whitener<AnyEstimator<float>>;

    static void add_pause(std::size_t frames, Scene& scene) {
        scene.f0_hz.resize(scene.f0_hz.size() + frames);
        scene.plain.resize(scene.f0_hz.size() * pitch_hop);
    }

    /// Appends `frames` frames of a sound, from its frame `first`.
    static void add_piece(const LabelledSound& sound, std::size_t first, double speed, double gain,
                          std::size_t frames, Scene& scene) {
        const double available = static_cast<double>(sound.f0_hz.size() - first - 1) / speed;
        frames = std::min(frames, static_cast<std::size_t>(available));
        Samples piece = played(sound.samples, first * labelled_hop, speed, frames * pitch_hop);
        synthetic::taper(piece, 16, 16);
        for (const float sample : piece) scene.plain.push_back(static_cast<float>(gain) * sample);
        for (std::size_t t = 0; t < frames; ++t) {
            const auto source = to_size(std::lround(speed * static_cast<double>(t)));
            const float hz = sound.f0_hz[first + source];
            scene.f0_hz.push_back(hz > 0 ? static_cast<float>(speed) * hz : hz);
        }
    }

    /// One talker, or a conversation. Speed makes voices lower and higher than the corpus has.
    void add_talk(std::size_t frames, Scene& scene, Random& random) const {
        const double change_chance = synthetic::sometimes(random, 0.2, 0.7);
        const LabelledSound* talker = nullptr;
        double speed = 1;
        double gain = 1;
        while (scene.f0_hz.size() < frames) {
            if (talker == nullptr || random.chance(change_chance)) {
                talker = &speech_[random.below(speech_.size())];
                const double kind = random.uniform();
                speed = kind < 0.17   ? synthetic::log_uniform(random, 0.6, 0.85)
                        : kind < 0.72 ? synthetic::log_uniform(random, 0.85, 1.2)
                                      : synthetic::log_uniform(random, 1.3, 2.4);
                gain = synthetic::amplitude_of(random.uniform(-9, 9));
            }
            const std::size_t first = random.below(talker->f0_hz.size() * 2 / 3);
            add_piece(*talker, first, speed, gain, 150 + random.below(400U), scene);
            if (random.chance(0.3)) {
                add_pause(static_cast<std::size_t>(synthetic::log_uniform(random, 15, 400)), scene);
            }
        }
    }

    /// The filters are made for twice the rate that the samples have, so frequencies are doubled.
    static void colour(Samples& samples, double strength, Random& random) {
        const auto filter = [&](double chance, double low_hz, double high_hz,
                                synthetic::Keep keep) {
            if (!random.chance(strength * chance)) return;
            synthetic::cut_off(samples, 2 * synthetic::log_uniform(random, low_hz, high_hz), keep);
        };
        filter(0.3, 60, 450, synthetic::Keep::above);
        filter(0.15, 200, 450, synthetic::Keep::above);
        filter(0.15, 300, 3500, synthetic::Keep::below);
        if (!random.chance(0.6)) return;
        const auto bass = static_cast<float>(strength * random.uniform(-0.6, 4));
        const auto renewal = static_cast<float>(synthetic::log_uniform(random, 0.02, 0.5));
        float low = 0;
        for (float& sample : samples) sample += bass * (low += renewal * (sample - low));
    }

    static void reverberate(Samples& samples, double level_db, Random& random) {
        constexpr int echoes = 30;
        const Samples direct = samples;
        const double mean_delay = pitch_rate_hz * random.uniform(0.01, 0.06);
        const double gain = synthetic::amplitude_of(level_db) / std::sqrt(echoes);
        for (int echo = 0; echo < echoes; ++echo) {
            const auto delay = static_cast<std::size_t>(-mean_delay * std::log(random.uniform()));
            synthetic::add_at(samples, 8 + delay, direct, gain * random.gaussian());
        }
    }

    static Samples layer(const Samples& sound, std::size_t count, Random& random) {
        Samples samples = played(sound, random.below(sound.size() / 2),
                                 synthetic::log_uniform(random, 0.75, 1.3), count);
        colour(samples, 1, random);
        return synthetic::normalised(std::move(samples));
    }

    void add_noise(bool is_melody, bool is_alone, Scene& scene, Random& random) const {
        const std::size_t count = scene.plain.size();
        const bool has_sample = random.chance(0.12);
        Samples noise(count);
        const auto add = [&](const Samples& samples, double snr_db) {
            synthetic::add_at(noise, 0, samples, synthetic::amplitude_of(-snr_db));
        };
        const auto one_of = [&](const std::vector<Samples>& sounds) {
            return layer(sounds[random.below(sounds.size())], count, random);
        };
        // Colouring could turn these into noise of any kind, and far too loud.
        const auto bass_of = [&](const std::vector<Samples>& sounds) {
            const Samples& sound = sounds[random.below(sounds.size())];
            return synthetic::normalised(played(sound, random.below(sound.size()), 1, count));
        };
        const auto talker = [&] {
            Samples samples = layer(speech_[random.below(speech_.size())].samples, count, random);
            reverberate(samples, random.uniform(-5, 8), random);
            return synthetic::normalised(std::move(samples));
        };

        const double level = random.uniform();
        const double snr_db = (is_melody ? 6 : 0) + (level < 0.5    ? random.uniform(-7, 11)
                                                     : level < 0.77 ? random.uniform(11, 30)
                                                                    : random.uniform(30, 70));
        const bool is_favoured = random.chance(is_melody ? 0.25 : is_alone ? 0.4 : 0);
        const double kind = random.uniform();
        const auto& shelf = is_favoured  ? (is_melody ? unpitched_ : babbles_)
                            : kind < 0.5 ? noises_
                            : kind < 0.8 ? babbles_
                                         : unpitched_;
        if (level < 0.88 || has_sample) add(one_of(shelf), snr_db);
        if (random.chance(is_melody ? 0.22 : 0.1)) add(bass_of(rumbles_), random.uniform(-16, 8));
        const bool has_engine = random.chance(is_melody ? 0.04 : 0.12);
        if (has_engine) add(bass_of(engines_), (is_melody ? 10 : 0) + random.uniform(-8, 12));
        if (random.chance(is_melody ? 0.36 : 0.09)) {
            add(talker(), (is_melody ? 2 : std::max(snr_db, 2.0)) + random.uniform(0, 10));
        }
        const bool has_music = random.chance(is_melody ? 0.04 : 0.08);
        if (has_music) add(one_of(music_), std::max(snr_db, 2.0) + random.uniform(0, 10));
        const bool has_hum = random.chance(has_sample ? 0.6 : 0.16);
        if (has_hum) add(one_of(hums_), random.uniform(has_sample ? -10 : is_melody ? 8 : -1, 28));

        if (has_sample) {
            const Spectrum<float> psd =
                spectrogram<float>(noise, Framing::for_rate(pitch_rate_hz)).rowwise().mean();
            scene.sample_levels = ScaleSpectrum::levels_of(as_span(psd), pitch_rate_hz) +
                                  static_cast<float>(random.uniform(-1, 1));
        } else if (has_hum || has_music || has_engine) {
            // Until there is a voice above it, a tone is a pitch like any other.
            std::fill(scene.f0_hz.begin(),
                      std::ranges::find_if(scene.f0_hz, [](float hz) { return hz > 0; }),
                      unknown_pitch);
        }
        synthetic::add_at(scene.plain, 0, noise, 1);
    }

    std::vector<LabelledSound> speech_;
    std::vector<Samples> noises_;
    std::vector<Samples> babbles_;
    std::vector<Samples> hums_;
    std::vector<Samples> engines_;
    std::vector<Samples> rumbles_;
    std::vector<Samples> music_;
    std::vector<Samples> unpitched_;
    AnyWhitener standard_ = pitch_whitener(AnyEstimator(ParNmfEstimator<float>({pitch_rate_hz})));
    AnyWhitener fast_ =
        pitch_whitener(AnyEstimator(ParNmfEstimator<float>({pitch_rate_hz, Preset::fast})));
    AnyWhitener classical_ =
        pitch_whitener(AnyEstimator(MmseTracker<float>(Framing::for_rate(pitch_rate_hz))));
};

}  // namespace blanch::detail::pitch_training
