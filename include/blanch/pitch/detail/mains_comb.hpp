#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "blanch/pitch/pitch_config.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// Predicts the hum of one mains frequency, a block at a time, as a running mean of its past
/// periods: a feedback comb whose delay follows the drift of the mains.
template <Sample T>
class MainsComb {
public:
    /// Shorter than a period, so that a whole block can be predicted before it arrives.
    static constexpr int block_size = 128;
    using Block = std::array<T, block_size>;

    explicit MainsComb(double mains_hz) noexcept
        : nominal_period_(pitch_rate_hz / mains_hz), period_(nominal_period_) {}

    /// Takes the block that `prediction()` stood for, centred and with this positive energy, and
    /// predicts the next.
    void learn(const Block& input, double energy) noexcept {
        Block error;
        const Match match = compare(input, error);
        const double weight = weight_of((std::min)(energy, match.error));
        blocks_ = (std::min)(blocks_ + weight, memory_blocks);
        benefit_ +=
            weight / memory_blocks * ((energy - match.error) / (energy + match.error) - benefit_);
        if (benefit_ > 0) compare_repeats(error, weight);
        advance(error, static_cast<T>(weight / blocks_), next_delay(match, weight));
        const bool real = benefit_ > (is_hum_ ? least_benefit / 2 : least_benefit);
        const bool stopped = match.error > 4 * energy;
        hum_like_blocks_ = is_note() ? 0 : (std::min)(hum_like_blocks_ + 1, settling_blocks);
        is_hum_ = real && hum_like_blocks_ == settling_blocks && !stopped;
    }

    /// Passes a block of digital silence. It holds no hum, but the mains keep their phase.
    void coast() noexcept {
        advance(Block{}, 0, period_);
        is_hum_ = false;
    }

    /// Removes the mean, and returns the energy that is left.
    static T centre(Block& block) noexcept {
        const T mean = mean_of(block);
        return block_sum([&]<class P>(std::size_t i) BLANCH_KERNEL {
            const P value = P::load(&block[i]) - mean;
            value.store(&block[i]);
            return value * value;
        });
    }

    [[nodiscard]] const Block& prediction() const noexcept { return prediction_; }

    /// Whether the prediction has been worth subtracting, and is like no note.
    [[nodiscard]] bool is_hum() const noexcept { return is_hum_; }

    /// What subtracting does to the quieter blocks: 0 for nothing, 1 if it leaves nothing.
    [[nodiscard]] double benefit() const noexcept { return benefit_; }

private:
    /// Half a second of pauses.
    static constexpr double memory_blocks = 32;
    static constexpr double least_benefit = 0.2;
    /// Twice the drift of a large grid.
    static constexpr double most_drift = 0.002;
    /// A note at a multiple of the mains frequency repeats this many times in a period.
    static constexpr std::array<double, 12> note_divisors{2,  3,  5,  7,  11, 13,
                                                          17, 19, 23, 29, 31, 37};
    /// The energy of a note's change from one repeat to the next, as a share of its own.
    static constexpr T negligible_change = T(0.02);
    static constexpr double repeat_blocks = 16;
    /// While the mean is new, the start of a note makes it look like hum for a moment.
    static constexpr int settling_blocks = 24;
    /// The input must confirm a change to within about a third.
    static constexpr double doubt_weight = 6;
    /// Blocks up to this many times the energy of the quietest count in full.
    static constexpr double quiet_ratio = 5;
    static constexpr std::uint64_t floor_blocks = 64;
    /// In samples. Beyond it, the slope says little about the phase.
    static constexpr double most_lead = 2;
    static constexpr double phase_gain = 0.15;
    static constexpr double period_gain = 0.005;
    static constexpr int taps = 8;
    /// One and a half periods, and the taps.
    static constexpr int history_size = 2 * block_size;

    /// Sums over a block.
    struct Match {
        double error;  ///< The energy of what the prediction leaves,
        double slope;  ///< and of the prediction's slope.
        double lead;   ///< The product of error and slope: positive if the input comes early.
    };

    /// How the prediction changes over a fraction of a period, summed over a block.
    struct Repeat {
        double excess;  ///< The energy of the change, beyond the negligible.
        double doubt;   ///< Its product with the error: zero if the input changes just so.
    };

    /// As `sum_over_packs`, for a block, which is a whole number of packs.
    template <class Body>
    static T block_sum(const Body& body) noexcept {
        return vectorised<T>([&]<class P>() BLANCH_KERNEL {
            P total = T(0);
            for (std::size_t i = 0; i < block_size; i += P::lanes) {
                total = total + body.template operator()<P>(i);
            }
            return sum(total);
        });
    }

    static T mean_of(const Block& block) noexcept {
        const auto value = [&]<class P>(std::size_t i) BLANCH_KERNEL { return P::load(&block[i]); };
        return block_sum(value) / block_size;
    }

    /// The error is left without its mean, which keeps an offset out of the prediction.
    Match compare(const Block& input, Block& error) const noexcept {
        const T* past = history_.data() + history_size - std::lround(delay_);
        const T offset = mean_of(prediction_);
        return vectorised<T>([&]<class P>() BLANCH_KERNEL {
            P errors = T(0);
            P slopes = T(0);
            P leads = T(0);
            for (std::size_t i = 0; i < block_size; i += P::lanes) {
                const P left = P::load(&input[i]) - P::load(&prediction_[i]) + offset;
                // Smoothed to favour the low harmonics, but of the right sign for all.
                const P slope = (P::load(past + i + 1) - P::load(past + i - 1)) * T(0.25) +
                                (P::load(past + i + 2) - P::load(past + i - 2)) * T(0.125);
                left.store(&error[i]);
                errors = multiply_add(left, left, errors);
                slopes = multiply_add(slope, slope, slopes);
                leads = multiply_add(left, slope, leads);
            }
            return Match{sum(errors), sum(slopes), sum(leads)};
        });
    }

