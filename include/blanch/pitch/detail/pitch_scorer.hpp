#pragma once

#include <cmath>
#include <optional>
#include <span>

#include "blanch/combiner/detail/network.hpp"
#include "blanch/pitch/detail/pitch_features.hpp"
#include "blanch/pitch/detail/pitch_hmm.hpp"

namespace blanch::detail {

/// Weighs the evidence for each pitch with a small recurrent network, the same for all pitches,
/// and follows the result with the Markov model. tools/pitch_trainer trains the two as one.
class PitchScorer {
public:
    using Samples = std::span<const float, PitchFeatures::span>;

    static constexpr int memory_rows = 7;
    /// Of a score, which is a natural logarithm of odds. No frame rules a state out altogether.
    static constexpr float limit = 30;

    /// The second layer also sees the first at the neighbouring pitches, at the octaves and on
    /// average, and the memory. The third gives the score and moves the memory.
    static network::Shape shape() {
        using network::Operation;
        constexpr int first_width = 24;
        constexpr int width = 16;
        constexpr int octave = pitch_scale::steps_per_octave;
        network::Shape net{.bands = pitch_scale::size, .rows = 1};
        const auto take = [&](int count) { return (net.rows += count) - count; };
        net.features = take(PitchFeatures::rows);
        const int first = take(first_width);
        net.add_dense(net.features, PitchFeatures::rows, first, first_width, 0, limit);
        net.add_shift(first, take(5), 5, -1);
        net.add_shift(first, take(5), 5, 1);
        net.add_shift(first + 5, take(2), 2, -octave);
        net.add_shift(first + 5, take(2), 2, octave);
        net.add({Operation::average, first + 7, 3, take(3), 3});
        const int old_memory = take(memory_rows);
        const int second = take(width);
        net.outputs = take(2 + 2 * memory_rows);
        const int memory = take(memory_rows);
        net.add_shift(memory, old_memory, memory_rows, 0);
        net.add_dense(first, second - first, second, width, 0, limit);
        net.add_dense(second, width, net.outputs, 2 + 2 * memory_rows, -limit, limit);
        net.add({Operation::remember, net.outputs + 2, 2 * memory_rows, memory, memory_rows,
                 old_memory});
        return net;
    }

    /// What is done to the scores after training. The values are chosen on other recordings.
    struct Corrections {
        /// A factor, and then a term. Training's labels have errors, which make it too cautious.
        float sharpness = 1;
        float bias = 0;
        /// Onto the pitch of a sine on its own.
        float lone_tone = 0;
        /// Off all pitches for a tone that the noise sample holds.
        float sampled_tone = 0;
    };

    explicit PitchScorer(const Corrections& corrections) : corrections_(corrections) {
        shares_.fill(1.0F / pitch_scale::size);
        reset();
    }

    /// Takes the same samples after whitening and before, one hop on from the last call's. Any
    /// `layers` are those of these weights.
    void update(Samples whitened, Samples plain, std::span<const float> weights,
                std::span<const network::ShortLayer> layers = {}) noexcept {
        const bool heard = features_.update(whitened, plain, table_.row(shape_.features));
        network::forward<pitch_scale::size>(shape_, weights.data(), table_, layers, shares_.data());
        if (heard) {
            write_likelihood();
        } else {
            likelihood_.head<pitch_scale::size>() = std::exp(-limit * corrections_.sharpness);
        }
        filtered_ = weighed(transited(filtered_), likelihood_);
        const PitchDecision now = decide(filtered_);
        if (heard) features_.learn(static_cast<int>(std::lround(now.point)), now.probability);
    }

    void reset() noexcept {
        features_.reset();
        table_.clear();
        filtered_.setZero();
        filtered_[no_pitch] = 1;
    }

    [[nodiscard]] PitchFeatures& features() noexcept { return features_; }
    [[nodiscard]] const network::Table& table() const noexcept { return table_; }
    [[nodiscard]] const PitchBelief& likelihood() const noexcept { return likelihood_; }
    /// Given the frames so far.
    [[nodiscard]] const PitchBelief& filtered() const noexcept { return filtered_; }

private:
    void write_likelihood() noexcept {
        const float bias =
            corrections_.bias - (features_.is_sampled_tone() ? corrections_.sampled_tone : 0);
        pitch_scale::for_each_pack([bias, sharpness = corrections_.sharpness,
                                    scores = table_.row(shape_.outputs),
                                    out = likelihood_.data()]<class P>(Index i) BLANCH_KERNEL {
            exp<5>(multiply_add(P::load(scores + i), sharpness, bias)).store(out + i);
        });
        if (const std::optional<int> point = features_.lone_tone()) {
            likelihood_[*point] *= std::exp(corrections_.lone_tone);
        }
    }

    PitchFeatures features_;
    network::Shape shape_ = shape();
    network::Table table_{shape_};
    pitch_scale::Row shares_{};
    Corrections corrections_;
    PitchBelief likelihood_ = PitchBelief::Ones();
    PitchBelief filtered_;
};

}  // namespace blanch::detail
