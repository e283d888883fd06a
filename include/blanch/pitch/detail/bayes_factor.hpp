#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <numbers>
#include <span>

#include "blanch/simd/dispatch.hpp"
#include "blanch/simd/pack_math.hpp"

namespace blanch::detail {

/// The log odds of some harmonics against white noise alone, when they explain a share below one
/// of a frame's energy. The prior is hyper-g with parameter 3, integrated by Laplace's method in
/// `ln g` (Nielsen, Christensen, Cemgil and Jensen, IEEE TSP 62(1), 2014).
template <Sample T, std::size_t LogTerms = 0>
class LogBayesFactor {
public:
    explicit LogBayesFactor(std::size_t frame_size) noexcept
        : half_n_(static_cast<T>(frame_size) / 2) {}

    /// `order` is the number of harmonics.
    template <class P>
    [[nodiscard]] BLANCH_INLINE P of(const P& share, const P& order) const noexcept {
        return log_area(peak(share, order), order);
    }

    /// Calls `emit(i, pack)` for `trust` times each share. The shares are padded to whole packs.
    template <class Emit>
    void for_each(std::span<const T> shares, std::size_t harmonics, T trust,
                  const Emit& emit) const noexcept {
        vectorised<T>([=, self = *this]<class P>() BLANCH_KERNEL {
            const P order = static_cast<T>(harmonics);
            // As one loop, each pack's chain of dependent steps is too long to overlap the next.
            std::array<Peak<P>, 16> peaks;
            for (std::size_t first = 0; first < shares.size(); first += peaks.size() * P::lanes) {
                const std::size_t end = (std::min)(first + peaks.size() * P::lanes, shares.size());
                for (std::size_t i = first, k = 0; i < end; i += P::lanes, ++k) {
                    peaks[k] = self.peak(smaller(P::load(&shares[i]), T(1)) * trust, order);
                }
                for (std::size_t i = first, k = 0; i < end; i += P::lanes, ++k) {
                    emit(i, self.log_area(peaks[k], order));
                }
            }
        });
    }

private:
    /// The integrand at its most probable g.
    template <class P>
    struct Peak {
        P a;       ///< 1 + g
        P b;       ///< 1 + g (1 - share)
        P spread;  ///< g² over the curvature
    };

    template <class P>
    [[nodiscard]] BLANCH_INLINE Peak<P> peak(const P& share, const P& order) const noexcept {
        const P rest = T(1) - share;
        const P alpha = rest * (order + T(0.5));
        const P beta = (half_n_ - 1) * share + (T(0.5) - order);
        const P g = (beta + sqrt(beta * beta + T(4) * alpha)) / (T(2) * alpha);
        const P a = T(1) + g;
        const P b = T(1) + g * rest;
        return {a, b, g * (a * a) * (b * b) / (half_n_ * rest * (a * a) - w(order) * (b * b))};
    }

    template <class P>
    [[nodiscard]] BLANCH_INLINE P log_area(const Peak<P>& at, const P& order) const noexcept {
        return w(order) * log<LogTerms>(at.a) - half_n_ * log<LogTerms>(at.b) +
               T(0.5) * log<LogTerms>(at.spread * (std::numbers::pi_v<T> / 2));
    }

    /// The power of `Peak::a` in the integrand.
    template <class P>
    [[nodiscard]] BLANCH_INLINE P w(const P& order) const noexcept {
        return half_n_ - T(1.5) - order;
    }

    T half_n_;
};

}  // namespace blanch::detail
