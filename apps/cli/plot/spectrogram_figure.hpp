#pragma once

#include <span>
#include <string>
#include <vector>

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

}  // namespace blanch::cli
