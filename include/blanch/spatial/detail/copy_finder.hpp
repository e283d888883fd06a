#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>

#include "blanch/spatial/detail/azimuth_scan.hpp"
#include "blanch/spatial/detail/snapshot_block.hpp"

namespace blanch::detail {

/// Copes with channels that carry the same samples. Either may be the copy, and without noise a
/// source that is equally far from both gives the same; so all three readings are scanned, and the
/// one that has lately explained the sound best is believed.
template <Sample T>
class CopyFinder {
public:
    explicit CopyFinder(bool is_line) noexcept : is_line_(is_line) { reset(); }

    /// Calls `scan(placement, spectrum)` for each reading, and keeps the best one's spectrum.
    template <class Scan>
    void scan_best(const SnapshotBlock<T>& block, const Scan& scan,
                   DirectionFrame::SpatialSpectrum& best) noexcept {
        constexpr float keep = 0.98F;
        constexpr float presumption_of_health = 1.2F;
        compare_channels(block);
        // Only a line can hear a source alike everywhere. Otherwise there is one microphone.
        const auto firsts = std::span(readings_[first_is_real]).first(to_size(block.channels()));
        const bool is_single = std::ranges::count(firsts, 0) == block.channels();
        believed_ = is_single && !is_line_ ? first_is_real : as_wired;
        best = {};
        if (believed_ == as_wired) scan(readings_[as_wired], best);
        if (is_single || readings_[first_is_real] == readings_[as_wired]) return;
        credits_[as_wired] = keep * credits_[as_wired] + presumption_of_health * peak_of(best);
        for (const std::size_t reading : {first_is_real, last_is_real}) {
            scan(readings_[reading], rival_);
            credits_[reading] = keep * credits_[reading] + peak_of(rival_);
            if (credits_[reading] <= credits_[believed_]) continue;
            believed_ = reading;
            best = rival_;
        }
    }

    [[nodiscard]] const Placement& believed() const noexcept { return readings_[believed_]; }

    void reset() noexcept {
        for (Placement& reading : readings_)
            std::iota(reading.begin(), reading.end(), std::uint8_t{0});
        credits_ = {};
        believed_ = as_wired;
    }

private:
    static constexpr std::size_t as_wired = 0;
    static constexpr std::size_t first_is_real = 1;
    static constexpr std::size_t last_is_real = 2;

    static float peak_of(const DirectionFrame::SpatialSpectrum& spectrum) noexcept {
        return (std::max)(*std::ranges::max_element(spectrum), 0.0F);
    }

    void compare_channels(const SnapshotBlock<T>& block) noexcept {
        Placement& first = readings_[first_is_real] = readings_[as_wired];
        Placement& last = readings_[last_is_real] = readings_[as_wired];
        for (std::size_t j = 1; j < to_size(block.channels()); ++j) {
            for (std::size_t i = 0; i < j; ++i) {
                if (!are_alike(block, to_index(i), to_index(j))) continue;
                first[j] = first[i];
                last[i] = static_cast<std::uint8_t>(j);
            }
        }
    }

    // Up to a gain. All bins count the same, since close microphones agree in the loud low ones.
    static bool are_alike(const SnapshotBlock<T>& block, Index i, Index j) noexcept {
        constexpr T least_coherence = T(0.995);
        const auto& cells = block.loudest_frame();
        T cross = 0;
        T first = 0;
        T second = 0;
        for_each_bin_pack<T>(block.end_bin(), [&]<class P>(Index k) BLANCH_KERNEL {
            const Phasor<P> a = cells.snapshots.template lanes<P>(k).complex(i);
            const Phasor<P> b = cells.snapshots.template lanes<P>(k).complex(j);
            const P weight = T(1) / P::load(cells.power.of(k));
            cross += sum(weight * (a.real * b.real + a.imaginary * b.imaginary));
            first += sum(weight * a.power());
            second += sum(weight * b.power());
        });
        return cross > 0 && cross * cross > least_coherence * first * second;
    }

    bool is_line_;
    std::array<Placement, 3> readings_{};
    std::array<float, 3> credits_{};
    std::size_t believed_ = as_wired;
    DirectionFrame::SpatialSpectrum rival_{};
};

}  // namespace blanch::detail
