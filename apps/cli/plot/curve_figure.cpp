#include "plot/curve_figure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "plot/axes.hpp"

namespace blanch::cli {
namespace {

/// After M. Okabe and K. Ito, whose colours stay distinct for colour-blind readers.
Colour curve_colour(std::size_t index) {
    constexpr std::array<Colour, 8> colours{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                            0xe69f00, 0x56b4e9, 0x777777, 0x000000};
    return colours[index % colours.size()];
}

Axes axes_around(const CurvePanel& panel, const std::string& x_label, const Box& box) {
    constexpr double huge = std::numeric_limits<double>::max();
    Axes axes{box, {x_label, huge, -huge}, {"", huge, -huge}};
    const auto include = [](Axis& axis, double value, double margin) {
        axis.low = std::min(axis.low, value - margin);
        axis.high = std::max(axis.high, value + margin);
    };
    for (const auto& curve : panel.curves) {
        for (const CurvePoint& point : curve) {
            include(axes.x, point.x, 0);
            include(axes.y, point.y, point.margin);
            if (curve.size() <= 12 && axes.x.ticks.size() < curve.size()) {
                axes.x.ticks.push_back(point.x);
            }
        }
    }
    for (Axis* axis : {&axes.x, &axes.y}) {
        if (axis->low > axis->high) axis->low = axis->high = 0;
        const double span = axis->high - axis->low;
        const double padding = span > 1e-6 ? 0.07 * span : 1;
        axis->low -= padding;
        axis->high += padding;
    }
    return axes;
}

/// `shift` moves the curve sideways by some pixels, so that error bars do not hide each other.
void draw_curve(Canvas& canvas, const Axes& axes, const std::vector<CurvePoint>& curve,
                Colour colour, double shift) {
    std::vector<Point> path;
    for (const CurvePoint& point : curve) {
        const auto at = [&](double y) {
            const Point place = axes.place({point.x, y});
            return Point{place.x + shift, place.y};
        };
        path.push_back(at(point.y));
        canvas.line(at(point.y - point.margin), at(point.y + point.margin), colour, 1.2);
        canvas.dot(path.back(), 4, colour);
    }
    canvas.line(path, colour, 2.2);
}

}  // namespace

void draw_curves(const CurveFigure& figure, OutputFile& file) {
    constexpr Point cell{560, 440};
    constexpr double legend_width = 190;
    const std::size_t count = figure.panels.size();
    const std::size_t columns = count > 3 ? 2 : count;
    const std::size_t rows = (count + columns - 1) / columns;
    const Point size{cell.x * static_cast<double>(columns), cell.y * static_cast<double>(rows)};
    Canvas canvas(static_cast<int>(size.x + legend_width), static_cast<int>(size.y + 36));

    for (std::size_t i = 0; i < count; ++i) {
        const CurvePanel& panel = figure.panels[i];
        const std::size_t row = i / columns;
        const Box box{cell.x * static_cast<double>(i % columns) + 70,
                      cell.y * static_cast<double>(row) + 48, cell.x - 90, cell.y - 110};
        const Axes axes = axes_around(panel, figure.x_label, box);
        axes.draw_grid(canvas);
        for (std::size_t c = 0; c < panel.curves.size(); ++c) {
            const double middle = static_cast<double>(panel.curves.size() - 1) / 2;
            draw_curve(canvas, axes, panel.curves[c], curve_colour(c),
                       4 * (static_cast<double>(c) - middle));
        }
        axes.draw(canvas, panel.title);
    }
    for (std::size_t c = 0; c < figure.legend.size(); ++c) {
        const double level = 60 + 28 * static_cast<double>(c);
        canvas.line({size.x + 4, level}, {size.x + 36, level}, curve_colour(c), 2.2);
        canvas.dot({size.x + 20, level}, 4, curve_colour(c));
        canvas.text(figure.legend[c], {size.x + 46, level}, {.anchor = {0, 0.5}, .size = 16});
    }
    canvas.text(figure.caption, {70, size.y + 14}, {.anchor = {0, 0.5}, .size = 14});
    canvas.write_png(file);
}

}  // namespace blanch::cli
