#pragma once

#include "blanch/combiner/detail/band_nmf.hpp"
#include "blanch/lpc/ar_dictionary.hpp"
#include "blanch/models/model.hpp"

namespace blanch {

/// Parametric NMF on bands: Itakura-Saito updates over the AR envelopes of speech and of noise.
/// As in the paper, one more noise atom is the current estimate.
class ParametricSeparator {
public:
    ParametricSeparator(const Model& model, const Framing& framing)
        : nmf_(make_nmf(model.codebooks_for(framing.sample_rate_hz), framing)) {}

    const BandSplit& separate(const BandFrame& frame) noexcept {
        // At a sum of one like the others, so that its activation carries over between frames.
        detail::bands::Values estimate;
        detail::vectorised<float>([&]<class P>() BLANCH_KERNEL {
            P total = 0.0F;
            for (int band = 0; band < detail::bands::count; band += P::lanes) {
                total = total + frame.noise.load<P>(band);
            }
            const float scale = 1 / sum(total);
            for (int band = 0; band < detail::bands::count; band += P::lanes) {
                estimate.store(band, scale * frame.noise.load<P>(band));
            }
        });
        nmf_.set_noise_atom(nmf_.noise_atoms() - 1, estimate);
        nmf_.explain(frame.power, split_);
        return split_;
    }

    void reset() noexcept { nmf_.reset(); }

private:
    using Nmf = BandNmf<Divergence::itakura_saito>;

    static Nmf make_nmf(const EnvelopeCodebooks& codebooks, const Framing& framing) {
        const auto on_bands = [&](const Codebook& codebook) {
            return detail::bands::pool_atoms(
                ar_dictionary<float>(codebook, codebooks.sample_rate_hz, framing));
        };
        return {on_bands(codebooks.speech), detail::beside_ones(on_bands(codebooks.noise))};
    }

    Nmf nmf_;
    BandSplit split_{.kind = SplitKind::parametric};
};

}  // namespace blanch
