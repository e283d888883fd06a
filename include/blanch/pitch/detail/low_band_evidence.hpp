#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "blanch/pitch/detail/bayes_factor.hpp"
#include "blanch/pitch/detail/harmonic_grid.hpp"
#include "blanch/pitch/detail/pitch_scale.hpp"
#include "blanch/spectral/detail/resampler.hpp"

namespace blanch::detail {

/// No voice is exactly periodic: a fit is believed up to this share of what it explains.
inline constexpr double periodic_share = 0.99;

/// The evidence for each pitch, from the lowest kilohertz or so. There the harmonics stand clear;
/// higher up, whitening has raised noise and formants that any low pitch would seem to explain.
template <Sample T>
class LowBandEvidence {
public:
    LowBandEvidence(const PitchConfig& config, const PitchScale& scale)
        : hop_(hop_for(config)),
          resampler_(pitch_rate_hz, rate_hz()),
          frame_size_(pitch_frame_size(config, rate_hz())),
          delay_frames_(static_cast<int>(std::ceil(
              (0.5 * frame_size_ / rate_hz() + resampler_.lookahead_s()) * pitch_frames_per_s -
              1e-9))),
          samples_(to_size(frame_size_ / 2 + Index{delay_frames_ + 1} * hop_)),
          grid_(make_grid(config)),
          bin_odds_(padded<T>(grid_.size())),
          edges_(scale.size + 1, grid_.size()) {
        for (std::size_t point = 0; point < scale.size; ++point) {
            const double edge = scale.hz(point) * std::exp(-scale.step / 2) / rate_hz();
            const Index bin = std::lround((edge - grid_.pitch(0)) / grid_.step() + 0.5);
            edges_[point] = (std::min)(to_size((std::max<Index>)(bin, 0)), grid_.size() - 1);
        }
        reset();
    }

    /// Takes the next hop at `pitch_rate_hz`, and writes the log odds of each pitch against none
    /// for the frame centred `delay_frames()` hops before its end. False if that frame is silent.
    bool update(std::span<const T> hop, std::span<T> log_odds) noexcept {
        resampler_.process(hop, [this](std::span<const T> block) {
            std::ranges::copy(block, &samples_[filled_]);
            filled_ += block.size();
        });
        const bool heard = grid_.fit(samples_);
        std::copy(samples_.data() + hop_, samples_.data() + filled_, samples_.data());
        filled_ -= to_size(hop_);

        std::ranges::fill(bin_odds_, impossible);
        for (std::size_t order = 1; heard && order <= grid_.orders(); ++order) keep_better(order);
        for (std::size_t point = 0; point < log_odds.size(); ++point) {
            T best = bin_odds_[edges_[point]];
            for (std::size_t bin = edges_[point] + 1; bin < edges_[point + 1]; ++bin) {
                best = (std::max)(best, bin_odds_[bin]);
            }
            log_odds[point] = best;
        }
        return heard;
    }

    void reset() noexcept {
        resampler_.reset();
        std::ranges::fill(samples_, T(0));
        filled_ = to_size(frame_size_ / 2 + Index{delay_frames_ - 1} * hop_);
    }

    [[nodiscard]] int delay_frames() const noexcept { return delay_frames_; }

    /// Of the last frame.
    [[nodiscard]] double energy() const noexcept { return grid_.energy(); }

private:
    static constexpr T impossible = -1000;
    static constexpr double least_rate_hz = 2'000;

    /// The rate leaves room for two harmonics of the highest pitch.
    static int hop_for(const PitchConfig& config) noexcept {
        const double rate_hz = std::clamp(5 * config.max_hz, least_rate_hz, pitch_rate_hz);
        return static_cast<int>(std::ceil(rate_hz / pitch_frames_per_s));
    }

    [[nodiscard]] double rate_hz() const noexcept { return hop_ * pitch_frames_per_s; }

    /// Every bin is tried, not only those on the scale: the multiples of any bin are then bins
    /// too, so a subharmonic never wins by falling closer to the truth than the pitch itself.
    [[nodiscard]] HarmonicGrid<T> make_grid(const PitchConfig& config) const {
        const auto size = std::bit_ceil(static_cast<unsigned>(50 * rate_hz() / config.min_hz));
        const auto bin = [&](double hz) {
            return static_cast<int>(std::lround(hz * size / rate_hz()));
        };
        return {frame_size_, static_cast<int>(size), bin(config.min_hz), bin(config.max_hz),
                pitch_harmonics};
    }

    // Lanes past an order's last pitch repeat a lower order's share, and so never win.
    void keep_better(std::size_t order) noexcept {
        const LogBayesFactor<T, 3> factor(order, to_size(frame_size_));
        factor.for_each(grid_.shares(order), static_cast<T>(periodic_share),
                        [best = bin_odds_.data()]<class P>(std::size_t i, const P& log_odds)
                            BLANCH_KERNEL { larger(log_odds, P::load(best + i)).store(best + i); });
    }

    int hop_;
    Resampler<T> resampler_;
    int frame_size_;
    int delay_frames_;
    std::vector<T> samples_;  // from the start of the next frame
    std::size_t filled_ = 0;
    HarmonicGrid<T> grid_;
    AlignedVector<T> bin_odds_;
    std::vector<std::size_t> edges_;  // the first bin of each pitch on the scale
};

}  // namespace blanch::detail
