#pragma once

#include <algorithm>
#include <cmath>

#include "blanch/core/detail/columns.hpp"
#include "blanch/lpc/ar_fitter.hpp"
#include "blanch/lpc/lsf.hpp"
#include "blanch/models/codebook.hpp"
#include "blanch/spectral/regrid.hpp"
#include "blanch/train/lbg.hpp"
#include "blanch/train/training_frames.hpp"

namespace blanch {

struct CodebookTrainingConfig {
    /// The codebook's rate. If it is below the frames' rate, only their lower band is used.
    double sample_rate_hz = 8'000;
    int order = 14;
    int entries = 32;
    /// 0 means one for each core. The result is the same with any number.
    int threads = 0;

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .also(Framing::rate_problem(sample_rate_hz))
            .range("order", order, 1, limits::max_codebook_order)
            .range("entries", entries, 1, limits::max_model_atoms)
            .range("threads", threads, 0, detail::max_threads)
            .problem();
    }
};

/// The published 14 at 8 kHz, growing with the band: 20 at 16 kHz, and 32 at most.
inline int codebook_order_for(double sample_rate_hz) noexcept {
    return static_cast<int>(std::lround((std::min)(8 + 0.75e-3 * sample_rate_hz, 32.0)));
}

namespace detail {

/// The line spectral frequencies of each frame's AR model.
template <detail::Lazy = float>
Matrix<double> frame_lsfs(const TrainingFrames& frames, const CodebookTrainingConfig& config) {
    // Keeps the frequencies apart on a pure tone or an empty band.
    constexpr double floor_db = 80;
    const Framing framing = Framing::for_rate(config.sample_rate_hz);
    const double step = framing.bin_width_hz() / frames.framing.bin_width_hz();
    const Matrix<float>& periodograms = frames.periodograms;
    Matrix<double> lsfs(config.order, periodograms.cols());
    parallel_slices(lsfs.cols(), 256, config.threads, [&](Index first, Index count) {
        ArFitter<double> fitter(framing, {.order = config.order, .floor_db = floor_db});
        Spectrum<double> band(framing.bins());
        for (Index i = first; i < first + count; ++i) {
            regrid<float, double>(column_span(periodograms, i), step, as_span(band));
            lsfs.col(i) = lsf_from_reflections(fitter.fit(band).reflections);
        }
    });
    return lsfs;
}

}  // namespace detail

/// Fits an AR model to each frame, and clusters the models' line spectral frequencies.
template <detail::Lazy = float>
Codebook train_codebook(const TrainingFrames& frames, const CodebookTrainingConfig& config) {
    detail::Checks()
        .also(config.problem())
        .also(frames.problem(config.entries))
        .range("sample_rate_hz", config.sample_rate_hz, limits::min_sample_rate_hz,
               frames.framing.sample_rate_hz)
        .enforce();
    return {lbg(detail::frame_lsfs(frames, config), config.entries, config.threads)};
}

}  // namespace blanch
