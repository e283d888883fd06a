#pragma once

#include <algorithm>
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
        constexpr int width = 16;
        constexpr int octave = pitch_scale::steps_per_octave;
        network::Shape net{.bands = pitch_scale::size, .rows = 1};
        const auto take = [&](int count) { return (net.rows += count) - count; };
        net.features = take(PitchFeatures::rows);
        const int first = take(width);
        net.add_dense(net.features, PitchFeatures::rows, first, width, 0, limit);
        net.add_shift(first, take(5), 5, -1);
        net.add_shift(first, take(5), 5, 1);
        net.add_shift(first + 4, take(2), 2, -octave);
        net.add_shift(first + 4, take(2), 2, octave);
        net.add({Operation::average, first + 5, 3, take(3), 3});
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

    /// The most that is done to the scores, for sounds that training's scenes have too few of.
    struct Corrections {
        /// Off unclear pitches below about 65 Hz, once a voice has been heard. An engine's rumble
        /// would otherwise feed on its own familiarity.
        float bass = 0;
        /// Onto all pitches for a tone on its own.
        float tone = 0;
        /// Off all pitches for a tone that the noise sample holds.
        float sampled_tone = 0;
        /// The least score of a tone beneath rumble.
        std::optional<float> buried_tone = std::nullopt;
    };

    explicit PitchScorer(const Corrections& corrections) : corrections_(corrections) {
        for (int point = 0; point < pitch_scale::size; ++point) {
            const double share = std::clamp((70 - pitch_scale::hz_at(point)) / 12, 0.0, 1.0);
            bass_penalties_[to_size(point)] = corrections.bass * static_cast<float>(share);
        }
        shares_.fill(1.0F / pitch_scale::size);
        reset();
    }

    /// Takes the same samples after whitening and before, one hop on from the last call's.
    void update(Samples whitened, Samples plain, std::span<const float> weights) noexcept {
        const bool heard = features_.update(whitened, plain, table_.row(shape_.features));
        network::forward(shape_, weights.data(), table_, {}, shares_.data());
        if (heard) {
            const float* scores = table_.row(shape_.outputs);
            const float* bass = bass_penalties_.data();
            const float doubt = features_.doubt_of_bass();
            const float bonus = features_.is_lone_tone()      ? corrections_.tone
                                : features_.is_sampled_tone() ? -corrections_.sampled_tone
                                                              : 0;
            float* out = likelihood_.data();
            pitch_scale::for_each_pack([=]<class P>(Index i) BLANCH_KERNEL {
                exp<5>(P::load(scores + i) - doubt * P::load(bass + i) + bonus).store(out + i);
            });
            if (const auto point = features_.buried_tone(); point && corrections_.buried_tone) {
                out[*point] = (std::max)(out[*point], std::exp(*corrections_.buried_tone));
            }
        } else {
            likelihood_.head<pitch_scale::size>() = std::exp(-limit);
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
    PitchFeatures features_;
    network::Shape shape_ = shape();
    network::Table table_{shape_};
    pitch_scale::Row shares_{};
    pitch_scale::Row bass_penalties_{};
    Corrections corrections_;
    PitchBelief likelihood_ = PitchBelief::Ones();
    PitchBelief filtered_;
};

}  // namespace blanch::detail
