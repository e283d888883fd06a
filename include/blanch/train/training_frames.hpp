#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "blanch/spectral/framing.hpp"

namespace blanch {

/// What the trainers learn one source from; `FrameSampler` makes it from recordings.
struct TrainingFrames {
    /// With fewer, training would only copy its input.
    static constexpr Index least_frames_per_atom = 2;

    Framing framing{};
    /// One in each column, each of unit mean, so that loud recordings count no more than quiet
    /// ones.
    Matrix<float> periodograms{};

    /// Why `atoms` atoms or codebook entries cannot be learnt from these frames, if so.
    [[nodiscard]] Problem problem(Index atoms) const {
        if (Problem bad_framing = framing.problem()) return bad_framing;
        const auto seconds = [&](Index frames) {
            return detail::to_text(std::round(100 * framing.hop_s() * static_cast<double>(frames)) /
                                   100) +
                   " s";
        };
        const auto is_power = [](float value) { return detail::is_finite(value) && value >= 0; };
        const Index needed = least_frames_per_atom * atoms;
        return detail::Checks()
            .that(periodograms.cols() >= needed,
                  "too little training data: " + seconds(periodograms.cols()) +
                      " apart from silence, but at least " + seconds(needed) + " are needed")
            .that(periodograms.rows() == framing.bins(),
                  "the periodograms must have a row for each bin of their framing")
            .that(std::ranges::all_of(detail::as_span(periodograms), is_power),
                  "the periodograms must be finite and not negative")
            .problem();
    }
};

}  // namespace blanch
