#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "blanch/pitch/detail/pitch_scorer.hpp"
#include "blanch/train/detail/network_gradient.hpp"
#include "blanch/train/detail/network_optimiser.hpp"
#include "hindsight.hpp"
#include "scenes.hpp"

namespace blanch::detail::pitch_training {

/// Gradients reach this many frames back and ahead.
inline constexpr std::size_t run_frames = 48;

/// Scenes have more pauses than talk has, and their labels miss more voicing than they invent.
inline constexpr float voiced_weight = 1.7F;

/// The belief that is right for a label, shared between the two nearest points.
inline std::optional<PitchBelief> target_for(float f0_hz) {
    if (f0_hz < 0) return std::nullopt;
    PitchBelief target = PitchBelief::Zero();
    const double point = f0_hz > 0 ? pitch_scale::point_of(f0_hz) : no_pitch;
    if (point < 0) return std::nullopt;
    if (point >= no_pitch - 1) {
        target[no_pitch] = 1;
        return target;
    }
    const auto below = static_cast<Index>(point);
    target[below + 1] = static_cast<float>(point - std::floor(point)) * pitch_scale::size;
    target[below] = pitch_scale::size - target[below + 1];
    return voiced_weight * target;
}

/// Plays random scenes to the scorer, and lowers the cross entropy of the Markov model's beliefs.
class Trainer {
public:
    Trainer(SceneMaker scenes, Random& random)
        : scenes_(std::move(scenes)), random_(random.next()), streams_(stream_count) {
        state_.weights = initial_weights();
        state_.momentum = state_.squares = std::vector<float>(state_.weights.size());
    }

    Trainer(const Trainer&) = delete;
    Trainer& operator=(const Trainer&) = delete;

    /// Returns the mean loss of a frame.
    double step(float rate) {
        const ScopedFlushDenormals no_denormals;
        const std::vector<float> transposed = network::transposed(shape_, state_.weights);
        Vector<float> total = Vector<float>::Zero(shape_.weight_count);
        Vector<float> gradient = total;
        double loss = 0;
        for (std::size_t run = 0; run < runs_in_step; ++run) {
            loss += learn_from(streams_[random_.below(stream_count)], transposed, gradient);
            total += gradient;
        }
        network::descend(shape_, total, rate, state_);
        ++state_.step;
        return loss / (runs_in_step * run_frames);
    }

    [[nodiscard]] const std::vector<float>& weights() const noexcept { return state_.weights; }

private:
    /// Many more than a step draws on, so that successive steps see different scenes.
    static constexpr std::size_t stream_count = 160;
    static constexpr std::size_t runs_in_step = 12;

    struct Stream {
        Scene scene;
        PitchScorer scorer{PitchScorer::Corrections{}};
        std::size_t frame = 0;
    };

    std::vector<float> initial_weights() {
        std::vector<float> weights(to_size(shape_.weight_count));
        for (const network::Step& step : shape_.steps) {
            float* matrix = weights.data() + step.first_weight;
            std::generate_n(matrix, shape_.matrix_size(step), [&] {
                return static_cast<float>(random_.gaussian() / std::sqrt(step.inputs));
            });
            if (step.operation != network::Operation::remember) continue;
            // Memories from one frame to a second. Their gates' biases come just before this
            // step's.
            for (int i = 0; i < step.outputs; ++i)
                matrix[i - step.inputs] = static_cast<float>(1 - i);
        }
        return weights;
    }

    // A stream starts as the tracker's does, with zeros and the frames before time zero.
    void begin_scene(Stream& stream) {
        constexpr std::size_t early_frames = PitchFeatures::delay_frames + 2;
        const std::size_t frames = run_frames * (8 + random_.below(16U));
        Scene& scene = stream.scene = scenes_.make(frames, random_);
        const std::size_t lead =
            PitchFeatures::span + (early_frames - PitchFeatures::delay_frames) * pitch_hop;
        for (Samples* samples : {&scene.plain, &scene.whitened})
            samples->insert(samples->begin(), lead, 0);
        scene.f0_hz.insert(scene.f0_hz.begin(), early_frames, 0);
        stream.frame = 0;
        stream.scorer.reset();
        stream.scorer.features().set_noise_sample(scene.sample_levels);
    }

    double learn_from(Stream& stream, std::span<const float> transposed, Vector<float>& gradient) {
        if (stream.frame + run_frames > stream.scene.f0_hz.size()) begin_scene(stream);
        const PitchBelief before = stream.scorer.filtered();
        std::vector<PitchBelief> likelihoods;
        std::vector<std::optional<PitchBelief>> targets;
        for (int t = 0; t < int{run_frames}; ++t, ++stream.frame) {
            const auto window = [&](const Samples& samples) {
                return PitchScorer::Samples(&samples[stream.frame * pitch_hop],
                                            PitchFeatures::span);
            };
            stream.scorer.update(window(stream.scene.whitened), window(stream.scene.plain),
                                 state_.weights);
            backpropagation_.record(t, stream.scorer.table());
            likelihoods.push_back(stream.scorer.likelihood());
            targets.push_back(target_for(stream.scene.f0_hz[stream.frame]));
        }
        const Hindsight hindsight(before, likelihoods);
        const std::vector<PitchBelief> of_scores = hindsight.gradients(targets);
        backpropagation_.run(transposed,
                             [&](int t, float* rows) {
                                 std::copy_n(of_scores[to_size(t)].data(), pitch_scale::size, rows);
                             },
                             {gradient.data(), to_size(gradient.size())});

        double loss = 0;
        for (std::size_t t = 0; t < run_frames; ++t) {
            const auto& target = targets[t];
            if (target)
                loss += mass_of(
                    *target *
                    ((*target / mass_of(*target) + 1e-20F) / (hindsight.belief(t) + 1e-10F)).log());
        }
        return loss;
    }

    SceneMaker scenes_;
    Random random_;
    std::vector<Stream> streams_;
    network::Shape shape_ = PitchScorer::shape();
    network::Backpropagation<pitch_scale::size> backpropagation_{shape_, run_frames};
    TrainingState state_;
};

/// A short rise, then a straight fall to nothing.
inline float learning_rate(int step, int steps) noexcept {
    constexpr float peak = 0.01F;
    const float left = 1 - static_cast<float>(step) / static_cast<float>(steps);
    return peak * std::min({static_cast<float>(step + 1) / 50, 1.0F, 1.4F * left});
}

}  // namespace blanch::detail::pitch_training
