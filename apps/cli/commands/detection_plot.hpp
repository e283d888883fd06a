#pragma once

#include <array>
#include <cmath>
#include <span>
#include <string>

#include "blanch/detector.hpp"
#include "plot/signal_sketch.hpp"
#include "plot/spectrogram_figure.hpp"
#include "support/audio_reader.hpp"

namespace blanch::cli {

/// `detect --plot`: the first channel's presence and SNR under its spectrogram.
class DetectionPlot {
public:
    DetectionPlot(const std::string& path, const AudioReader& input)
        : file_(path),
          title_(input.channels() > 1 ? "Input, first channel" : "Input"),
          input_(Framing::for_rate(input.sample_rate_hz())),
          means_(2, 1, Framing::for_rate(input.sample_rate_hz()).hop_s()) {
        require_png(file_);
    }

    void add_input(std::span<const float> samples) { input_.add(samples); }

    void add(std::span<const DetectionFrame> frames) {
        for (const DetectionFrame& frame : frames) {
            means_.add(std::array{static_cast<float>(frame.presence),
                                  static_cast<float>(ratio_of(frame.snr_db))});
        }
    }

    void draw() {
        Trace presence{{"Presence", -0.05, 1.05, {0, 0.5, 1}}};
        Trace snr{{"SNR (dB)", -30, 60, {-20, 0, 20, 40, 60}}};
        for (std::size_t column = 0; column < means_.columns(); ++column) {
            presence.values.push_back(ratio_of(means_.level_db(0, column)));
            snr.values.push_back(means_.level_db(1, column));
        }
        draw_spectrogram_over({title_, input_.finish()}, {presence, snr}, file_);
    }

    void commit() { file_.commit(); }

private:
    static double ratio_of(double level_db) { return std::pow(10, level_db / 10); }

    OutputFile file_;
    std::string title_;
    SignalSketch input_;
    SpectrogramSketch means_;  // A row for the presence, and one for the SNR
};

}  // namespace blanch::cli
