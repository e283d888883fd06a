#pragma once

#include <cmath>
#include <numbers>

#include "blanch/lpc/ar_model.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch {

/// The spectral envelope 1/|A|² of an AR model, at evenly spaced bins from DC to Nyquist.
template <Sample T>
class ArEnvelope {
public:
    explicit ArEnvelope(Index bins) {
        detail::Checks().range("bins", bins, 2, limits::max_frame_size / 2 + 1).enforce();
        for (auto* values : {&cosines_, &sines_}) values->resize(bins);
        envelope_.resize(bins);
        for (Index k = 0; k < bins; ++k) {
            const double angle =
                std::numbers::pi * static_cast<double>(k) / static_cast<double>(bins - 1);
            cosines_[k] = std::cos(angle);
            sines_[k] = std::sin(angle);
        }
    }

    /// By Goertzel's recurrence, in double.
    const Spectrum<T>& compute(const ArModel& model) noexcept {
        const std::span coefficients = detail::as_span(model.coefficients);
        const double* cosines = cosines_.data();
        const double* sines = sines_.data();
        T* envelope = envelope_.data();
        detail::for_each_pack<double>(envelope_.size(), [=]<class P>(Index k) BLANCH_KERNEL {
            const P cosine = P::load(cosines + k);
            P newer = 0.0;
            P older = 0.0;
            for (const double coefficient : coefficients) {
                const P next = multiply_add(cosine + cosine, newer, coefficient - older);
                older = newer;
                newer = next;
            }
            const P real = newer - cosine * older;
            const P imaginary = P::load(sines + k) * older;
            const P power = larger(real * real + imaginary * imaginary, 1e-30);
            (1.0 / power).template to<T>().store(envelope + k);
        });
        return envelope_;
    }

private:
    Spectrum<double> cosines_;
    Spectrum<double> sines_;
    Spectrum<T> envelope_;
};

}  // namespace blanch
