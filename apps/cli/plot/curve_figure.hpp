#pragma once

#include <string>
#include <vector>

#include "support/output_file.hpp"

namespace blanch::cli {

struct CurvePoint {
    double x = 0;
    double y = 0;
    double margin = 0;  ///< Half the length of the error bar
};

struct CurvePanel {
    std::string title;
    /// One for each name in the legend, each in ascending `x`. A curve may be empty.
    std::vector<std::vector<CurvePoint>> curves{};
};

struct CurveFigure {
    std::string x_label;
    std::string caption;
    std::vector<std::string> legend{};
    std::vector<CurvePanel> panels{};
};

/// Writes the picture without committing it.
void draw_curves(const CurveFigure& figure, OutputFile& file);

}  // namespace blanch::cli
