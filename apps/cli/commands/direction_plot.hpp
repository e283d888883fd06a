#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "blanch/spatial/direction_frame.hpp"
#include "plot/signal_sketch.hpp"
#include "plot/spectrogram_figure.hpp"
#include "support/audio_reader.hpp"

namespace blanch::cli {

/// `direction --plot`: the spatial spectrum, the track and its strength under a spectrogram.
class DirectionPlot {
public:
    DirectionPlot(const std::string& path, const AudioReader& input)
        : file_(path),
          input_(Framing::for_rate(input.sample_rate_hz())),
          spectra_(DirectionFrame::azimuths, DirectionFrame::step_deg, DirectionFrame::block_s),
          strengths_(1, 1, DirectionFrame::block_s) {
        require_png(file_);
    }

    void add_input(std::span<const float> samples) { input_.add(samples); }

    /// A block's peak is as bright as it is strong, and the rest is in proportion.
    void add(const DirectionFrame& frame) {
        const double peak = std::max(std::ranges::max(frame.spectrum), 1.0F);
        const auto scale = static_cast<float>(DirectionFrame::strength_of(peak) / peak);
        DirectionFrame::SpatialSpectrum shown = frame.spectrum;
        for (float& value : shown) value = scale * std::max(value, 0.0F);
        spectra_.add(shown);
        strengths_.add(std::array{static_cast<float>(frame.strength)});
        if (frame.strength > 0.5) track_.push_back({frame.time_s, frame.azimuth_deg});
    }

    void draw() {
        constexpr double half_step = DirectionFrame::step_deg / 2;
        const HeatMap map{"Spatial spectrum, with the azimuth wherever the strength is above 0.5",
                          {"Azimuth (degrees)", -half_step, 360 - half_step, {0, 90, 180, 270}},
                          {"Strength", 0, 1, {0, 0.5, 1}},
                          spectra_,
                          track_};
        Trace strength{{"Strength", -0.05, 1.05, {0, 0.5, 1}}};
        for (std::size_t column = 0; column < strengths_.columns(); ++column) {
            strength.values.push_back(strengths_.mean(0, column));
        }
        draw_spectrogram_over({"Input, first channel", input_.finish()}, {strength}, file_, &map);
    }

    void commit() { file_.commit(); }

private:
    OutputFile file_;
    SignalSketch input_;
    SpectrogramSketch spectra_;
    SpectrogramSketch strengths_;
    std::vector<Point> track_;
};

}  // namespace blanch::cli
