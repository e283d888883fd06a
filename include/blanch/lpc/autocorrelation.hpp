#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "blanch/core/error.hpp"
#include "blanch/core/limits.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch {

/// The first lags of the inverse DFT of a one-sided spectrum, in double. Lag 0 is the spectrum's
/// mean over the whole circle.
///
/// For so few lags a direct sum beats an FFT. Bins mirrored about a quarter of the sample rate
/// share their cosines up to sign, which halves the sum, and Chebyshev's recurrence makes the
/// cosines, so there is no table to keep in the cache.
template <Sample T>
class Autocorrelation {
public:
    Autocorrelation(Index bins, int max_lag) : last_bin_(bins - 1) {
        detail::Checks()
            .range("bins", bins, 3, limits::max_frame_size / 2 + 1)
            .range("order", max_lag, 0, (std::min<Index>)(limits::max_order, bins - 2))
            .enforce();
        const Index pairs = last_bin_ / 2 + 1;
        const std::size_t size = detail::to_size(pairs + largest_tile);
        for (auto* row : {&weights_, &cosines_, &double_angles_, &sums_, &differences_})
            row->resize(size);
        for (Index k = 0; k < pairs; ++k) {
            const auto half_circle = static_cast<double>(last_bin_);
            const bool counted_once = k == 0 || 2 * k == last_bin_;
            weights_[detail::to_size(k)] = (counted_once ? 0.5 : 1.0) / half_circle;
            const double angle = std::numbers::pi * static_cast<double>(k) / half_circle;
            cosines_[detail::to_size(k)] = std::cos(angle);
            double_angles_[detail::to_size(k)] = std::cos(2 * angle);
        }
        lags_.setZero(max_lag + 1);
        partial_sums_.resize(detail::to_size(max_lag + 4) * detail::padded<double>(1U));
    }

    const Vector<double>& compute(const Spectrum<T>& spectrum) noexcept {
        fold(spectrum.data());
        detail::vectorised<double>([this]<class P>()
                                       BLANCH_KERNEL { this->template sum_lags<P>(); });
        return lags_;
    }

private:
    static constexpr Index largest_tile = 4 * detail::padded<double>(Index{1});

    void fold(const T* spectrum) noexcept {
        const T* last = spectrum + last_bin_;
        const double* weights = weights_.data();
        double* sums = sums_.data();
        double* differences = differences_.data();
        detail::for_each_pack<double>(last_bin_ / 2 + 1, [=]<class P>(Index k) BLANCH_KERNEL {
            using Input = detail::Pack<T, P::lanes>;
            const P low = Input::load(spectrum + k).template to<double>();
            const P mirrored = Input::load(last - k - (P::lanes - 1)).template to<double>();
            const P high =
                detail::shuffle<detail::strided<P::lanes - 1, -1>, P::lanes>(mirrored, mirrored);
            ((low + high) * P::load(weights + k)).store(sums + k);
            ((low - high) * P::load(weights + k)).store(differences + k);
        });
    }

    /// A weighted cosine at successive even, or odd, lags.
    template <class P>
    struct Recurrence {
        P current;
        P previous;

        /// Adds two values to their sums. Two steps at once need no copies between registers.
        BLANCH_INLINE void advance(const P& twice_cosine, P& first, P& second) noexcept {
            first = first + current;
            previous = multiply_add(twice_cosine, current, -previous);
            second = second + previous;
            current = multiply_add(twice_cosine, previous, -current);
        }
    };

    template <class P>
    BLANCH_INLINE void sum_lags() noexcept {
        constexpr std::size_t packs = detail::register_count<P> / 8;
        constexpr std::size_t lanes = P::lanes;
        const std::size_t lag_count = detail::to_size(lags_.size());
        double* partial = partial_sums_.data();
        std::fill_n(partial, (lag_count + 3) * lanes, 0.0);

        for (std::size_t first = 0; first <= detail::to_size(last_bin_ / 2);
             first += packs * lanes) {
            std::array<P, packs> step;
            std::array<Recurrence<P>, packs> even;
            std::array<Recurrence<P>, packs> odd;
            BLANCH_UNROLL
            for (std::size_t i = 0; i < packs; ++i) {
                const std::size_t k = first + i * lanes;
                const P cosine = P::load(&cosines_[k]);
                const P double_angle = P::load(&double_angles_[k]);
                step[i] = double_angle + double_angle;
                even[i].current = P::load(&sums_[k]);
                even[i].previous = even[i].current * double_angle;
                odd[i].current = odd[i].previous = P::load(&differences_[k]) * cosine;
            }
            for (double* at = partial; at < partial + lag_count * lanes; at += 4 * lanes) {
                std::array<P, 4> totals;
                BLANCH_UNROLL
                for (std::size_t i = 0; i < 4; ++i) totals[i] = P::load(at + i * lanes);
                BLANCH_UNROLL
                for (std::size_t i = 0; i < packs; ++i) {
                    even[i].advance(step[i], totals[0], totals[2]);
                    odd[i].advance(step[i], totals[1], totals[3]);
                }
                BLANCH_UNROLL
                for (std::size_t i = 0; i < 4; ++i) totals[i].store(at + i * lanes);
            }
        }
        double* lags = lags_.data();
        for (std::size_t lag = 0; lag < lag_count; ++lag) {
            lags[lag] = sum(P::load(partial + lag * lanes));
        }
    }

    Index last_bin_;
    detail::AlignedVector<double> weights_;
    detail::AlignedVector<double> cosines_;
    detail::AlignedVector<double> double_angles_;  // Their cosines
    detail::AlignedVector<double> sums_;
    detail::AlignedVector<double> differences_;
    detail::AlignedVector<double> partial_sums_;
    Vector<double> lags_;
};

}  // namespace blanch
