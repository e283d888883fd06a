#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <span>
#include <vector>

#include "blanch/spatial/detail/hermitian.hpp"
#include "blanch/spatial/detail/snapshot_block.hpp"
#include "blanch/spatial/noise_covariance_tracker.hpp"

namespace blanch::detail {

/// A block's snapshots, whitened and weighed: all that does not depend on the azimuth.
///
/// Each snapshot is either noise or a source in noise, and only its direction in complex space is
/// modelled, as angular Gaussian (N. Ito, S. Araki, T. Nakatani, EUSIPCO 2016). A noise that swells
/// therefore stays noise.
template <Sample T>
class WhitenedBlock {
public:
    struct Vote {
        T odds;    ///< Of a source, before any azimuth is tried
        T weight;  ///< Of its log-likelihood ratio
    };

    struct Bin {
        Index number = 0;
        Index live_count = 0;
        PerMicrophone<std::uint8_t> live{};  ///< The channels that the rest refers to
        std::vector<std::complex<T>> whitening{};
        std::vector<std::complex<T>> snapshots{};  ///< Of unit length, one for each vote
        std::vector<Vote> votes{};
        Index vote_count = 0;
    };

    explicit WhitenedBlock(const SnapshotBlock<T>& block)
        : exact_(to_size(block.channels() * block.channels())),
          bins_(to_size(block.end_bin()),
                {.whitening = exact_,
                 .snapshots =
                     std::vector<std::complex<T>>(to_size(block.most_frames() * block.channels())),
                 .votes = std::vector<Vote>(to_size(block.most_frames()))}) {}

    void prepare(const SnapshotBlock<T>& block, const NoiseCovarianceTracker<T>& noise) noexcept {
        // Far below the loudest bin there is only the window's leakage, or a resampler's.
        constexpr T dynamic_range = T(1e-9);
        T floor = 2 * faintest_power<T>;
        for (Index t = 0; t < block.frames(); ++t) {
            for (Index k = block.first_bin(); k < block.end_bin(); ++k) {
                floor = (std::max)(floor, dynamic_range * block.cell(t, k).power);
            }
        }
        count_ = 0;
        for (Index k = block.first_bin(); k < block.end_bin(); ++k) {
            Bin& bin = bins_[count_];
            bin.number = k;
            find_live(block, bin);
            if (bin.live_count < 2) continue;
            weigh(block, factorise(noise, bin), floor, bin);
            if (bin.vote_count > 0) ++count_;
        }
    }

    /// Those with something to say, from the lowest.
    [[nodiscard]] std::span<const Bin> bins() const noexcept {
        return std::span(bins_).first(count_);
    }

private:
    // A microphone that is dead, or only hisses, would refute every azimuth. The measure is the
    // second loudest, since one alone may have been knocked.
    static void find_live(const SnapshotBlock<T>& block, Bin& bin) noexcept {
        constexpr T least_share = T(0.05);
        const auto channels = to_size(block.channels());
        PerMicrophone<T> powers{};
        for (Index t = 0; t < block.frames(); ++t) {
            const std::complex<T>* snapshot = block.snapshot(t, bin.number);
            for (std::size_t m = 0; m < channels; ++m) powers[m] += power_of(snapshot[m]);
        }
        T loudest = 0;
        T second = 0;
        for (const T power : std::span(powers).first(channels)) {
            second = (std::max)(second, (std::min)(power, loudest));
            loudest = (std::max)(loudest, power);
        }
        const T least = least_share * (channels > 2 ? second : loudest);
        bin.live_count = 0;
        for (std::size_t m = 0; m < channels; ++m) {
            if (powers[m] > least)
                bin.live[to_size(bin.live_count++)] = static_cast<std::uint8_t>(m);
        }
    }

