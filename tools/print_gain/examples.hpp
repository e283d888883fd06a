#pragma once

// Bins of random mixtures, each with its measures and the gain that it should have had.

#include <algorithm>
#include <array>
#include <vector>

#include "blanch/noise/detail/print_gain_rule.hpp"
#include "blanch/noise/noise_print_fit.hpp"
#include "blanch/noise/noise_print_learner.hpp"
#include "sounds.hpp"

namespace blanch::tools {

/// Its loss is `weight * (gain - target)^2`.
struct Example {
    std::array<float, detail::print_gain::inputs> measures;
    float target;
    float weight;
    bool is_noise_alone;  ///< Then no gain is better than zero
};

/// A mixture, and what a print's fit finds in it.
class Trial {
public:
    Trial(const Dfts& sample, const Dfts& mixture)
        : print_(learn_noise_print(sample.abs2().matrix(), narrow_framing)),
          power_(mixture.abs2() + 1e-12F),
          noise_(power_.rows(), power_.cols()) {
        NoisePrintFit fit(print_, narrow_framing);
        mean_psd_ = fit.mean_psd();
        for (Index frame = 0; frame < power_.cols(); ++frame) {
            noise_.col(frame) = fit.update(&power_(0, frame));
            levels_.push_back(fit.level());
        }
    }

    [[nodiscard]] const Eigen::ArrayXXf& power() const noexcept { return power_; }
    [[nodiscard]] const Eigen::ArrayXXf& noise() const noexcept { return noise_; }

    /// Draws about `count` bins by their importance, with weights that make up for the draw.
    void draw(double count, const Eigen::ArrayXXf& importance, const Eigen::ArrayXXf& targets,
              const Eigen::ArrayXXf& weights, bool is_noise_alone, Random& random,
              std::vector<Example>& examples) const {
        const auto scale = static_cast<float>(count) / importance.sum();
        detail::PrintMeasures<> measures(print_, mean_psd_);
        for (Index frame = 0; frame < power_.cols(); ++frame) {
            measures.update(&power_(0, frame), &noise_(0, frame), levels_[detail::to_size(frame)]);
            for (Index bin = 0; bin < power_.rows(); ++bin) {
                const float chance = std::min(scale * importance(bin, frame), 1.0F);
                if (!random.chance(chance)) continue;
                Example example{
                    {}, targets(bin, frame), weights(bin, frame) / chance, is_noise_alone};
                float* out = example.measures.data();
                for (const auto& measure : measures.of_bins<detail::Pack<float, 1>>(bin)) {
                    *out++ = measure.value;
                }
                std::ranges::copy(measures.of_frame(), out);
                examples.push_back(example);
            }
        }
    }

private:
    NoisePrint print_;
    Spectrum<float> mean_psd_;
    Eigen::ArrayXXf power_;
    Eigen::ArrayXXf noise_;
    std::vector<float> levels_;
};

inline constexpr Index frames_in_trial = 440;
inline constexpr double examples_in_trial = 700;

/// Most samples last seconds, but some only a frame or two.
inline Index sample_frames(double short_chance, Random& random) noexcept {
    return std::lround(random.chance(short_chance) ? log_uniform(random, 2, 60)
                                                   : random.uniform(100, 280));
}

/// What a plain decision-directed Wiener gain leaves.
inline float plain_error(const Trial& trial, const Eigen::ArrayXXf& targets) {
    Spectrum<float> signal = Spectrum<float>::Zero(targets.rows());
    Spectrum<float> gain = signal;
    float error = 0;
    for (Index frame = 0; frame < targets.cols(); ++frame) {
        const auto power = trial.power().col(frame);
        signal = 0.9F * signal + 0.1F * (power - trial.noise().col(frame)).max(0);
        gain = signal / (signal + trial.noise().col(frame));
        error += (power * (gain - targets.col(frame)).square()).sum();
        signal = gain.square() * power;
    }
    return error;
}

/// Errors count against a plain rule's, so that the sum over mixtures follows their mean in dB.
inline void add_mixture(NoiseKind kind, const Sounds& sounds, Random& random,
                        std::vector<Example>& examples) {
    const Index learnt = sample_frames(0.08, random);
    const Dfts wanted = wanted_sound(sounds, frames_in_trial, random);
    Dfts noise = noise_of(kind, sounds, learnt, frames_in_trial, random);
    // The noise may also have stopped, and then the signal must pass as it is.
    const bool has_stopped = random.chance(0.03);
    noise *= random_gain(-25, has_stopped ? -15 : 0, random) *
             std::sqrt(wanted.abs2().mean() / noise.abs2().mean());
    const Dfts heard = (has_stopped ? 0.0F : 1.0F) * noise.rightCols(frames_in_trial);
    const Dfts mixture = wanted + heard;
    const Trial trial(noise.leftCols(learnt), mixture);
    const Eigen::ArrayXXf targets = (wanted * mixture.conjugate()).real() / trial.power();
    const float beyond_any_gain = (targets * mixture - wanted).abs2().sum();
    const float error = plain_error(trial, targets) + beyond_any_gain + 2e-4F * wanted.abs2().sum();
    // A loud bin seldom goes wrong, but then it costs much.
    const Eigen::ArrayXXf at_stake = trial.power().min(2 * (trial.noise() + heard.abs2()));
    trial.draw(examples_in_trial, at_stake * (trial.power() / at_stake).sqrt().sqrt(), targets,
               trial.power() / error, false, random, examples);
}

/// In steady noise alone, any gain at all is a musical tone.
inline void add_noise_alone(const Sounds& sounds, Random& random, std::vector<Example>& examples) {
    constexpr float penalty = 0.0003F;
    constexpr float target = -0.25F;  // Below zero, so that small gains count too
    const Index learnt = sample_frames(0.4, random);
    const Dfts noise = noise_of(NoiseKind::steady, sounds, learnt, frames_in_trial, random);
    const Trial trial(noise.leftCols(learnt),
                      random_gain(-1.5, 1.5, random) * noise.rightCols(frames_in_trial));
    const Eigen::ArrayXXf ratios = (trial.power() / trial.noise()).min(12);
    // A sample of a few frames cannot be held to that.
    const float weight = penalty * std::min(static_cast<float>(learnt) / 30, 1.0F);
    trial.draw(3 * examples_in_trial, ratios.cube() + 1, 0 * ratios + target, weight * ratios, true,
               random, examples);
}

inline std::vector<Example> draw_examples(const Sounds& sounds, int rounds, Random& random) {
    constexpr int steady = 2;
    constexpr int wandering = 5;
    constexpr int recorded = 3;
    constexpr int structured = 1;
    std::vector<Example> examples;
    const auto add = [&](NoiseKind kind, int count) {
        for (int i = 0; i < count; ++i) add_mixture(kind, sounds, random, examples);
    };
    for (int round = 0; round < rounds; ++round) {
        add(NoiseKind::steady, steady);
        add(NoiseKind::wandering, wandering);
        add(NoiseKind::recorded, recorded);
        add(NoiseKind::structured, structured);
        add_noise_alone(sounds, random, examples);
    }
    return examples;
}

}  // namespace blanch::tools
