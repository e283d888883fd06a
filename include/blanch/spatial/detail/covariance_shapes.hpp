#pragma once

#include "blanch/spatial/array_frame.hpp"
#include "blanch/spatial/detail/hermitian.hpp"

namespace blanch::detail {

/// Each bin's noise covariance without its level, by a recursive form of the estimator of
/// D. E. Tyler (Annals of Statistics 15(1), 1987). A frame counts by its direction and not by its
/// level, so a loud signal that leaks in does little harm.
template <Sample T>
class CovarianceShapes {
public:
    /// Their mean is one.
    static constexpr T least_eigenvalue = T(0.001);

    CovarianceShapes(Index bins, Index channels)
        : bins_(bins),
          channels_(channels),
          snapshots_(bins, 2 * channels),
          white_(1, 2 * channels),
          sums_(bins, triangle_entries(channels)),
          shapes_(sums_),
          whitenings_(sums_),
          weights_(bins, 1),
          frames_learnt_(bins, 1) {
        reset();
    }

    /// Adds a frame with a weight from 0 to 1 for each bin. A whole one displaces the share
    /// `renewal` of the past. Bins take turns to renew their matrices, each on every eighth frame.
    void learn(const ComplexMatrix<T>& spectra, const BinTiles<T>& weights, T renewal) noexcept {
        constexpr Index frames_per_turn = 8;
        snapshots_.assign(spectra.data(), 0, bins_);
        turn_ = (turn_ + 1) % frames_per_turn;
        for_each_bin_pack<T>(bins_, [&]<class P>(Index k)
                                        BLANCH_KERNEL { add(k, P::load(weights.of(k)), renewal); });
        renew(turn_, frames_per_turn);
    }

    void reset() noexcept {
        sums_.clear();
        weights_.clear();
        turn_ = 0;
        renew(0, 1);
    }

    /// The matrices of every `step`th tile from `first`, from all that has been learnt.
    void renew(Index first, Index step) noexcept {
        for_each_bin_pack<T>(bins_, [&]<class P>(Index k) BLANCH_KERNEL {
            if (k / tile_bins % step == first) renew<P>(k);
        });
    }

    /// Triangles, shrunk towards the identity by how little has been learnt.
    [[nodiscard]] const BinTiles<T>& shapes() const noexcept { return shapes_; }
    [[nodiscard]] const BinTiles<T>& whitenings() const noexcept { return whitenings_; }
    /// The weight of the frames that those rest on.
    [[nodiscard]] const BinTiles<T>& frames_learnt() const noexcept { return frames_learnt_; }

private:
    // Noise that the whitening raises means that a source has moved. Tyler's weights would all but
    // ignore it, so they are bounded, and the past is forgotten that much faster.
    template <class P>
    BLANCH_INLINE void add(Index k, const P& wanted_weight, T renewal) noexcept {
        constexpr T most_surprise = 10;
        const auto count = static_cast<T>(channels_);
        const Lanes<P> x = snapshots_.template lanes<P>(k);
        const P power = snapshot_power(x, channels_) / count;
        const P weight = select_less(power, faintest_power<T>, T(0), wanted_weight);
        scale_snapshot(x, channels_, T(1) / sqrt(larger(power, faintest_power<T>)));
        const P white = whiten_snapshot(whitenings_.template lanes<P>(k), channels_, x,
                                        white_.template lanes<P>(0));
        const P surprise = smaller(larger(white / count, 1 / count), most_surprise);
        const P keep = larger(T(1) - weight * renewal * larger(surprise, T(1)), T(0));
        const Lanes<P> sum = sums_.template lanes<P>(k);
        const P scale = weight / surprise;
        for (Index i = 0; i < channels_; ++i) {
            const Phasor<P> row = x.complex(i) * scale;
            for (Index j = 0; j <= i; ++j) {
                Phasor<P> entry = sum.complex(below(i, j)) * keep;
                entry.add_product(row, x.complex(j).conjugate());
                sum.set(below(i, j), entry);
            }
        }
        multiply_add(keep, P::load(weights_.of(k)), weight).store(weights_.of(k));
    }

    template <class P>
    BLANCH_INLINE void renew(Index k) noexcept {
        constexpr T doubt_per_microphone = T(0.025);
        const auto count = static_cast<T>(channels_);
        const P learnt = P::load(weights_.of(k));
        learnt.store(frames_learnt_.of(k));
        const T doubt = doubt_per_microphone * count;
        const P shrinkage = (doubt + least_eigenvalue * learnt) / (doubt + learnt);
        const Lanes<P> sum = sums_.template lanes<P>(k);
        const Lanes<P> shape = shapes_.template lanes<P>(k);
        const Lanes<P> whitening = whitenings_.template lanes<P>(k);
        P trace = faintest_power<T>;
        for (Index i = 0; i < channels_; ++i) trace = trace + sum.complex(below(i, i)).real;
        const P scale = (T(1) - shrinkage) * count / trace;
        for (Index i = 0; i < channels_; ++i) {
            for (Index j = 0; j <= i; ++j) {
                Phasor<P> entry = sum.complex(below(i, j)) * scale;
                if (i == j) entry = {entry.real + shrinkage, T(0)};
                shape.set(below(i, j), entry);
                whitening.set(below(i, j), entry);
            }
        }
        to_whitening(whitening, channels_, shrinkage);
    }

    Index bins_;
    Index channels_;
    BinTiles<T> snapshots_;
    BinTiles<T> white_;
    BinTiles<T> sums_;
    BinTiles<T> shapes_;
    BinTiles<T> whitenings_;
    BinTiles<T> weights_;  // Of the sums
    BinTiles<T> frames_learnt_;
    Index turn_ = 0;
};

}  // namespace blanch::detail
