#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "blanch/core/random.hpp"
#include "blanch/lpc/ar_dictionary.hpp"
#include "blanch/lpc/ar_envelope.hpp"
#include "blanch/lpc/autocorrelation.hpp"
#include "blanch/lpc/levinson.hpp"
#include "blanch/models/model.hpp"
#include "blanch/nmf/frame_nmf.hpp"
#include "blanch/noise/mmse_tracker.hpp"

namespace blanch {

/// The parametric-NMF noise estimate as published. Step and equation numbers are those of Table I
/// in A. E. Jaramillo, J. K. Nielsen, M. G. Christensen, "Adaptive pre-whitening based on
/// parametric NMF". Above the codebooks' band the MMSE tracker serves.
template <Sample T>
class PaperParNmfEstimator {
public:
    using Scalar = T;

    PaperParNmfEstimator(const Framing& framing, const EnvelopeCodebooks& codebooks,
                         std::uint64_t seed = 0)
        : tracker_(framing),
          guard_(framing.bins()),
          nmf_(make_nmf(framing, codebooks)),
          speech_atoms_(codebooks.speech.entries()),
          tracker_model_(static_cast<int>(codebooks.noise.order())),
          autocorrelation_(nmf_.bins(), tracker_model_.order()),
          envelope_(nmf_.bins()),
          activations_(detail::to_size(nmf_.atoms())),
          speech_(nmf_.bins()),
          noise_(nmf_.bins()),
          psd_(Spectrum<T>::Zero(framing.bins())),
          seed_(seed),
          random_(seed) {}

    void update(const Spectrum<T>& periodogram) noexcept {
        if (!guard_.admit(periodogram)) return;
        const std::span power =
            detail::as_span(guard_.floored()).first(detail::to_size(nmf_.bins()));

        // 3. The tracker's envelope is the dictionary's last atom.
        tracker_.update_admitted(guard_.floored());
        std::copy_n(tracker_.noise_psd().data(), noise_.size(), noise_.data());
        levinson_durbin(autocorrelation_.compute(noise_), tracker_model_);
        const Spectrum<T>& envelope = envelope_.compute(tracker_model_);
        nmf_.set_atom(nmf_.atoms() - 1, detail::as_span(envelope));

        // 4. Eq. (10) from a random start, in which every atom has the same expected power.
        for (T& activation : activations_) {
            activation = guard_.mean() * static_cast<T>(random_.uniform());
        }
        activations_.back() /= envelope.mean();
        nmf_.solve(power, activations_, iterations);

        // 5-7a.
        nmf_.reconstruct(activations_, 0, speech_atoms_, detail::as_span(speech_));
        nmf_.reconstruct(activations_, speech_atoms_, nmf_.atoms() - speech_atoms_,
                         detail::as_span(noise_));
        estimate_noise(power.data());
        tracker_.write_unbiased(nmf_.bins(), psd_);
    }

    [[nodiscard]] const Spectrum<T>& noise_psd() const noexcept { return psd_; }
    [[nodiscard]] const Framing& framing() const noexcept { return tracker_.framing(); }

    void reset() noexcept {
        tracker_.reset();
        psd_.setZero();
        random_ = Random(seed_);
    }

private:
    using Nmf = FrameNmf<T, Divergence::itakura_saito>;
    static constexpr int iterations = 40;

    // 1. The dictionary, with room for the tracker's atom.
    static Nmf make_nmf(const Framing& framing, const EnvelopeCodebooks& codebooks) {
        const double rate_hz = codebooks.sample_rate_hz;
        const Matrix<T> speech = ar_dictionary<T>(codebooks.speech, rate_hz, framing);
        const Matrix<T> noise = ar_dictionary<T>(codebooks.noise, rate_hz, framing);
        const Matrix<T> dictionary = detail::beside_ones(detail::side_by_side(speech, noise));

        // The paper sums over both sides of the spectrum, where the two end bins stand once.
        std::vector<double> weights(detail::to_size(speech.rows()), 1);
        weights.front() = weights.back() = 0.5;
        return Nmf(dictionary, {.bin_weights = weights});
    }

    // Eq. (4), with xi = speech / noise multiplied out.
    void estimate_noise(const T* power) noexcept {
        const T* speech = speech_.data();
        const T* noise = noise_.data();
        T* psd = psd_.data();
        detail::for_each_pack<T>(nmf_.bins(), [=]<class P>(Index k) BLANCH_KERNEL {
            const P noise_part = larger(P::load(noise + k), PeriodogramGuard<T>::least_power);
            // The bound stops -ffast-math from multiplying two powers, which would underflow.
            const P noise_share = smaller(noise_part / (noise_part + P::load(speech + k)), T(1));
            (noise_share * (P::load(power + k) + P::load(speech + k))).store(psd + k);
        });
    }

    MmseTracker<T> tracker_;
    PeriodogramGuard<T> guard_;
    Nmf nmf_;
    Index speech_atoms_;
    ArModel tracker_model_;
    Autocorrelation<T> autocorrelation_;
    ArEnvelope<T> envelope_;
    std::vector<T> activations_;
    Spectrum<T> speech_;
    Spectrum<T> noise_;
    Spectrum<T> psd_;
    std::uint64_t seed_;
    Random random_;
};

}  // namespace blanch