    // Under a source, the noise is taken as whiter than it is, which allows for echoes, unmatched
    // microphones and a covariance learnt from little. Returns the log of the exact covariance's
    // determinant over that one's.
    T factorise(const NoiseCovarianceTracker<T>& noise, Bin& bin) noexcept {
        constexpr T least_tolerance = T(0.03);
        constexpr T doubt_per_microphone = T(0.25);
        const Index size = bin.live_count;
        const auto count = static_cast<T>(size);
        const T tolerance = least_tolerance + doubt_per_microphone * count /
                                                  (noise.frames_learnt(bin.number) + T(0.1));
        const auto covariance = noise.covariance(bin.number);
        const auto at = [&](Index i, Index j) {
            return covariance(bin.live[to_size(i)], bin.live[to_size(j)]);
        };
        T trace = 0;
        for (Index i = 0; i < size; ++i) trace += at(i, i).real();
        const Square<std::complex<T>> exact{exact_.data(), size};
        const Square<std::complex<T>> tolerant{bin.whitening.data(), size};
        for (Index j = 0; j < size; ++j) {
            for (Index i = j; i < size; ++i)
                tolerant(i, j) = exact(i, j) = count / trace * at(i, j);
            tolerant(j, j) += tolerance;
        }
        return to_whitening(exact, NoiseCovarianceTracker<T>::least_eigenvalue / count) -
               to_whitening(tolerant, tolerance);
    }

    void weigh(const SnapshotBlock<T>& block, T log_determinants, T floor, Bin& bin) noexcept {
        const Index size = bin.live_count;
        const auto count = static_cast<T>(size);
        bin.vote_count = 0;
        for (Index t = 0; t < block.frames(); ++t) {
            for (std::size_t i = 0; i < to_size(size); ++i) {
                unit_[i] = block.snapshot(t, bin.number)[bin.live[i]];
            }
            const T power = mean_power(unit_.data(), size);
            if (power < floor) continue;
            scale(unit_.data(), size, 1 / std::sqrt(power));
            std::complex<T>* white = &bin.snapshots[to_size(bin.vote_count * size)];
            const T exact_power = whiten_snapshot({exact_.data(), size}, unit_.data(), white);
            const T surprise = whiten_snapshot({bin.whitening.data(), size}, unit_.data(), white);
            scale(white, size, 1 / std::sqrt(count * surprise));
            const T unlike_noise = log_determinants + count * std::log(exact_power / surprise);
            bin.votes[to_size(bin.vote_count++)] =
                vote(block.cell(t, bin.number), block.frame(t).presence[bin.number], surprise,
                     unlike_noise);
        }
    }

    // `unlike_noise` is the log-likelihood ratio of the tolerant covariance to the exact one, and
    // `surprise` is how much the tolerant whitening raises the snapshot's power.
    static Vote vote(const typename SnapshotBlock<T>::Cell& cell, T presence, T surprise,
                     T unlike_noise) noexcept {
        constexpr T least_odds = T(0.02);
        constexpr T trust = T(0.3);
        constexpr T most_odds = T(0.2);  // A signal may be an echo.
        constexpr T loud_excess = 30;
        // What is far louder than the noise is a source even where the noise comes from.
        const T spatial = unlike_noise / (1 + presence * cell.excess / loud_excess);
        const T novelty = surprise * cell.onset;
        const T odds = (least_odds + trust * presence / (T(1.05) - presence)) * novelty * novelty *
                       std::exp(std::clamp(spatial, T(-60), T(30)));
        return {odds / (1 + odds / most_odds),
                cell.onset * std::sqrt((std::min)(cell.excess, loud_excess))};
    }

    static void scale(std::complex<T>* values, Index count, T factor) noexcept {
        for (Index i = 0; i < count; ++i) values[i] *= factor;
    }

    std::vector<std::complex<T>> exact_;
    std::vector<Bin> bins_;
    std::size_t count_ = 0;
    PerMicrophone<std::complex<T>> unit_{};
};

}  // namespace blanch::detail
