#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "blanch/detail/resampler.hpp"
#include "blanch/pitch/bayes_factor.hpp"
#include "blanch/pitch/harmonic_grid.hpp"
#include "blanch/pitch/pitch_scale.hpp"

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
          grid_(make_grid(scale)) {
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

        std::ranges::fill(log_odds, impossible);
        for (std::size_t order = 1; heard && order <= grid_.orders(); ++order) {
            keep_better(order, log_odds.data());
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

    /// Each pitch is fitted at its nearest bin, which is within a hundredth of it.
    [[nodiscard]] HarmonicGrid<T> make_grid(const PitchScale& scale) const {
        const auto size = std::bit_ceil(static_cast<unsigned>(50 * rate_hz() / scale.min_hz));
        std::vector<int> bins(scale.size);
        for (std::size_t point = 0; point < scale.size; ++point) {
            bins[point] = static_cast<int>(std::lround(scale.hz(point) * size / rate_hz()));
        }
        return {frame_size_, static_cast<int>(size), std::move(bins), pitch_harmonics};
    }

    // Lanes past an order's last pitch repeat a lower order's share, and so never win.
    void keep_better(std::size_t order, T* log_odds) const noexcept {
        const std::span<const T> shares = grid_.shares(order);
        const std::size_t frame_size = to_size(frame_size_);
        vectorised<T>([=]<class P>() BLANCH_KERNEL {
            for (std::size_t i = 0; i < shares.size(); i += P::lanes) {
                const P share = P::load(&shares[i]) * static_cast<T>(periodic_share);
                larger(log_bayes_factor<3>(share, order, frame_size), P::load(log_odds + i))
                    .store(log_odds + i);
            }
        });
    }

    int hop_;
    Resampler<T> resampler_;
    int frame_size_;
    int delay_frames_;
    std::vector<T> samples_;  // from the start of the next frame
    std::size_t filled_ = 0;
    HarmonicGrid<T> grid_;
};

}  // namespace blanch::detail
