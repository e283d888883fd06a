#pragma once

#include <string>

#include "plot/signal_sketch.hpp"
#include "plot/spectrogram_figure.hpp"
#include "support/audio_reader.hpp"

namespace blanch::cli {

/// `--plot`: the first channel of the input beside a result.
class ComparisonPlot {
public:
    ComparisonPlot(const std::string& path, const AudioReader& input)
        : file_(path),
          suffix_(input.channels() > 1 ? ", first channel" : ""),
          input_(Framing::for_rate(input.sample_rate_hz())) {
        require_png(file_);
    }

    void add_input(std::span<const float> samples) { input_.add(samples); }

    void draw(const std::string& title, const SpectrogramSketch& result, Scales scales) {
        draw_spectrograms({{"Input" + suffix_, input_.finish()}, {title + suffix_, result}}, file_,
                          scales);
    }

    void commit() { file_.commit(); }

private:
    OutputFile file_;
    std::string suffix_;
    SignalSketch input_;
};

}  // namespace blanch::cli
