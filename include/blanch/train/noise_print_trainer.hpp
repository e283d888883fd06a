#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "blanch/noise/noise_print_fit.hpp"
#include "blanch/noise/noise_sample.hpp"

namespace blanch {

/// How many recordings a print is trained on at most, and for how long in all.
inline constexpr std::size_t max_print_recordings = 60;
inline constexpr double max_print_training_s = 120;

/// Learns a print whose level is free, in which every recording counts the same whatever its own.
/// Empty if all are silent.
template <detail::Lazy F = float>
std::optional<NoisePrint> train_noise_print(std::span<const std::vector<float>> recordings,
                                            double sample_rate_hz) {
    const Framing framing = Framing::for_rate(sample_rate_hz);
    detail::Checks()
        .range("the number of recordings", recordings.size(), 1, max_print_recordings)
        .enforce();
    const double each_s = max_print_training_s / static_cast<double>(recordings.size());
    Matrix<F> all(framing.bins(), 0);
    for (const std::span<const float> samples : recordings) {
        const Matrix<F> part = detail::heard_periodograms<float>({&samples, 1}, framing, each_s);
        if (part.cols() == 0) continue;
        all.conservativeResize(Eigen::NoChange, all.cols() + part.cols());
        all.rightCols(part.cols()) = part / part.mean();
    }
    if (all.cols() == 0) return std::nullopt;

    NoisePrint print = learn_noise_print(all, framing);
    const Matrix<F>& spectra = print.spectra.atoms;
    detail::QuietLevel<F> quiet(spectra.rowwise().sum());
    double total = 0;
    for (Index frame = 0; frame < all.cols(); ++frame) total += quiet.update(&all(0, frame));
    // A recording's own floor hides gaps deeper than 45 dB, and would be scaled up by the rest.
    constexpr double deepest = -15;
    print.quiet_level = (std::max)(total / static_cast<double>(all.cols()), deepest);
    return print;
}

}  // namespace blanch
