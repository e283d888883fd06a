#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "blanch/spatial/detail/covariance_shapes.hpp"
#include "blanch/spatial/detail/gain_balance.hpp"
#include "blanch/spatial/detail/hermitian.hpp"
#include "blanch/spatial/detail/snapshot_block.hpp"
#include "blanch/spatial/detail/source_odds.hpp"

namespace blanch::detail {

/// A block's snapshots, whitened and weighed: all that does not depend on the azimuth.
template <Sample T>
class WhitenedBlock {
public:
    /// A snapshot that counts.
    struct Vote {
        Index first_entry;  ///< In `snapshots()`, where it has unit length
        T odds;             ///< Of a source
        T weight;
    };

    explicit WhitenedBlock(const SnapshotBlock<T>& block)
        : bins_(block.end_bin()),
          channels_(block.channels()),
          most_frames_(block.most_frames()),
          live_(bins_, channels_),
          live_counts_(bins_, 1),
          whitenings_(bins_, triangle_entries(channels_)),
          snapshots_(bins_, 2 * channels_ * most_frames_),
          ratings_(bins_, 2 * most_frames_),
          exact_(1, triangle_entries(channels_)),
          unit_(1, 2 * channels_),
          votes_(to_size(bins_ * most_frames_)),
          vote_counts_(to_size(bins_)) {}

    /// Without `noise`, it is taken as white, and the gains learn nothing.
    void prepare(const SnapshotBlock<T>& block, const CovarianceShapes<T>* noise) noexcept {
        // Far below the loudest bin there is only the window's leakage, or a resampler's.
        constexpr T dynamic_range = T(1e-9);
        const T floor = (std::max)(2 * faintest_power<T>, dynamic_range * block.peak_power());
        const GainBalance<T> before = balance_;
        balance_.forget();
        for_each_bin_pack<T>(bins_, [&]<class P>(Index k) BLANCH_KERNEL {
            find_live<P>(block, k);
            const P log_determinants = factorise<P>(noise, k);
            for (Index t = 0; t < block.frames(); ++t)
                rate(block.cells(t), t, k, log_determinants, floor);
        });
        if (noise == nullptr) balance_ = before;
        apply_gains();
        gather_votes(block.frames());
    }

    void reset() noexcept { balance_ = {}; }

    [[nodiscard]] Index bins() const noexcept { return bins_; }
    [[nodiscard]] bool is_live(Index k, Index channel) const noexcept {
        return live_.real(k, channel) > 0;
    }
    [[nodiscard]] Index live_count(Index k) const noexcept {
        return static_cast<Index>(*live_counts_.of(k));
    }
    /// For steering vectors: they have the microphones' gains too, which are zero unless live.
    [[nodiscard]] const BinTiles<T>& whitenings() const noexcept { return whitenings_; }
    [[nodiscard]] const BinTiles<T>& snapshots() const noexcept { return snapshots_; }
    [[nodiscard]] std::span<const Vote> votes(Index k) const noexcept {
        return {&votes_[to_size(k * most_frames_)], vote_counts_[to_size(k)]};
    }

private:
    // A microphone that is dead, or only hisses, would refute every azimuth. The measure is the
    // second loudest, since one alone may have been knocked.
    template <class P>
    BLANCH_INLINE void find_live(const SnapshotBlock<T>& block, Index k) noexcept {
        constexpr T least_share = T(0.05);
        const Lanes<P> live = live_.template lanes<P>(k);
        P loudest = T(0);
        P second = T(0);
        for (Index m = 0; m < channels_; ++m) {
            P power = T(0);
            for (Index t = 0; t < block.frames(); ++t) {
                power = power + block.cells(t).snapshots.template lanes<P>(k).complex(m).power();
            }
            live.set(m, power);
            second = larger(second, smaller(power, loudest));
            loudest = larger(loudest, power);
        }
        const P least = least_share * (channels_ > 2 ? second : loudest);
        P count = T(0);
        for (Index m = 0; m < channels_; ++m) {
            live.set(m, select_less(least, live.real(m), T(1), T(0)));
            count = count + live.real(m);
        }
        count.store(live_counts_.of(k));
    }