    /// A block counts less the louder it is than the quietest of the last second or two, so
    /// speech leaks in little.
    double weight_of(double energy) noexcept {
        // One block can fall between the pulses of a buzz.
        const double level = (std::max)(energy, std::exchange(last_energy_, energy));
        if (floor_age_ % floor_blocks == 0) floors_ = {level, floor_age_ > 0 ? floors_[0] : level};
        ++floor_age_;
        floors_[0] = (std::min)(floors_[0], level);
        const double quiet = quiet_ratio * (std::min)(floors_[0], floors_[1]);
        return energy > quiet ? quiet / energy : 1;
    }

    /// A phase-locked loop of second order: it corrects the period, and this once the phase.
    double next_delay(const Match& match, double weight) noexcept {
        slope_ += (match.slope - slope_) / 4;
        if (benefit_ <= 0 || slope_ <= 0) return period_;
        // Strong hum shows its phase even through speech.
        const double trust = (std::max)(weight, slope_ / (slope_ + match.error / 3));
        const double lead = trust * std::clamp(match.lead / slope_, -most_lead, most_lead);
        period_ = std::clamp(period_ - period_gain * lead, nominal_period_ * (1 - most_drift),
                             nominal_period_ * (1 + most_drift));
        return period_ - phase_gain * lead;
    }

    /// Adds the corrected prediction to the history, and predicts the next block.
    void advance(const Block& error, T rate, double delay) noexcept {
        vectorised<T>([&]<class P>() BLANCH_KERNEL {
            for (std::size_t i = 0; i < block_size; i += P::lanes) {
                P::load(&history_[block_size + i]).store(&history_[i]);
                multiply_add(P::load(&error[i]), rate, P::load(&prediction_[i]))
                    .store(&history_[block_size + i]);
            }
        });
        delay_ = delay;
        prediction_ = delayed(delay);
    }

    /// The history this many samples before the next block, by Lagrange interpolation (Laakso et
    /// al., IEEE Signal Processing Magazine 13(1), 1996).
    [[nodiscard]] Block delayed(double delay) const noexcept {
        const int oldest = static_cast<int>(delay) + taps / 2;
        const auto position = static_cast<T>(oldest - delay);
        std::array<T, taps> weights{T(-1. / 5040), T(1. / 720), T(-1. / 240), T(1. / 144),
                                    T(-1. / 144),  T(1. / 240), T(-1. / 720), T(1. / 5040)};
        T before = 1;
        T after = 1;
        unrolled<taps>([&]<int Tap>() BLANCH_KERNEL {
            weights[Tap] *= before;
            weights[taps - 1 - Tap] *= after;
            before *= position - Tap;
            after *= position - (taps - 1 - Tap);
        });
        const T* past = history_.data() + history_size - oldest;
        Block block;
        vectorised<T>([weights, past, out = block.data()]<class P>() BLANCH_KERNEL {
            for (int i = 0; i < block_size; i += P::lanes) {
                P total = T(0);
                unrolled<taps>([&]<int Tap>() BLANCH_KERNEL {
                    total = multiply_add(P::load(past + i + Tap), weights[Tap], total);
                });
                total.store(out + i);
            }
        });
        return block;
    }

    void compare_repeats(const Block& error, double weight) noexcept {
        for (std::size_t k = 0; k < note_divisors.size(); ++k) {
            const Block earlier = delayed(delay_ + period_ / note_divisors[k]);
            const Repeat latest = vectorised<T>([&]<class P>() BLANCH_KERNEL {
                P excess = T(0);
                P doubt = T(0);
                for (std::size_t i = 0; i < block_size; i += P::lanes) {
                    const P now = P::load(&prediction_[i]);
                    const P change = now - P::load(&earlier[i]);
                    excess = excess + (change * change - now * now * negligible_change);
                    doubt = multiply_add(change, P::load(&error[i]), doubt);
                }
                return Repeat{sum(excess), sum(doubt)};
            });
            repeats_[k].excess += weight * (latest.excess - repeats_[k].excess) / repeat_blocks;
            repeats_[k].doubt += weight * (latest.doubt - repeats_[k].doubt) / repeat_blocks;
        }
    }

    /// A note repeats within a period. What changes between its repeats is negligible, or else it
    /// is noise or an earlier note, which the input does not confirm.
    [[nodiscard]] bool is_note() const noexcept {
        return std::ranges::any_of(repeats_, [](const Repeat& repeat) {
            return repeat.excess <= doubt_weight * std::abs(repeat.doubt);
        });
    }

    double nominal_period_;
    double period_;           // in samples
    double delay_ = period_;  // the period, with the prediction's correction of phase
    std::array<T, history_size> history_{};
    Block prediction_{};
    std::array<double, 2> floors_{};  // the least energy in this second, and in the last
    std::uint64_t floor_age_ = 0;
    double last_energy_ = 0;
    double blocks_ = 1;  // in the running mean
    double benefit_ = 0;
    double slope_ = 0;                                    // its running energy
    std::array<Repeat, note_divisors.size()> repeats_{};  // running means
    int hum_like_blocks_ = 0;                             // in a row
    bool is_hum_ = false;
};

}  // namespace blanch::detail
