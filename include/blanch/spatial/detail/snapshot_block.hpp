#pragma once

#include <algorithm>
#include <vector>

#include "blanch/spatial/array_frame.hpp"
#include "blanch/spatial/detail/hermitian.hpp"
#include "blanch/spatial/direction_frame.hpp"

namespace blanch::detail {

/// The frames of one block, kept until it is complete.
template <Sample T>
class SnapshotBlock {
public:
    /// A frame's bins within the band that directions are found in. The others are silent.
    struct Cells {
        BinTiles<T> snapshots;  ///< A complex value for each microphone
        BinTiles<T> power;      ///< Their mean
        BinTiles<T> presence;
        BinTiles<T> excess;  ///< The power over the noise PSD
        BinTiles<T> onset;   ///< Near one for a sound whose echoes are yet to come
    };

    SnapshotBlock(const Framing& framing, Index channels)
        : first_bin_((std::max<Index>)(framing.nearest_bin(lowest_hz), 1)),
          end_bin_(framing.nearest_bin(highest_share * framing.sample_rate_hz)),
          fade_(static_cast<T>(framing.decay(onset_s))),
          recent_(end_bin_, 1),
          slots_(to_size(static_cast<Index>(DirectionFrame::block_s / framing.hop_s()) + 2),
                 {ComplexMatrix<T>::Zero(channels, framing.bins()),
                  Spectrum<T>::Zero(framing.bins()),
                  Spectrum<T>::Zero(framing.bins()),
                  {{end_bin_, 2 * channels}, recent_, recent_, recent_, recent_}}) {}

    void add(const ArrayFrame<T>& frame) noexcept {
        Slot& slot = slots_[to_size(frames_++)];
        copy_span(as_span(frame.spectra), slot.spectra.data());
        copy_span(as_span(frame.noise_psd), slot.noise_psd.data());
        copy_span(as_span(frame.presence), slot.presence.data());
        Cells& cells = slot.cells;
        cells.snapshots.assign(frame.spectra.data(), first_bin_, end_bin_);
        std::copy_n(frame.presence.data(), end_bin_, cells.presence.of(0));
        std::copy_n(frame.noise_psd.data(), end_bin_, cells.excess.of(0));
        const Index size = channels();
        for_each_bin_pack<T>(end_bin_, [&]<class P>(Index k) BLANCH_KERNEL {
            constexpr T most_excess = 1e6;
            const P power =
                snapshot_power(cells.snapshots.template lanes<P>(k), size) / static_cast<T>(size) +
                faintest_power<T>;
            const P recent = P::load(recent_.of(k));
            power.store(cells.power.of(k));
            (power / larger(power / most_excess, P::load(cells.excess.of(k))))
                .store(cells.excess.of(k));
            (power / (power + recent)).store(cells.onset.of(k));
            (fade_ * larger(recent, power)).store(recent_.of(k));
        });
        const T peak = *std::max_element(cells.power.of(0), cells.power.of(0) + end_bin_);
        if (frames_ > 1 && peak <= peak_power_) return;
        peak_power_ = peak;
        loudest_ = frames_ - 1;
    }

    /// Starts the next block.
    void clear() noexcept { frames_ = 0; }

    void reset() noexcept {
        clear();
        recent_.clear();
    }

    [[nodiscard]] Index frames() const noexcept { return frames_; }
    [[nodiscard]] Index most_frames() const noexcept { return std::ssize(slots_); }
    [[nodiscard]] Index channels() const noexcept { return slots_[0].spectra.rows(); }
    [[nodiscard]] Index end_bin() const noexcept { return end_bin_; }
    [[nodiscard]] const Cells& cells(Index t) const noexcept { return slots_[to_size(t)].cells; }

    /// The power of the loudest cell, and its frame.
    [[nodiscard]] T peak_power() const noexcept { return peak_power_; }
    [[nodiscard]] const Cells& loudest_frame() const noexcept { return cells(loudest_); }

    /// As it was added, but for its time.
    [[nodiscard]] ArrayFrame<T> frame(Index t) const noexcept {
        const Slot& slot = slots_[to_size(t)];
        return {0, slot.spectra, slot.noise_psd, slot.presence};
    }

private:
    static constexpr double lowest_hz = 90;
    static constexpr double highest_share = 0.45;  // Of the rate: clear of a converter's roll-off
    static constexpr double onset_s = 0.045;

    struct Slot {
        ComplexMatrix<T> spectra;
        Spectrum<T> noise_psd;
        Spectrum<T> presence;
        Cells cells;
    };

    Index first_bin_;
    Index end_bin_;
    T fade_;
    BinTiles<T> recent_;  // Each bin's fading peak
    std::vector<Slot> slots_;
    Index frames_ = 0;
    Index loudest_ = 0;
    T peak_power_ = 0;
};

}  // namespace blanch::detail
