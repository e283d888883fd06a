#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "blanch/pitch/detail/pitch_hmm.hpp"

namespace blanch::detail::pitch_training {

inline float mass_of(const PitchBelief& belief) noexcept {
    return belief.head<pitch_scale::size>().mean() + belief[no_pitch];
}

/// The Markov model's beliefs about a run of frames, given all of them.
class Hindsight {
public:
    /// `before` is the belief about the frame before the run.
    Hindsight(const PitchBelief& before, std::span<const PitchBelief> likelihoods)
        : frames_(likelihoods.size()) {
        PitchBelief filtered = before;
        for (std::size_t t = 0; t < frames_.size(); ++t) {
            Frame& frame = frames_[t];
            frame.predicted = transited(filtered);
            frame.evidence = likelihoods[t] / mass_of(frame.predicted * likelihoods[t]);
            filtered = frame.predicted * frame.evidence;
        }
        PitchBelief future = PitchBelief::Ones();
        for (auto frame = frames_.rbegin(); frame != frames_.rend(); ++frame) {
            frame->future = future;
            future = transited(future * frame->evidence);
        }
    }

    [[nodiscard]] PitchBelief belief(std::size_t t) const {
        return frames_[t].predicted * frames_[t].evidence * frames_[t].future;
    }

    /// The gradient, for the logarithm of each likelihood, of the summed cross entropy from the
    /// targets, whose masses are their weights, to the beliefs. One frame's error reaches the
    /// others by the same two recursions.
    [[nodiscard]] std::vector<PitchBelief> gradients(
        std::span<const std::optional<PitchBelief>> targets) const {
        std::vector<PitchBelief> errors(frames_.size(), PitchBelief::Zero());
        for (std::size_t t = 0; t < frames_.size(); ++t) {
            if (const auto& target = targets[t]) errors[t] = mass_of(*target) * belief(t) - *target;
        }
        std::vector<PitchBelief> result = errors;
        PitchBelief earlier = PitchBelief::Zero();
        for (std::size_t t = 0; t < frames_.size(); ++t) {
            earlier = transited(earlier) * frames_[t].evidence;
            result[t] += earlier * frames_[t].future;
            earlier += errors[t] / frames_[t].future;
        }
        PitchBelief later = PitchBelief::Zero();
        for (std::size_t t = frames_.size(); t-- > 0;) {
            const PitchBelief weighted = later * frames_[t].evidence;
            result[t] += weighted * frames_[t].predicted;
            result[t].head<pitch_scale::size>() /= pitch_scale::size;
            later = transited(weighted + errors[t] / frames_[t].predicted);
        }
        return result;
    }

private:
    struct Frame {
        PitchBelief predicted;  ///< From the frames before
        PitchBelief evidence;   ///< The likelihood, scaled to keep the belief's mass at one
        PitchBelief future;
    };

    std::vector<Frame> frames_;
};

}  // namespace blanch::detail::pitch_training
