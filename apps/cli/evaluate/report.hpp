#pragma once

#include <string>

#include "evaluate/results.hpp"
#include "plot/curve_figure.hpp"

namespace blanch::cli {

/// For reading: the overall means with their intervals, then each metric by noise and by SNR.
std::string tables_of(const Results& results);

/// A row for each method and mixture.
std::string csv_of(const Results& results);

/// Each metric against the SNR.
CurveFigure curves_of(const Results& results);

}  // namespace blanch::cli
