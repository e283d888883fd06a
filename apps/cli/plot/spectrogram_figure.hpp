#pragma once

#include <span>
#include <string>
#include <vector>

#include "plot/axes.hpp"
#include "plot/canvas.hpp"
#include "plot/spectrogram_sketch.hpp"

namespace blanch::cli {

struct SpectrogramPanel {
    std::string title;
    const SpectrogramSketch& sketch;
    /// Dots over the spectrogram, in seconds and hertz.
    std::span<const Point> track{};
};

/// Whether panels have one scale of dB, to compare their levels, or one each.
enum class Scales { shared, separate };

/// Draws the panels side by side, and writes the picture without committing it.
void draw_spectrograms(const std::vector<SpectrogramPanel>& panels, OutputFile& file,
                       Scales scales = Scales::shared);

/// A quantity at even steps over a spectrogram's time.
struct Trace {
    Axis axis;
    std::vector<double> values{};
};

/// A quantity over a spectrogram's time and another axis, in colour.
struct HeatMap {
    std::string title;
    Axis vertical;
    Axis scale;
    const SpectrogramSketch& means;  ///< Its rows span `vertical`.
    std::span<const Point> track{};  ///< Dots, in seconds and the units of `vertical`
};

/// Draws the map, if any, and the traces under the panel, on its time axis.
void draw_spectrogram_over(const SpectrogramPanel& panel, const std::vector<Trace>& traces,
                           OutputFile& file, const HeatMap* map = nullptr);

}  // namespace blanch::cli
