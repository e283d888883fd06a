#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>

#include "blanch/pitch/detail/bayes_factor.hpp"
#include "blanch/pitch/detail/harmonic_grid.hpp"
#include "blanch/pitch/detail/padded_dft.hpp"
#include "blanch/pitch/detail/pitch_scale.hpp"
#include "blanch/pitch/detail/range_maxima.hpp"
#include "blanch/pitch/pitch_config.hpp"
#include "blanch/spectral/detail/resampler.hpp"

namespace blanch::detail {

/// No voice is exactly periodic: a fit is believed up to this share of what it explains.
inline constexpr float periodic_share = 0.99F;

/// The evidence of NLS for each pitch, from the lowest kilohertz or so. There the harmonics stand
/// clear; higher up, whitening has raised noise and formants that any low pitch seems to explain.
class LowBandEvidence {
public:
    static constexpr int delay_frames = 2;
    static constexpr float impossible = -1000;

    /// Every bin is tried, not only those on the scale: the multiples of any bin are then bins
    /// too, so a subharmonic never wins by falling closer to the truth than the pitch itself.
    LowBandEvidence()
        : grid_(frame_size, {}, first_bin, last_bin, pitch_harmonics), bin_odds_(grid_.size()) {
        const auto first_bin_of = [](std::size_t point) {
            const double edge_hz = pitch_scale::hz_at(static_cast<double>(point) - 0.5);
            const auto bin = static_cast<int>(std::ceil(edge_hz / rate_hz * fft_size));
            return to_size(std::clamp(bin, first_bin, last_bin + 1) - first_bin);
        };
        for (std::size_t point = 0; point < log_odds_.size(); ++point) {
            const std::size_t first = first_bin_of(point);
            const std::size_t end = first_bin_of(point + 1);
            if (first < end) bin_odds_.add_range(point, first, end);
        }
        log_odds_.fill(impossible);
        reset();
    }

    /// Takes the next hop at `pitch_rate_hz`, and fits the frame that is centred `delay_frames`
    /// hops before its end. False if that frame is silent.
    bool update(std::span<const float> samples) noexcept {
        resampler_.process(samples, [this](std::span<const float> block) {
            std::ranges::copy(block, &samples_[filled_]);
            filled_ += block.size();
        });
        const bool heard = grid_.fit(samples_);
        std::copy(samples_.data() + hop, samples_.data() + filled_, samples_.data());
        filled_ -= hop;

        std::ranges::fill(bin_odds_.values(), impossible);
        for (std::size_t order = 1; heard && order <= grid_.orders(); ++order) keep_better(order);
        bin_odds_.find(log_odds_.data());
        return heard;
    }

    void reset() noexcept {
        resampler_.reset();
        samples_ = {};
        filled_ = frame_size / 2 + (delay_frames - 1) * hop;
    }

    /// Of each pitch against none; `impossible` below 55 Hz and above 950 Hz.
    [[nodiscard]] const pitch_scale::Row& log_odds() const noexcept { return log_odds_; }
    [[nodiscard]] double energy() const noexcept { return grid_.energy(); }

private:
    static constexpr int hop = 20;
    static constexpr double rate_hz = hop * pitch_frames_per_s;
    static constexpr int frame_size = 3 * hop;
    static constexpr int fft_size = 1280;
    static constexpr int first_bin = 35;
    static constexpr int last_bin = 610;

    // Lanes past an order's last pitch repeat a lower order's share, and so never win.
    void keep_better(std::size_t order) noexcept {
        const LogBayesFactor<float, 2> factor(frame_size);
        factor.for_each(
            grid_.shares(order), order, periodic_share,
            [best = bin_odds_.values().data()]<class P>(std::size_t i, const P& log_odds)
                BLANCH_KERNEL { larger(log_odds, P::load(best + i)).store(best + i); });
    }

    Resampler<float> resampler_{pitch_rate_hz, rate_hz};
    std::array<float, frame_size / 2 + (delay_frames + 1) * hop>
        samples_{};  // From a frame's start
    std::size_t filled_ = 0;
    HarmonicGrid<float, PaddedDft<frame_size, fft_size>> grid_;
    RangeMaxima bin_odds_;
    pitch_scale::Row log_odds_{};
};

}  // namespace blanch::detail
