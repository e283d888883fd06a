#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "blanch/combiner/detail/band_nmf.hpp"
#include "blanch/models/basis_mapping.hpp"
#include "blanch/models/model.hpp"

namespace blanch {

/// Kullback-Leibler NMF on band magnitudes, with a trained speech basis and a noise basis that
/// keeps adapting. It learns from the combiner's quick estimate, which has the speech masked out,
/// so it needs no pause; and it updates one atom in each frame, so no frame costs more than
/// another.
class AdaptiveSeparator {
public:
    AdaptiveSeparator(const Model& model, const Framing& framing, bool adapt = true)
        : framing_(framing),
          adapt_(adapt),
          trained_(map_basis<float>(model.noise_basis, framing)),
          trained_bands_(pool_shared_band(model.speech_basis)),
          nmf_(detail::bands::pool_atoms(map_basis<float>(model.speech_basis, framing)),
               trained_bands_),
          atoms_(detail::to_size(trained_.cols())),
          votes_(atoms_.size()),
          use_(atoms_.size()) {
        reset();
    }

    const BandSplit& separate(const BandFrame& frame) noexcept {
        if (adapt_ && has_split_) {
            vote(frame.last_noise);
            update_most_used_atom();
        }
        detail::bands::Values magnitudes;
        detail::bands::for_each_pack([&]<class P>(int band) BLANCH_KERNEL {
            magnitudes.store(band, sqrt(frame.power.load<P>(band)));
        });
        nmf_.explain(magnitudes, split_);
        noise_magnitudes_ = split_.noise;
        detail::bands::for_each_pack([this]<class P>(int band) BLANCH_KERNEL {
            for (detail::bands::Values* part : {&split_.speech, &split_.noise}) {
                part->store(band, part->load<P>(band) * part->load<P>(band));
            }
        });
        has_split_ = true;
        return split_;
    }

    [[nodiscard]] bool is_adapted() const noexcept { return adapt_ && has_split_; }

    /// The noise basis as it now stands: the trained atoms, each band scaled as it has adapted.
    [[nodiscard]] Basis adapted_basis() const {
        Matrix<float> adapted = trained_;
        const auto last_band = static_cast<int>(trained_bands_.rows()) - 1;
        for (Index atom = 0; atom < adapted.cols(); ++atom) {
            int band = 0;
            for (Index bin = 0; bin < adapted.rows(); ++bin) {
                if (band < last_band && bin == detail::bands::first_bin(band + 1)) ++band;
                adapted(bin, atom) *= atoms_[detail::to_size(atom)][detail::to_size(band)] /
                                      trained_bands_(band, atom);
            }
        }
        return basis_from_atoms(adapted, framing_);
    }

    void reset() noexcept {
        nmf_.reset();
        has_split_ = false;
        std::ranges::fill(votes_, detail::bands::Values{});
        std::ranges::fill(use_, 0.0F);
        for (Index atom = 0; atom < trained_bands_.cols(); ++atom) {
            detail::bands::Values& values = atoms_[detail::to_size(atom)];
            values.fill(0);
            std::copy_n(&trained_bands_(0, atom), trained_bands_.rows(), values.begin());
            nmf_.set_noise_atom(atom, values);
        }
    }

private:
    // The networks were trained behind these, so they are part of the model format.
    /// An atom's present shape counts as much as this many frames that it explains alone.
    static constexpr float inertia_frames = 8;
    static constexpr float least_value = 1e-7F;
    static constexpr float most_vote = 8;

    // Above the speech basis nothing is split, so every vote there would raise an atom, until it
    // had nothing left below.
    [[nodiscard]] Matrix<float> pool_shared_band(const Basis& speech) const {
        detail::Checks().also(detail::within("basis", speech.problem())).enforce();
        const Index speech_bins = bins_in_band(framing_, speech.sample_rate_hz);
        return detail::bands::pool_atoms(
            trained_.topRows((std::min)(trained_.rows(), speech_bins)));
    }

    // Sums the numerator and the denominator of Lee and Seung's basis update, with every frame
    // weighing the same whatever its level.
    void vote(const detail::bands::Values& noise_power) noexcept {
        const std::span<const float> activations = nmf_.noise_activations();
        const float scale = 1 / std::reduce(activations.begin(), activations.end());
        detail::vectorised<float>([&, activations, scale]<class P>() BLANCH_KERNEL {
            detail::bands::Values* votes = votes_.data();
            for (int band = 0; band < detail::bands::count; band += P::lanes) {
                const P model = larger(noise_magnitudes_.load<P>(band), 1e-30F);
                const P ratio = scale * smaller(sqrt(noise_power.load<P>(band)) / model, most_vote);
                for (std::size_t atom = 0; atom < activations.size(); ++atom) {
                    votes[atom].store(
                        band, multiply_add(activations[atom], ratio, votes[atom].load<P>(band)));
                }
            }
        });
        float* use = use_.data();
        detail::for_each_pack<float>(std::ssize(use_), [=]<class P>(Index atom) BLANCH_KERNEL {
            multiply_add(P::load(activations.data() + atom), scale, P::load(use + atom))
                .store(use + atom);
        });
    }

    // `max_element` would wait for a load at each step, and take 2 % of a frame.
    [[nodiscard]] Index most_used_atom() const noexcept {
        Index chosen = 0;
        float most = use_[0];
        for (Index atom = 1; atom < std::ssize(use_); ++atom) {
            const float use = use_[detail::to_size(atom)];
            if (use > most) chosen = atom;
            most = (std::max)(most, use);
        }
        return chosen;
    }

    void update_most_used_atom() noexcept {
        const Index chosen = most_used_atom();
        detail::bands::Values& atom = atoms_[detail::to_size(chosen)];
        detail::bands::Values& votes = votes_[detail::to_size(chosen)];
        detail::vectorised<float>([&]<class P>() BLANCH_KERNEL {
            // The update's denominator is the same in all bands, so normalising replaces it.
            P total = 0.0F;
            for (int band = 0; band < detail::bands::count; band += P::lanes) {
                const P value = atom.load<P>(band) * (votes.load<P>(band) + inertia_frames);
                atom.store(band, value);
                total = total + value;
            }
            const float scale = 1 / sum(total);
            for (int band = 0; band < detail::bands::count; band += P::lanes) {
                const P value = scale * atom.load<P>(band);
                atom.store(band, select_less(0.0F, value, larger(value, least_value), 0.0F));
                votes.store(band, P(0.0F));
            }
        });
        use_[detail::to_size(chosen)] = 0;
        nmf_.set_noise_atom(chosen, atom);
    }

    Framing framing_;
    bool adapt_;
    bool has_split_ = false;
    Matrix<float> trained_;
    Matrix<float> trained_bands_;
    BandNmf<Divergence::kullback_leibler> nmf_;
    std::vector<detail::bands::Values> atoms_;  // Zero in bands that the model or the stream lacks
    std::vector<detail::bands::Values> votes_;
    std::vector<float> use_;
    detail::bands::Values noise_magnitudes_{};
    BandSplit split_{.kind = SplitKind::adaptive};
};

}  // namespace blanch
