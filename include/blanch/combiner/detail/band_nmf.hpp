#pragma once

#include <algorithm>
#include <span>

#include "blanch/combiner/band_frame.hpp"
#include "blanch/core/detail/columns.hpp"
#include "blanch/nmf/frame_nmf.hpp"

namespace blanch {

/// Splits bands between a speech and a noise dictionary in a few updates from the last frame's
/// activations. Stopping so early acts as a prior: what changes slowly stays with its atoms.
template <Divergence Kind>
class BandNmf {
public:
    /// Both have a row for each band, as from `detail::bands::pool_atoms`.
    BandNmf(const Matrix<float>& speech, const Matrix<float>& noise)
        : nmf_(dictionary(speech, noise)),
          speech_atoms_(speech.cols()),
          activations_(detail::to_size(nmf_.atoms())) {}

    /// Writes the model's two parts, on the scale of `data`, to `split`.
    void explain(const detail::bands::Values& data, BandSplit& split) noexcept {
        split.band_count = static_cast<int>(nmf_.bins());
        revive_activations(data[0]);
        nmf_.solve(covered(data), activations_, iterations);
        nmf_.reconstruct(activations_, 0, speech_atoms_, covered(split.speech));
        nmf_.reconstruct(activations_, speech_atoms_, noise_atoms(), covered(split.noise));
    }

    void set_noise_atom(Index atom, const detail::bands::Values& values) noexcept {
        nmf_.set_atom(speech_atoms_ + atom, covered(values));
    }

    [[nodiscard]] Index noise_atoms() const noexcept { return nmf_.atoms() - speech_atoms_; }

    [[nodiscard]] std::span<const float> noise_activations() const noexcept {
        return std::span(activations_).last(detail::to_size(noise_atoms()));
    }

    void reset() noexcept { std::ranges::fill(activations_, 0.0F); }

private:
    // The networks were trained behind these, so they are part of the model format.
    static constexpr int iterations = 3;
    static constexpr float revived_share = 0.05F;

    static Matrix<float> dictionary(const Matrix<float>& speech, const Matrix<float>& noise) {
        const Index rows = (std::min)(speech.rows(), noise.rows());
        detail::Checks()
            .range("the number of bands in the model", rows, 1, detail::bands::count)
            .enforce();
        return detail::side_by_side(speech, noise);
    }

    template <class Values>
    auto covered(Values& values) const noexcept {
        return std::span(values.data(), detail::to_size(nmf_.bins()));
    }

    // An atom that has faded would need many multiplicative updates to come back.
    void revive_activations(float level_at_start) noexcept {
        detail::vectorised<float>([=, values = activations_.data(),
                                   count = nmf_.atoms()]<class P>() BLANCH_KERNEL {
            P totals = 0.0F;
            for (Index i = 0; i < count; i += P::lanes) {
                totals = totals + P::load_up_to(values + i, count - i);
            }
            const float total = sum(totals);
            const float lift =
                (total > 0 ? revived_share * total : level_at_start) / static_cast<float>(count);
            for (Index i = 0; i < count; i += P::lanes) {
                (P::load_up_to(values + i, count - i) + lift).store_up_to(values + i, count - i);
            }
        });
    }

    FrameNmf<float, Kind> nmf_;
    Index speech_atoms_;
    detail::AlignedVector<float> activations_;
};

}  // namespace blanch
