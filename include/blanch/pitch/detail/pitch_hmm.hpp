#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "blanch/pitch/detail/pitch_scale.hpp"
#include "blanch/simd/dispatch.hpp"
#include "blanch/simd/pack_math.hpp"

namespace blanch::detail {

/// A hidden Markov model with a state for each pitch and one for no pitch, smoothed with a fixed
/// lag by the forward-backward recursions (Rabiner, Proc. IEEE 77(2), 1989).
template <Sample T>
class PitchHmm {
public:
    struct Decision {
        std::size_t point;   ///< The most probable pitch
        double probability;  ///< That the frame is voiced, at about that pitch
    };

    PitchHmm(const PitchScale& scale, std::size_t lag)
        : same_pitch_steps_(scale.steps_in(same_pitch)),
          glides_(2 * scale.steps_in(5 * mean_glide) + 1),
          margined_(scale.size + glides_.size() - 1),
          smoothed_{AlignedVector<T>(scale.size), 1},
          frames_(lag + 1, {smoothed_, smoothed_}) {
        auto steps = -static_cast<double>(glides_.size() - 1) / 2;
        for (T& weight : glides_) {
            weight = static_cast<T>(std::exp(-std::abs(steps++) * scale.step / mean_glide));
        }
        const T total = std::accumulate(glides_.begin(), glides_.end(), T(0));
        for (T& weight : glides_) weight *= (1 - voicing_change) / total;
    }

    /// Takes a frame's log odds of each pitch against none, and decides on the frame `lag` earlier.
    Decision update(std::span<const T> log_odds) noexcept {
        std::rotate(frames_.begin(), frames_.end() - 1, frames_.end());
        Frame& newest = frames_[0];
        set_likelihood(log_odds, newest.likelihood);
        transit(frames_[1].filtered, newest.filtered);
        weigh(newest.filtered, newest.likelihood);

        smoothed_.fill(1);
        for (std::size_t age = 0; age + 1 < frames_.size(); ++age) {
            weigh(smoothed_, frames_[age].likelihood);
            transit(smoothed_, smoothed_);
        }
        weigh(smoothed_, frames_.back().filtered);
        return decide();
    }

    void reset() noexcept {
        for (Frame& frame : frames_) {
            frame.likelihood.fill(0);
            frame.filtered.fill(0);
        }
    }

private:
    /// The mean change in log pitch from one frame to the next; its distribution is Laplace's.
    static constexpr double mean_glide = 0.035;
    /// The chance in each frame that voicing starts or stops.
    static constexpr T voicing_change = T(0.12);
    /// Pitches within this log ratio support one another in the decision.
    static constexpr double same_pitch = 0.08;
    /// No frame rules a state out altogether, so that the probabilities cannot all vanish.
    static constexpr T least_log_likelihood = -30;

    /// Voiced values are densities on a scale of length one: their mean is a probability. The
    /// forward and the backward transition are then the same operation.
    struct Belief {
        AlignedVector<T> voiced;
        T unvoiced;

        void fill(T density) noexcept {
            std::ranges::fill(voiced, density);
            unvoiced = 1;
        }
    };

    struct Frame {
        Belief likelihood;
        Belief filtered;
    };

    [[nodiscard]] Index size() const noexcept { return std::ssize(smoothed_.voiced); }

    void set_likelihood(std::span<const T> log_odds, Belief& likelihood) const noexcept {
        const T* in = log_odds.data();
        T* out = likelihood.voiced.data();
        const T peak = (std::max)(Eigen::Map<const Spectrum<T>>(in, size()).maxCoeff(), T(0));
        for_each_pack<T>(size(), [=]<class P>(Index i) BLANCH_KERNEL {
            exp<5>(larger(P::load(in + i) - peak, least_log_likelihood)).store(out + i);
        });
        likelihood.unvoiced = std::exp((std::max)(-peak, least_log_likelihood));
    }

    /// Multiplies and normalises.
    void weigh(Belief& belief, const Belief& weights) const noexcept {
        T* values = belief.voiced.data();
        const T* factors = weights.voiced.data();
        const T voiced = sum_over_packs<T>(size(), [=]<class P>(Index i) BLANCH_KERNEL {
            return P::load(values + i) * P::load(factors + i);
        });
        const T scale = 1 / (voiced / static_cast<T>(size()) + belief.unvoiced * weights.unvoiced);
        for_each_pack<T>(size(), [=]<class P>(Index i) BLANCH_KERNEL {
            (P::load(values + i) * P::load(factors + i) * scale).store(values + i);
        });
        belief.unvoiced *= weights.unvoiced * scale;
    }

    /// One frame on, or back, from a normalised belief; also in place.
    void transit(const Belief& from, Belief& to) noexcept {
        std::ranges::copy(from.voiced, &margined_[glides_.size() / 2]);
        const T onset = voicing_change * from.unvoiced;
        const T* in = margined_.data();
        T* out = to.voiced.data();
        const std::span<const T> glides = glides_;
        for_each_pack<T>(size(), [=]<class P>(Index i) BLANCH_KERNEL {
            const std::size_t last = glides.size() - 1;
            const T* window = in + i;
            P total = multiply_add(P::load(window + last / 2), glides[last / 2], onset);
            for (std::size_t k = 0; k < last / 2; ++k) {
                const P both_ways = P::load(window + k) + P::load(window + last - k);
                total = multiply_add(both_ways, glides[k], total);
            }
            total.store(out + i);
        });
        to.unvoiced = from.unvoiced - onset + voicing_change * (1 - from.unvoiced);
    }

    [[nodiscard]] Decision decide() const noexcept {
        const AlignedVector<T>& density = smoothed_.voiced;
        const auto best = to_size(std::ranges::max_element(density) - density.begin());
        const std::size_t first = best - (std::min)(best, same_pitch_steps_);
        const std::size_t end = (std::min)(best + same_pitch_steps_ + 1, density.size());
        const double mass = std::accumulate(density.data() + first, density.data() + end, 0.0);
        return {best, (std::min)(mass / static_cast<double>(density.size()), 1.0)};
    }

    std::size_t same_pitch_steps_;
    std::vector<T> glides_;  // the chance of staying voiced with each change of pitch
    AlignedVector<T> margined_;
    Belief smoothed_;
    std::vector<Frame> frames_;  // newest first
};

}  // namespace blanch::detail
