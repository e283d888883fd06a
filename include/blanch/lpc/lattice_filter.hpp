#pragma once

// A whitening filter that can be undone while it changes. A cross-fade between two minimum-phase
// FIRs need not be minimum phase, and even a sequence of stable all-pole filters can diverge when
// its direct-form coefficients are switched. In the normalised lattice every stage of the inverse
// is a rotation, so its state never gains energy, whatever the coefficients do (A. H. Gray,
// J. D. Markel, "A normalized digital filter structure", IEEE Trans. ASSP 23(3), 1975).

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <span>

#include "blanch/lpc/ar_model.hpp"
#include "blanch/simd/bin_array.hpp"
#include "blanch/simd/denormals.hpp"
#include "blanch/simd/dispatch.hpp"
#include "blanch/spectral/window.hpp"

namespace blanch {

enum class LatticeDirection { whiten, restore };

/// One direction of the lattice; see the two aliases below. It starts as A(z) = 1, has no latency,
/// and computes in double.
template <Sample T, LatticeDirection Direction>
class LatticeFilter {
public:
    LatticeFilter(int order, int fade_samples)
        : order_(checked(order, fade_samples)),
          fade_(make_window<double>(Window::hann, 2 * fade_samples)) {
        fade_.resize(detail::to_size(fade_samples) + 1);
        reset();
    }

    /// Fades to the model's reflection coefficients by half a Hann window, from the next sample
    /// on. Those beyond this filter's order are left out.
    void fade_to(const ArModel& model) noexcept {
        const Index count = (std::min)(order_, model.reflections.size());
        old_.assign(sines_.data());
        new_.fill(0);
        for (Index m = 0; m < count; ++m) {
            new_.data()[m] = std::clamp(model.reflections[m], -largest_sine, largest_sine);
        }
        faded_ = 0;
    }

    /// Skips the rest of the fade.
    void finish_fade() noexcept {
        faded_ = fade_.size();
        interpolate(1);
    }

    /// The spans have the same length and may be the same. NaN and infinity count as zero.
    void process(std::span<const T> in, std::span<T> out) noexcept {
        assert(in.size() == out.size());
        const detail::ScopedFlushDenormals no_denormals;
        for (std::size_t i = 0; i < in.size(); ++i) {
            if (faded_ < fade_.size()) interpolate(fade_[faded_++]);
            const double sample = bounded(in[i]);
            out[i] = static_cast<T>(
                bounded(Direction == LatticeDirection::whiten ? whiten(sample) : restore(sample)));
        }
    }

    void reset() noexcept {
        old_.fill(0);
        new_.fill(0);
        backward_.fill(0);
        finish_fade();
    }

private:
    static constexpr double largest_sine = 1 - 1e-15;

    static Index checked(int order, int fade_samples) {
        detail::Checks()
            .range("order", order, 1, limits::max_order)
            .range("fade_samples", fade_samples, 1, limits::max_frame_size)
            .enforce();
        return order;
    }

    // Whitening may lift a sample far beyond the limit on input, but not out of a float's range.
    static double bounded(double sample) noexcept {
        return detail::is_finite(sample) ? std::clamp(sample, -1e30, 1e30) : 0;
    }

    void interpolate(double share) noexcept {
        const double* from = old_.data();
        const double* to = new_.data();
        double* sines = sines_.data();
        double* cosines = cosines_.data();
        detail::for_each_pack<double>(
            detail::padded<double>(order_), [=]<class P>(Index m) BLANCH_KERNEL {
                const P sine = detail::blend<P>(share, P::load(to + m), P::load(from + m));
                const P cosine = sqrt((1.0 - sine) * (1.0 + sine));
                sine.store(sines + m);
                (Direction == LatticeDirection::whiten ? 1.0 / cosine : cosine).store(cosines + m);
            });
    }

    double whiten(double forward) noexcept {
        double backward = forward;
        for (Index m = 0; m < order_; ++m) {
            const double delayed = backward_.data()[m];
            backward_.data()[m] = backward;
            backward = (delayed + sines_.data()[m] * forward) * cosines_.data()[m];
            forward = (forward + sines_.data()[m] * delayed) * cosines_.data()[m];
        }
        return forward;
    }

    double restore(double forward) noexcept {
        for (Index m = order_ - 1; m >= 0; --m) {
            const double delayed = backward_.data()[m];
            backward_.data()[m + 1] = cosines_.data()[m] * delayed + sines_.data()[m] * forward;
            forward = cosines_.data()[m] * forward - sines_.data()[m] * delayed;
        }
        return backward_.data()[0] = forward;
    }

    Index order_;
    detail::AlignedVector<double> fade_;  // From zero to one
    std::size_t faded_ = 0;
    detail::BinArray<double> old_{order_};
    detail::BinArray<double> new_{order_};
    detail::BinArray<double> sines_{order_};         // The reflection coefficients
    detail::BinArray<double> cosines_{order_};       // Their reciprocals when whitening
    detail::BinArray<double> backward_{order_ + 1};  // Each stage's last backward error
};

/// A(z), scaled so that the modelled noise keeps its power as it becomes white.
template <Sample T>
using LatticeWhiteningFilter = LatticeFilter<T, LatticeDirection::whiten>;

/// Undoes a `LatticeWhiteningFilter` that was given the same models at the same samples.
template <Sample T>
using InverseWhiteningFilter = LatticeFilter<T, LatticeDirection::restore>;

}  // namespace blanch
