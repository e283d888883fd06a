#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <span>
#include <vector>

#include "blanch/spatial/array_frame.hpp"
#include "blanch/spatial/detail/hermitian.hpp"
#include "blanch/spatial/direction_frame.hpp"

namespace blanch::detail {

/// The frames of one block, kept until it is complete.
template <Sample T>
class SnapshotBlock {
public:
    /// What is known of one bin of one frame, apart from its direction.
    struct Cell {
        T power = 0;   ///< The mean over the microphones
        T excess = 0;  ///< The power over the noise PSD
        T onset = 0;   ///< Near one for a sound that has just begun, whose echoes are yet to come
    };

    SnapshotBlock(const Framing& framing, Index channels)
        : first_bin_((std::max<Index>)(framing.nearest_bin(lowest_hz), 1)),
          end_bin_(framing.nearest_bin(highest_share * framing.sample_rate_hz)),
          fade_(static_cast<T>(framing.decay(onset_s))),
          slots_(
              to_size(static_cast<Index>(DirectionFrame::block_s / framing.hop_s()) + 2),
              {ComplexMatrix<T>::Zero(channels, framing.bins()), Spectrum<T>::Zero(framing.bins()),
               Spectrum<T>::Zero(framing.bins()), std::vector<Cell>(to_size(framing.bins()))}),
          recent_(to_size(framing.bins())) {}

    void add(const ArrayFrame<T>& frame) noexcept {
        constexpr T most_excess = 1e6;
        Slot& slot = slots_[to_size(frames_++)];
        std::ranges::copy(as_span(frame.spectra), slot.spectra.data());
        std::ranges::copy(as_span(frame.noise_psd), slot.noise_psd.data());
        std::ranges::copy(as_span(frame.presence), slot.presence.data());
        for (Index k = first_bin_; k < end_bin_; ++k) {
            const T power = mean_power(&frame.spectra(0, k), channels()) + faintest_power<T>;
            T& recent = recent_[to_size(k)];
            slot.cells[to_size(k)] = {power,
                                      power / (std::max)(power / most_excess, frame.noise_psd[k]),
                                      power / (power + recent)};
            recent = fade_ * (std::max)(recent, power);
        }
    }

    /// Starts the next block.
    void clear() noexcept { frames_ = 0; }

    void reset() noexcept {
        clear();
        std::ranges::fill(recent_, T(0));
    }

    [[nodiscard]] Index frames() const noexcept { return frames_; }
    [[nodiscard]] Index most_frames() const noexcept { return std::ssize(slots_); }
    [[nodiscard]] Index channels() const noexcept { return slots_[0].spectra.rows(); }

    /// The band that directions are found in.
    [[nodiscard]] Index first_bin() const noexcept { return first_bin_; }
    [[nodiscard]] Index end_bin() const noexcept { return end_bin_; }

    [[nodiscard]] ArrayFrame<T> frame(Index t) const noexcept {
        const Slot& slot = slots_[to_size(t)];
        return {0, slot.spectra, slot.noise_psd, slot.presence};
    }

    [[nodiscard]] const Cell& cell(Index t, Index k) const noexcept {
        return slots_[to_size(t)].cells[to_size(k)];
    }

    /// The microphones' values in one bin of one frame.
    [[nodiscard]] const std::complex<T>* snapshot(Index t, Index k) const noexcept {
        return &slots_[to_size(t)].spectra(0, k);
    }

private:
    static constexpr double lowest_hz = 90;
    static constexpr double highest_share = 0.45;  // Of the rate: clear of a converter's roll-off
    static constexpr double onset_s = 0.045;

    struct Slot {
        ComplexMatrix<T> spectra;
        Spectrum<T> noise_psd;
        Spectrum<T> presence;
        std::vector<Cell> cells;
    };

    Index first_bin_;
    Index end_bin_;
    T fade_;
    std::vector<Slot> slots_;
    std::vector<T> recent_;  // Each bin's fading peak
    Index frames_ = 0;
};

}  // namespace blanch::detail
