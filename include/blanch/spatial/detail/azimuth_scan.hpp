#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>

#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"
#include "blanch/simd/pack_math.hpp"
#include "blanch/spatial/detail/microphone_loop.hpp"
#include "blanch/spatial/detail/whitened_block.hpp"
#include "blanch/spatial/direction_config.hpp"
#include "blanch/spatial/direction_frame.hpp"

namespace blanch::detail {

/// For each channel, the microphone at whose position it was heard.
using Placement = PerMicrophone<std::uint8_t>;

/// Tries a plane wave from each azimuth on a whitened block. Lanes are azimuths.
template <Sample T>
class AzimuthScan {
public:
    AzimuthScan(const DirectionConfig& config, const Framing& framing)
        : channels_(config.microphones.size()),
          substeps_(substeps_for(config)),
          stride_(padded<T>(substeps_ * DirectionFrame::azimuths)),
          turns_(2 * channels_ * stride_),
          totals_(stride_) {
        const double elevation = config.elevation_deg * radians_per_degree;
        const double radians_per_metre =
            2 * std::numbers::pi * framing.bin_width_hz() / config.speed_of_sound_m_s;
        const Microphone& origin = config.microphones[0];
        for (std::size_t m = 0; m < channels_; ++m) {
            const Microphone& at = config.microphones[m];
            for (std::size_t i = 0; i < stride_; ++i) {
                const double steps =
                    (static_cast<double>(i) + 0.5) / static_cast<double>(substeps_) - 0.5;
                const double azimuth = steps * DirectionFrame::step_deg * radians_per_degree;
                const double lead_m =
                    std::cos(elevation) * ((at.x_m - origin.x_m) * std::cos(azimuth) +
                                           (at.y_m - origin.y_m) * std::sin(azimuth)) +
                    std::sin(elevation) * (at.z_m - origin.z_m);
                turns_[2 * m * stride_ + i] = static_cast<T>(std::cos(radians_per_metre * lead_m));
                turns_[(2 * m + 1) * stride_ + i] =
                    static_cast<T>(std::sin(radians_per_metre * lead_m));
            }
        }
    }

    void run(const WhitenedBlock<T>& block, const Placement& placement,
             DirectionFrame::SpatialSpectrum& spectrum) noexcept {
        vectorised<T>([&]<class P>() BLANCH_KERNEL {
            for (std::size_t i = 0; i < substeps_ * DirectionFrame::azimuths; i += P::lanes) {
                with_count(to_index(channels_), [&](auto count) BLANCH_KERNEL {
                    evidence<P>(block, count, placement, i).store(&totals_[i]);
                });
            }
        });
        // The scale is that of four microphones, so that noise gives like values with any number.
        const T scale = std::numbers::ln2_v<T> * std::sqrt(3 / static_cast<T>(channels_ - 1));
        for (std::size_t i = 0; i < spectrum.size(); ++i) {
            spectrum[i] =
                static_cast<float>(scale * *std::ranges::max_element(std::span(totals_).subspan(
                                               i * substeps_, substeps_)));
        }
    }

private:
    // A wide array's peak would fall between the steps of the spectrum.
    static std::size_t substeps_for(const DirectionConfig& config) noexcept {
        constexpr double crossing_s_per_substep = 0.0018;
        const Microphone baseline = longest_baseline(config.microphones);
        const double crossing_s =
            std::hypot(baseline.x_m, baseline.y_m) / config.speed_of_sound_m_s;
        return 1 + static_cast<std::size_t>(crossing_s / crossing_s_per_substep);
    }

    // The steering vector turns from bin to bin, which needs no table of all bins and azimuths.
    template <class P, class Count>
    BLANCH_INLINE P evidence(const WhitenedBlock<T>& block, Count count, const Placement& placement,
                             std::size_t first_azimuth) const noexcept {
        PerMicrophone<Phasor<P>> steering;
        for (Phasor<P>& phasor : steering) phasor = {T(1), T(0)};
        P total = T(0);
        for (Index k = 1; k < block.bins(); ++k) {
            for_each_below(count, [&](Index m) BLANCH_KERNEL {
                const T* turn = &turns_[2 * stride_ * placement[to_size(m)] + first_azimuth];
                auto next = Phasor<P>::zero();
                next.add_product({P::load(turn), P::load(turn + stride_)}, steering[to_size(m)]);
                steering[to_size(m)] = next;
            });
            if (!block.votes(k).empty()) total = total + evidence_in(block, k, count, steering);
        }
        return total;
    }

    // With `fit` the squared cosine between a snapshot and the whitened steering vector, a source
    // is (1 - c) / (1 - c fit)^microphones times as likely as noise.
    template <class P, class Count>
    BLANCH_INLINE static P evidence_in(const WhitenedBlock<T>& block, Index k, Count count,
                                       const PerMicrophone<Phasor<P>>& steering) noexcept {
        constexpr T c = source_concentration<T>;
        const auto in_all_lanes = [](const T* bin, Index entry) BLANCH_KERNEL {
            return Phasor<P>{bin[2 * entry * tile_bins], bin[(2 * entry + 1) * tile_bins]};
        };
        const T* const whitening = block.whitenings().of(k);
        PerMicrophone<Phasor<P>> white;
        P length = T(0);
        for_each_below(count, [&](auto i) BLANCH_KERNEL {
            Phasor<P> row = steering[to_size(i)] * in_all_lanes(whitening, below(i, i)).real;
            for_each_below(i, [&](Index j) BLANCH_KERNEL {
                row.add_product(in_all_lanes(whitening, below(i, j)), steering[to_size(j)]);
            });
            white[to_size(i)] = row.conjugate();
            length = length + row.power();
        });
        const P scale = c / length;
        const Index live_count = block.live_count(k);
        P total = T(0);
        for (const auto& vote : block.votes(k)) {
            const T* const snapshot = block.snapshots().of(k) + 2 * vote.first_entry * tile_bins;
            auto match = Phasor<P>::zero();
            for_each_below(count, [&](Index i) BLANCH_KERNEL {
                match.add_product(in_all_lanes(snapshot, i), white[to_size(i)]);
            });
            const P base = T(1) - scale * match.power();
            const P misfit = live_count == count ? raised(base, count) : raised(base, live_count);
            const P ratio = (misfit + vote.odds * (1 - c)) / (misfit * (1 + vote.odds));
            total = multiply_add(log2<3>(ratio), P(vote.weight), total);
        }
        return total;
    }

    template <class P, class Count>
    BLANCH_INLINE static P raised(const P& base, Count exponent) noexcept {
        const P square = base * base;
        P result = exponent % 2 == 1 ? base : P(T(1));
        for (Index i = 1; i < exponent; i += 2) result = result * square;
        return result;
    }

    std::size_t channels_;
    std::size_t substeps_;
    std::size_t stride_;
    AlignedVector<T> turns_;  // For each microphone, a row of cosines and one of sines
    AlignedVector<T> totals_;
};

}  // namespace blanch::detail
