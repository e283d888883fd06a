#pragma once

#include <algorithm>
#include <span>

#include "blanch/core/types.hpp"
#include "blanch/simd/dispatch.hpp"
#include "blanch/simd/sums.hpp"

namespace blanch::detail {

/// Finds the events that lie wholly above 8 kHz, such as a bat's or an insect's, by how far their
/// bins stand above a slow mean. The network sees that band coarsely, and nothing beyond 24 kHz.
template <Sample T>
class TrebleEvents {
public:
    static constexpr Index first_bin = 257;

    /// For more than `first_bin` bins.
    explicit TrebleEvents(Index bins) : background_(bins), excess_(bins) { reset(); }

    /// Takes a positive periodogram, and returns the probability of such an event. That also
    /// raises its bins' presence and gain.
    T update(const Spectrum<T>& power, Spectrum<T>& presence, Spectrum<T>& gain) noexcept {
        const Index bins = background_.size();
        if (frames_ < frames_to_settle) {
            const T rate = 1 / static_cast<T>(++frames_);
            for (Index k = 0; k < bins; ++k) background_[k] += rate * (power[k] - background_[k]);
            return 0;
        }
        // A codec switches bands on and off, so an emptier bin counts as a usual one.
        const std::span<const T> usual = as_span(background_);
        const T floor = (std::max)(mean_of(usual.subspan(first_bin)),
                                   least_share * mean_of(usual.first(first_bin)));
        const T below = follow(power.data(), 0, first_bin, floor);
        const T above = follow(power.data(), first_bin, bins, floor);
        const T evidence = std::clamp(above - weight_below * below, T(0), T(1e6));
        const T probability = evidence * evidence / (evidence * evidence + even * even);
        if (evidence == 0) return 0;
        for (Index k = first_bin; k < bins; ++k) {
            const T share = probability * excess_[k] / (excess_[k] + even);
            presence[k] = (std::max)(presence[k], share);
            gain[k] = (std::max)(gain[k], share);
        }
        return probability;
    }

    void reset() noexcept {
        background_.setZero();
        frames_ = 0;
    }

private:
    static constexpr int frames_to_settle = 16;
    static constexpr T averaging = T(0.04);
    static constexpr T least_share = T(1e-4);
    // In multiples of the background.
    static constexpr T most_learnt = 4;
    static constexpr T chance = 15;  ///< Noise passes it in one bin of 100,000
    static constexpr T even = 25;    ///< The excess that gives even odds
    /// A sound that also reaches below is the network's to judge.
    static constexpr T weight_below = 100;

    /// Moves the background of these bins, and returns the sum of their excess over it.
    T follow(const T* periodogram, Index first, Index end, T floor) noexcept {
        return sum_over_packs<T>(end - first, [floor, in = periodogram + first,
                                               background = &background_[first],
                                               out = &excess_[first]]<class P>(
                                                  Index k) BLANCH_KERNEL {
            const P power = P::load(in + k);
            const P old = P::load(background + k);
            const P usual = larger(old, floor);
            (old + averaging * (smaller(power, most_learnt * usual) - old)).store(background + k);
            const P excess = larger(smaller(power / usual, T(1e12)) - chance, T(0));
            excess.store(out + k);
            return excess;
        });
    }

    Spectrum<T> background_;
    Spectrum<T> excess_;
    int frames_ = 0;
};

}  // namespace blanch::detail
