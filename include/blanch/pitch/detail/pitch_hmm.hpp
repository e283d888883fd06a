#pragma once

// A hidden Markov model with a state for each pitch and one for no pitch (Rabiner, Proc. IEEE
// 77(2), 1989).

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include "blanch/pitch/detail/pitch_scale.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// A value for each pitch, then one for none. Those of the pitches are densities on a scale of
/// length one: their mean is a probability. Steps forward and back are then the same operation.
using PitchBelief = Eigen::Array<float, pitch_scale::size + 1, 1>;

inline constexpr int no_pitch = pitch_scale::size;

/// The mean over the pitches of the packs that `density(point)` gives.
template <class P, class Density>
BLANCH_INLINE float voiced_mass(const Density& density) noexcept {
    P total = 0.0F;
    for (int i = 0; i < pitch_scale::size; i += P::lanes) total = total + density(i);
    return sum(total) / pitch_scale::size;
}

/// The product, with a mass of one.
inline PitchBelief weighed(const PitchBelief& belief, const PitchBelief& weights) noexcept {
    PitchBelief result;
    vectorised<float>([a = belief.data(), b = weights.data(),
                       out = result.data()]<class P>() BLANCH_KERNEL {
        const auto product = [=](int i) BLANCH_KERNEL { return P::load(a + i) * P::load(b + i); };
        const float unvoiced = a[no_pitch] * b[no_pitch];
        const float scale = 1 / (voiced_mass<P>(product) + unvoiced);
        for (int i = 0; i < pitch_scale::size; i += P::lanes) (product(i) * scale).store(out + i);
        out[no_pitch] = unvoiced * scale;
    });
    return result;
}

/// One frame on, or back: pitch glides or now and then leaps, and voicing comes in runs.
inline PitchBelief transited(const PitchBelief& from) noexcept {
    constexpr float voicing_change = 0.1F;
    constexpr float leap = 0.003F;
    constexpr std::array<float, 5> glides{0.45F, 0.19F, 0.058F, 0.02F, 0.007F};  // By steps
    constexpr int reach = glides.size() - 1;

    PitchBelief to;
    vectorised<float>([=, in = from.data(), out = to.data()]<class P>() BLANCH_KERNEL {
        const auto density = [=](int i) BLANCH_KERNEL {
            return i >= 0 && i < pitch_scale::size ? P::load(in + i) : P(0.0F);
        };
        const float voiced = voiced_mass<P>(density);
        const float anywhere = voicing_change * in[no_pitch] + leap * voiced;
        for (int i = 0; i < pitch_scale::size; i += P::lanes) {
            // The pack `Steps` points on, from the two whole packs that hold it.
            const auto beside = [&]<int Steps>() BLANCH_KERNEL {
                constexpr int lane = (Steps % P::lanes + P::lanes) % P::lanes;
                const int first = i + Steps - lane;
                return shuffle<strided<lane, 1>, P::lanes>(density(first),
                                                           density(first + P::lanes));
            };
            P total = density(i) * glides[0];
            unrolled<reach>([&]<int Step>() BLANCH_KERNEL {
                const P both_ways = beside.template operator()<-Step - 1>() +
                                    beside.template operator()<Step + 1>();
                total = multiply_add(both_ways, glides[Step + 1], total);
            });
            multiply_add(total, 1 - voicing_change - leap, anywhere).store(out + i);
        }
        out[no_pitch] = in[no_pitch] + voicing_change * (voiced - in[no_pitch]);
    });
    return to;
}

struct PitchDecision {
    double point;        ///< The most probable pitch, between the points of the scale
    double probability;  ///< That the frame is voiced, within two steps of that
};

/// Chooses among the points from `first` to `last`.
inline PitchDecision decide(const PitchBelief& belief, int first = 0,
                            int last = no_pitch - 1) noexcept {
    const float* density = belief.data();
    const auto best =
        static_cast<int>(std::find(density + first, density + last,
                                   belief.segment(first, last + 1 - first).maxCoeff()) -
                         density);
    double mass = 0;
    double moment = 0;
    for (int point = (std::max)(best - 2, 0); point < (std::min)(best + 3, no_pitch); ++point) {
        mass += density[point];
        moment += static_cast<double>(density[point]) * (point - best);
    }
    return {best + (mass > 0 ? moment / mass : 0), (std::min)(mass / pitch_scale::size, 1.0)};
}

/// Looks back on each frame after a fixed lag, by the forward-backward recursions.
class PitchSmoother {
public:
    explicit PitchSmoother(std::size_t lag) : frames_(lag + 1) {}

    /// Takes a frame's likelihood and the belief that it led to. Returns the belief with hindsight
    /// about the frame `lag` earlier.
    PitchBelief update(const PitchBelief& likelihood, const PitchBelief& filtered) noexcept {
        newest_ = (newest_ + frames_.size() - 1) % frames_.size();
        frames_[newest_] = {likelihood, filtered};
        PitchBelief future = PitchBelief::Ones();
        for (std::size_t age = 0; age + 1 < frames_.size(); ++age) {
            future = transited(weighed(future, frame(age).likelihood));
        }
        return weighed(future, frame(frames_.size() - 1).filtered);
    }

    void reset() noexcept { std::ranges::fill(frames_, Frame{}); }

private:
    struct Frame {
        PitchBelief likelihood = PitchBelief::Ones();
        PitchBelief filtered = PitchBelief::Ones();
    };

    [[nodiscard]] const Frame& frame(std::size_t age) const noexcept {
        return frames_[(newest_ + age) % frames_.size()];
    }

    std::vector<Frame> frames_;
    std::size_t newest_ = 0;
};

}  // namespace blanch::detail
