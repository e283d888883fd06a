#pragma once

#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <span>

#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"
#include "blanch/simd/pack_math.hpp"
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
        : channels_(config.microphones.size()), turns_(2 * channels_ * stride), totals_(stride) {
        const double elevation = config.elevation_deg * radians_per_degree;
        const double radians_per_metre =
            2 * std::numbers::pi * framing.bin_width_hz() / config.speed_of_sound_m_s;
        const Microphone& origin = config.microphones[0];
        for (std::size_t m = 0; m < channels_; ++m) {
            const Microphone& at = config.microphones[m];
            for (std::size_t i = 0; i < stride; ++i) {
                const double azimuth =
                    static_cast<double>(i) * DirectionFrame::step_deg * radians_per_degree;
                const double lead_m =
                    std::cos(elevation) * ((at.x_m - origin.x_m) * std::cos(azimuth) +
                                           (at.y_m - origin.y_m) * std::sin(azimuth)) +
                    std::sin(elevation) * (at.z_m - origin.z_m);
                turns_[2 * m * stride + i] = static_cast<T>(std::cos(radians_per_metre * lead_m));
                turns_[(2 * m + 1) * stride + i] =
                    static_cast<T>(std::sin(radians_per_metre * lead_m));
            }
        }
    }

    void run(const WhitenedBlock<T>& block, const Placement& placement,
             DirectionFrame::SpatialSpectrum& spectrum) noexcept {
        const std::span<const Bin> bins = block.bins();
        vectorised<T>([&]<class P>() BLANCH_KERNEL {
            for (std::size_t i = 0; i < DirectionFrame::azimuths; i += P::lanes) {
                evidence<P>(bins, placement, i).store(&totals_[i]);
            }
        });
        for (std::size_t i = 0; i < spectrum.size(); ++i)
            spectrum[i] = static_cast<float>(totals_[i]);
    }

private:
    using Bin = typename WhitenedBlock<T>::Bin;

    static constexpr std::size_t stride = padded<float>(DirectionFrame::azimuths);
    /// The share of a whitened snapshot's power that a source is expected to explain.
    static constexpr T concentration = T(0.93);

    template <class P>
    struct Phasor {
        P real;
        P imaginary;

        BLANCH_INLINE void add_product(const P& a_real, const P& a_imaginary,
                                       const Phasor& b) noexcept {
            real = multiply_add(a_real, b.real, real) - a_imaginary * b.imaginary;
            imaginary =
                multiply_add(a_real, b.imaginary, multiply_add(a_imaginary, b.real, imaginary));
        }
        [[nodiscard]] BLANCH_INLINE P power() const noexcept {
            return multiply_add(real, real, imaginary * imaginary);
        }
    };

    // The steering vector turns from bin to bin, which needs no table of all bins and azimuths.
    template <class P>
    BLANCH_INLINE P evidence(std::span<const Bin> bins, const Placement& placement,
                             std::size_t first_azimuth) const noexcept {
        PerMicrophone<Phasor<P>> steering;
        for (Phasor<P>& phasor : steering) phasor = {T(1), T(0)};
        P total = T(0);
        Index reached = 0;
        for (const Bin& bin : bins) {
            for (; reached < bin.number; ++reached) {
                for (std::size_t m = 0; m < channels_; ++m) {
                    const T* turn = &turns_[2 * stride * placement[m] + first_azimuth];
                    Phasor<P> next{T(0), T(0)};
                    next.add_product(P::load(turn), P::load(turn + stride), steering[m]);
                    steering[m] = next;
                }
            }
            total = total + evidence_in(bin, steering);
        }
        return total * std::numbers::ln2_v<T>;
    }

    // With `fit` the squared cosine between a snapshot and the whitened steering vector, a source
    // is (1 - c) / (1 - c fit)^microphones times as likely as noise.
    template <class P>
    BLANCH_INLINE static P evidence_in(const Bin& bin,
                                       const PerMicrophone<Phasor<P>>& steering) noexcept {
        const std::size_t size = to_size(bin.live_count);
        PerMicrophone<Phasor<P>> white;
        P length = T(0);
        for (std::size_t i = 0; i < size; ++i) {
            Phasor<P> sum{T(0), T(0)};
            for (std::size_t j = 0; j <= i; ++j) {
                const std::complex<T>& w = bin.whitening[i + j * size];
                sum.add_product(w.real(), w.imag(), steering[bin.live[j]]);
            }
            white[i] = sum;
            length = length + sum.power();
        }
        const P scale = concentration / length;
        P total = T(0);
        const std::complex<T>* snapshot = bin.snapshots.data();
        for (const auto& vote : std::span(bin.votes).first(to_size(bin.vote_count))) {
            Phasor<P> match{T(0), T(0)};
            for (std::size_t i = 0; i < size; ++i, ++snapshot) {
                match.add_product(snapshot->real(), -snapshot->imag(), white[i]);
            }
            const P misfit = raised(T(1) - scale * match.power(), size);
            const P ratio = (misfit + vote.odds * (1 - concentration)) / (misfit * (1 + vote.odds));
            total = multiply_add(log2<3>(ratio), P(vote.weight), total);
        }
        return total;
    }

    template <class P>
    BLANCH_INLINE static P raised(const P& value, std::size_t exponent) noexcept {
        P base = value;
        P result = exponent % 2 == 1 ? base : P(T(1));
        while ((exponent /= 2) > 0) {
            base = base * base;
            if (exponent % 2 == 1) result = result * base;
        }
        return result;
    }

    std::size_t channels_;
    AlignedVector<T> turns_;  // For each microphone, a row of cosines and one of sines
    AlignedVector<T> totals_;
};

}  // namespace blanch::detail
