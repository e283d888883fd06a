#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "blanch/noise/noise_print_learner.hpp"
#include "blanch/train/detail/scene_plan.hpp"

namespace blanch::detail::synthetic {

/// Plays a `ScenePlan` frame by frame, with its parts known.
template <Lazy = float>
class Scene {
public:
    void start(ScenePlan plan, int bins, Random& random) {
        plan_ = std::move(plan);
        bins_ = bins;
        frame_ = 0;
        Spectrum<float> mean_noise = Spectrum<float>::Zero(bins);
        for (std::size_t i = 0; i < plan_.background.size(); ++i) {
            layers_[i].start(plan_.background[i], bins, random);
            if (plan_.background[i].wanted_until_s > 0) continue;
            mean_noise += power_of(plan_.background[i].level_db) * layers_[i].source.mean_power();
        }
        signal_.start(plan_.signal, bins, random);
        if (plan_.reply) reply_.start(*plan_.reply, bins, random);
        Spectrum<float> signal_power = signal_.source.mean_power();
        if (plan_.is_level_whitened) {
            const Spectrum<float> background = envelope(mean_noise);
            Spectrum<float> tint = background.pow(static_cast<float>(plan_.leaning));
            tint /= (signal_power * tint / background).mean();
            signal_.source.tint(tint.sqrt());
            signal_power *= tint;
        }
        const auto low_band_mean = [&](const Spectrum<float>& power) {
            return power.head((std::min)(bins, narrow_bins)).mean();
        };
        signal_power_ = power_of(plan_.signal.level_db) * low_band_mean(signal_power);
        const float scale = 1 / (signal_power_ + low_band_mean(mean_noise));
        amplitude_ = std::sqrt(scale);
        signal_power_ *= scale;
        dither_ = white_noise(3'000, random);
    }

    /// Periodograms of the background alone, from before the scene, at a level that is off by
    /// `error_db`. A second layer is sometimes missing.
    Matrix<float> noise_sample(Index frames, double error_db, Random& random) {
        const std::size_t layers = random.chance(0.85) ? plan_.background.size() : 1;
        Matrix<float> periodograms(bins_, frames);
        for (Index frame = 0; frame < frames; ++frame) {
            SplitDft dft;
            for (std::size_t i = 0; i < layers; ++i) {
                const double level_db = plan_.background[i].level_db + error_db;
                layers_[i].source.add_frame(amplitude_ * static_cast<float>(amplitude_of(level_db)),
                                            dft);
            }
            const float dither = amplitude_ * amplitude_ * power_of(plan_.dither_db + error_db);
            for (std::size_t bin = 0; bin < to_size(bins_); ++bin) {
                periodograms(to_index(bin), frame) = dft.real[bin] * dft.real[bin] +
                                                     dft.imaginary[bin] * dft.imaginary[bin] +
                                                     dither;
            }
        }
        return periodograms;
    }

    [[nodiscard]] bool is_lively() const noexcept { return plan_.is_lively; }

    /// The background's share of the mixture's long-term power.
    [[nodiscard]] float noise_share() const noexcept { return 1 - signal_power_; }

    void next(subbands::FrameTruth& truth, Random& random) {
        const double time_s = narrow_framing.hop_s() * static_cast<double>(frame_++);
        const auto gain =
            amplitude_ * static_cast<float>(amplitude_of(plan_.mute.decibels_at(time_s)));
        SplitDft noise;
        SplitDft signal;
        for (std::size_t i = 0; i < plan_.background.size(); ++i) {
            const Part& part = plan_.background[i];
            layers_[i].add_frame(part, time_s, time_s < part.wanted_until_s ? signal : noise,
                                 random);
        }
        signal_.add_frame(plan_.signal, time_s, signal, random);
        if (plan_.reply) reply_.add_frame(*plan_.reply, time_s, signal, random);
        const float energy = write(truth, noise, signal, gain, random);
        const float level_db = 10 * std::log10(energy / (signal_power_ * narrow_bins) + 1e-10F);
        truth.activity = std::clamp((level_db + 30) / 10, 0.0F, 1.0F);
    }

private:
    struct Layer {
        SoundSource<> source;
        double wander = 0;

        void start(const Part& part, int bins, Random& random) {
            source.start(part.sound, bins, random);
            wander = random.uniform(-1, 1);
        }

        void add_frame(const Part& part, double time_s, SplitDft& dft, Random& random) {
            const double pull = narrow_framing.hop_s() / part.wander_s;
            wander += std::sqrt(6 * pull) * random.uniform(-1, 1) - pull * wander;
            const double level_db = part.level_db + part.wander_db * wander +
                                    part.first.decibels_at(time_s) +
                                    part.second.decibels_at(time_s);
            source.add_frame(static_cast<float>(amplitude_of(level_db)), dft);
        }
    };

    static float power_of(double decibels) noexcept {
        return static_cast<float>(amplitude_of(2 * decibels));
    }

    /// Without the peaks of a hum.
    static Spectrum<float> envelope(const Spectrum<float>& power) {
        return print_learning::smoothed<float>((power + 1e-6F).log(), 6).exp();
    }

    /// Returns the signal's energy.
    float write(subbands::FrameTruth& truth, const SplitDft& noise, const SplitDft& signal,
                float gain, Random& random) noexcept {
        const float* dither = &dither_[random.below(dither_.size() - 2 * Bins().size())];
        const float dither_size =
            amplitude_ * static_cast<float>(amplitude_of(plan_.dither_db - 3));
        const float share = frame_ == 1 ? 1 : subbands::renewal;
        return vectorised<float>([&, dither, dither_size, share, gain]<class P>() BLANCH_KERNEL {
            P energy = 0.0F;
            for (int bin = 0; bin < bins_; bin += P::lanes) {
                const P noise_x =
                    gain * noise.real.load<P>(bin) + dither_size * P::load(dither + bin);
                const P noise_y = gain * noise.imaginary.load<P>(bin) +
                                  dither_size * P::load(dither + wide_bins + bin);
                const P signal_x = gain * signal.real.load<P>(bin);
                const P signal_y = gain * signal.imaginary.load<P>(bin);
                const P x = noise_x + signal_x;
                const P y = noise_y + signal_y;
                const P noise_power = noise_x * noise_x + noise_y * noise_y + 1e-14F;
                const P signal_power = signal_x * signal_x + signal_y * signal_y;
                const P psd = (1 - share) * noise_psd_.load<P>(bin) + share * noise_power;
                noise_psd_.store(bin, psd);
                truth.noise_psd.store(bin, psd);
                truth.noise.store(bin, noise_power);
                truth.signal.store(bin, signal_power);
                truth.mixture.store(bin, x * x + y * y + 1e-14F);
                truth.mixture_dft.real.store(bin, x);
                truth.mixture_dft.imaginary.store(bin, y);
                truth.signal_dft.real.store(bin, signal_x);
                truth.signal_dft.imaginary.store(bin, signal_y);
                energy = energy + signal_power;
            }
            return sum(energy);
        });
    }

    Layer signal_;
    Layer reply_;
    std::array<Layer, 3> layers_;
    Bins noise_psd_{};
    ScenePlan plan_;
    Samples dither_;  // Read from a random place in each frame
    std::int64_t frame_ = 0;
    float amplitude_ = 1;
    float signal_power_ = 1;
    int bins_ = 0;
};

}  // namespace blanch::detail::synthetic
