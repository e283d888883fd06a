#pragma once

#include <string>
#include <vector>

#include "plot/canvas.hpp"

namespace blanch::cli {

struct Axis {
    std::string label{};
    double low = 0;
    double high = 1;
    std::vector<double> ticks{};  ///< Empty for round numbers

    [[nodiscard]] double fraction(double value) const noexcept {
        return (value - low) / (high - low);
    }
};

/// A box on a canvas, with data coordinates.
struct Axes {
    Box box{};
    Axis x{};
    Axis y{};

    [[nodiscard]] Point place(Point data) const noexcept {
        return {box.left + box.width * x.fraction(data.x),
                box.bottom() - box.height * y.fraction(data.y)};
    }

    /// Faint lines at the ticks of `y`; draw them before the data.
    void draw_grid(Canvas& canvas) const;

    /// The frame, and ticks and labels below and to the left.
    void draw(Canvas& canvas, const std::string& title) const;

    /// The frame, and `y` alone to the right, as for a colour scale.
    void draw_as_scale(Canvas& canvas) const;
};

}  // namespace blanch::cli
