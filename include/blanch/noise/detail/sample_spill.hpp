#pragma once

#include <algorithm>

#include "blanch/noise/noise_print_learner.hpp"

namespace blanch::detail {

/// How many frames to cut from the end of these levels: from just before the first one over the
/// limit that most later ones follow.
template <class Levels>
Index spill_at_end(const Levels& levels, float limit) {
    Index spill = 0;
    Index over = 0;
    for (Index count = 1; count <= levels.size(); ++count) {
        if (levels[levels.size() - count] > limit && 2 * ++over > count) spill = count + 1;
    }
    return spill;
}

/// A pause that is marked by hand often takes in a little of the signal, which would outweigh the
/// noise and be learnt with it. This cuts either end of a sample's periodograms, up to a third,
/// while it stands clear of all that the middle holds.
template <Lazy F>
Matrix<F> without_spill(const Matrix<F>& periodograms) {
    constexpr Index fewest_to_judge_by = 6;
    constexpr float margin = 1.5F;
    const Index frames = periodograms.cols();
    const Index third = frames / 3;
    if (third < fewest_to_judge_by) return periodograms;
    const Spectrum<F> usual = print_learning::mean_psd<F>(periodograms.middleCols(third, third));
    Spectrum<F> levels(frames);
    for (Index t = 0; t < frames; ++t) levels[t] = (periodograms.col(t).array() / usual).mean();
    const float limit = margin * levels.segment(third, third).maxCoeff();
    const Index first = spill_at_end(levels.head(third).reverse(), limit);
    return periodograms.middleCols(first, frames - first - spill_at_end(levels.tail(third), limit));
}

}  // namespace blanch::detail