    // Under a source, the noise is taken as whiter than it is, which allows for echoes, errors in
    // the geometry and a covariance learnt from little. Returns the binary logarithm of the exact
    // covariance's determinant over this tolerant one's.
    template <class P>
    BLANCH_INLINE P factorise(const CovarianceShapes<T>* noise, Index k) noexcept {
        constexpr T least_tolerance = T(0.03);
        constexpr T doubt_per_microphone = T(0.25);
        const Lanes<P> live = live_.template lanes<P>(k);
        const Lanes<P> exact = exact_.template lanes<P>(0);
        const Lanes<P> tolerant = whitenings_.template lanes<P>(k);
        const P count = P::load(live_counts_.of(k));
        const auto shape = [&](Index i, Index j) BLANCH_KERNEL {
            if (noise == nullptr) return Phasor<P>{T(i == j ? 1 : 0), T(0)};
            return noise->shapes().template lanes<P>(k).complex(below(i, j));
        };
        P tolerance = T(0);
        if (noise != nullptr) {
            tolerance = least_tolerance + doubt_per_microphone * count /
                                              (P::load(noise->frames_learnt().of(k)) + T(0.1));
        }
        P trace = faintest_power<T>;
        for (Index i = 0; i < channels_; ++i) trace = trace + live.real(i) * shape(i, i).real;
        const P scale = count / trace;
        for (Index i = 0; i < channels_; ++i) {
            for (Index j = 0; j <= i; ++j) {
                Phasor<P> entry = shape(i, j) * (scale * live.real(i) * live.real(j));
                if (i == j) entry.real = entry.real + (T(1) - live.real(i));
                exact.set(below(i, j), entry);
                if (i == j) entry.real = entry.real + tolerance * live.real(i);
                tolerant.set(below(i, j), entry);
            }
        }
        const P least = CovarianceShapes<T>::least_eigenvalue / static_cast<T>(channels_);
        return to_whitening(exact, channels_, least) - to_whitening(tolerant, channels_, least);
    }

    template <class P>
    BLANCH_INLINE void rate(const typename SnapshotBlock<T>::Cells& cells, Index t, Index k,
                            const P& log_determinants, T floor) noexcept {
        // Cells that are lighter, or that no azimuth could make count, would only cost time.
        constexpr T least_weight = T(0.4);
        constexpr T least_evidence = T(0.05);
        constexpr T tiny = T(1e-12);
        const Lanes<P> live = live_.template lanes<P>(k);
        const Lanes<P> unit = unit_.template lanes<P>(0);
        const Lanes<P> white{snapshots_.of(k) + 2 * t * channels_ * tile_bins};
        const P count = larger(P::load(live_counts_.of(k)), T(1));
        for (Index m = 0; m < channels_; ++m) {
            unit.set(m, cells.snapshots.template lanes<P>(k).complex(m) * live.real(m));
        }
        const P power = snapshot_power(unit, channels_) / count;
        scale_snapshot(unit, channels_, T(1) / sqrt(larger(power, floor)));
        const P exact_power =
            whiten_snapshot(exact_.template lanes<P>(0), channels_, unit, white) + tiny;
        const P white_power =
            whiten_snapshot(whitenings_.template lanes<P>(k), channels_, unit, white) + tiny;
        scale_snapshot(white, channels_, T(1) / sqrt(white_power));

        const SourceCues<P> cues{P::load(cells.presence.of(k)), P::load(cells.excess.of(k)),
                                 P::load(cells.onset.of(k)), white_power / count,
                                 log_determinants + count * log2<3>(exact_power / white_power)};
        const P odds = cues.odds();
        const P best_case = odds * exp2<3>((T(1) - count) * std::log2(1 - source_concentration<T>));
        const auto unless_below = [](const P& value, T least, const P& kept) BLANCH_KERNEL {
            return select_less(value, least, T(0), kept);
        };
        const P counts = unless_below(
            power, floor,
            unless_below(count, 2,
                         unless_below(best_case, least_evidence,
                                      unless_below(cues.weight(), least_weight, T(1)))));
        ratings_.template lanes<P>(k).set(t, Phasor<P>{odds, counts * cues.weight()});
        for (Index m = 0; m < channels_; ++m) {
            const P weight = counts * live.real(m) * cues.presence * cues.onset;
            balance_.add(to_size(m), sum(weight * unit.complex(m).power()), sum(weight));
        }
    }

    void apply_gains() noexcept {
        for (Index j = 0; j < channels_; ++j) {
            const T gain = balance_.gain(to_size(j));
            for_each_bin_pack<T>(bins_, [&]<class P>(Index k) BLANCH_KERNEL {
                const Lanes<P> whitening = whitenings_.template lanes<P>(k);
                const P factor = gain * live_.template lanes<P>(k).real(j);
                for (Index i = j; i < channels_; ++i) {
                    whitening.set(below(i, j), whitening.complex(below(i, j)) * factor);
                }
            });
        }
    }

    void gather_votes(Index frames) noexcept {
        for (Index k = 0; k < bins_; ++k) {
            std::size_t count = 0;
            for (Index t = 0; t < frames; ++t) {
                const Vote vote{t * channels_, ratings_.real(k, 2 * t),
                                ratings_.real(k, 2 * t + 1)};
                votes_[to_size(k * most_frames_) + count] = vote;
                count += vote.weight > 0 ? 1 : 0;
            }
            vote_counts_[to_size(k)] = count;
        }
    }

    Index bins_;
    Index channels_;
    Index most_frames_;
    BinTiles<T> live_;  // One or zero for each microphone
    BinTiles<T> live_counts_;
    BinTiles<T> whitenings_;
    BinTiles<T> snapshots_;
    BinTiles<T> ratings_;  // Each frame's odds and weight
    BinTiles<T> exact_;
    BinTiles<T> unit_;
    std::vector<Vote> votes_;
    std::vector<std::size_t> vote_counts_;
    GainBalance<T> balance_;
};

}  // namespace blanch::detail
