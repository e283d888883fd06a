#include "plot/spectrogram_figure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "plot/axes.hpp"

namespace blanch::cli {
namespace {

/// From black through purple and orange to pale yellow, evenly brighter, after the colour map
/// "inferno" of N. J. Smith and S. van der Walt (CC0).
Colour heat(double fraction) {
    constexpr std::array<Colour, 9> stops{0x000004, 0x1f0c48, 0x550f6d, 0x88226a, 0xba3655,
                                          0xe35933, 0xf98c0a, 0xf9c932, 0xfcffa4};
    const double position = std::clamp(fraction, 0.0, 0.9999) * (stops.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    Colour colour = 0;
    for (const int shift : {0, 8, 16}) {
        const double part =
            std::lerp(stops[below] >> shift & 0xff, stops[below + 1] >> shift & 0xff,
                      position - static_cast<double>(below));
        colour |= static_cast<Colour>(part) << shift;
    }
    return colour;
}

/// Spans what is in the panels but for outliers and digital silence.
Axis level_axis(std::span<const SpectrogramPanel> panels) {
    constexpr float lowest = SpectrogramSketch::silence_db;
    std::vector<double> cells_up_to(static_cast<std::size_t>(1 - 2 * lowest));
    for (const SpectrogramPanel& panel : panels) {
        for (std::size_t column = 0; column < panel.sketch.columns(); ++column) {
            for (std::size_t row = 0; row < panel.sketch.rows(); ++row) {
                const float level = panel.sketch.level_db(row, column);
                if (level > lowest) ++cells_up_to[static_cast<std::size_t>(level - lowest)];
            }
        }
    }
    std::partial_sum(cells_up_to.begin(), cells_up_to.end(), cells_up_to.begin());
    const auto quantile_db = [&](double share) {
        const auto found = std::ranges::lower_bound(cells_up_to, share * cells_up_to.back());
        return static_cast<double>(found - cells_up_to.begin()) + lowest;
    };
    const double high = cells_up_to.back() > 0 ? quantile_db(0.999) + 2 : 0;
    return {"Power density (dB re 1/Hz)", std::clamp(quantile_db(0.04), high - 90, high - 30),
            high};
}

/// Fills the box with a sketch's cells. `fraction_at(row, column)` is from 0 to 1.
template <class FractionAt>
void draw_cells(Canvas& canvas, const SpectrogramSketch& sketch, const Box& box,
                FractionAt fraction_at) {
    std::vector<Colour> pixels;
    pixels.reserve(sketch.rows() * sketch.columns());
    for (std::size_t row = sketch.rows(); row-- > 0;) {
        for (std::size_t column = 0; column < sketch.columns(); ++column) {
            pixels.push_back(heat(fraction_at(row, column)));
        }
    }
    canvas.image(pixels, static_cast<int>(sketch.columns()), box);
}

void draw_track(Canvas& canvas, std::span<const Point> track, const Axes& axes, Point unit,
                Colour colour) {
    for (const Point& point : track) {
        const double time = std::min(point.x / unit.x, axes.x.high);
        canvas.dot(axes.place({time, point.y / unit.y}), 2, colour);
    }
}

/// Returns the axes that it drew.
Axes draw_panel(Canvas& canvas, const SpectrogramPanel& panel, const Axis& levels, const Box& box) {
    const SpectrogramSketch& sketch = panel.sketch;
    draw_cells(canvas, sketch, box, [&](std::size_t row, std::size_t column) {
        return levels.fraction(sketch.level_db(row, column));
    });

    const bool in_minutes = sketch.duration_s() > 600;
    const bool in_kilohertz = sketch.top_hz() > 2000;
    const Point unit{in_minutes ? 60.0 : 1.0, in_kilohertz ? 1000.0 : 1.0};
    Axes axes{box,
              {in_minutes ? "Time (min)" : "Time (s)", 0, sketch.duration_s() / unit.x},
              {in_kilohertz ? "Frequency (kHz)" : "Frequency (Hz)", 0, sketch.top_hz() / unit.y}};
    draw_track(canvas, panel.track, axes, unit, 0x00e5ff);
    axes.draw(canvas, panel.title);
    return axes;
}

void draw_trace(Canvas& canvas, const Trace& trace, const Axis& time, const Box& box) {
    const Axes axes{box, time, trace.axis};
    std::vector<Point> points;
    for (const double value : trace.values) {
        const double share =
            (static_cast<double>(points.size()) + 0.5) / static_cast<double>(trace.values.size());
        points.push_back(
            axes.place({share * time.high, std::clamp(value, trace.axis.low, trace.axis.high)}));
    }
    axes.draw_grid(canvas);
    canvas.line(points, 0x0072b2, 1.5);
    axes.draw(canvas, "");
}

void draw_colour_scale(Canvas& canvas, const Axis& levels, const Box& box) {
    std::array<Colour, 256> pixels{};
    double step = pixels.size();
    for (Colour& pixel : pixels) pixel = heat(--step / (pixels.size() - 1));
    canvas.image(pixels, 1, box);
    Axes{.box = box, .y = levels}.draw_as_scale(canvas);
}

void draw_map(Canvas& canvas, const HeatMap& map, const Axis& time, double duration_s,
              const Box& box) {
    draw_cells(canvas, map.means, box, [&](std::size_t row, std::size_t column) {
        return map.scale.fraction(map.means.mean(row, column));
    });
    const Axes axes{box, time, map.vertical};
    draw_track(canvas, map.track, axes, {duration_s / time.high, 1}, 0x0050ff);
    axes.draw(canvas, map.title);
    draw_colour_scale(canvas, map.scale, {box.right() + 26, box.top, 20, box.height});
}

/// Panels and their one colour scale, in the strip of the canvas that starts at `left`.
void draw_group(Canvas& canvas, std::span<const SpectrogramPanel> panels, double left,
                double width) {
    constexpr double margin = 90;
    const double panels_width = width - 140;
    const Axis levels = level_axis(panels);
    const double pitch = std::floor(panels_width / static_cast<double>(panels.size()));
    Box box{.left = left + margin, .top = 48, .width = pitch - margin, .height = 425};
    for (const SpectrogramPanel& panel : panels) {
        draw_panel(canvas, panel, levels, box);
        box.left += pitch;
    }
    draw_colour_scale(canvas, levels, {left + panels_width + 26, box.top, 20, box.height});
}

}  // namespace

void draw_spectrograms(const std::vector<SpectrogramPanel>& panels, OutputFile& file,
                       Scales scales) {
    constexpr int width = 1600;
    Canvas canvas(width, 540);
    if (scales == Scales::shared) {
        draw_group(canvas, panels, 0, width);
    } else {
        const double pitch = std::floor(width / static_cast<double>(panels.size()));
        for (std::size_t i = 0; i < panels.size(); ++i) {
            draw_group(canvas, {&panels[i], 1}, static_cast<double>(i) * pitch, pitch);
        }
    }
    canvas.write_png(file);
}

void draw_spectrogram_over(const SpectrogramPanel& panel, const std::vector<Trace>& traces,
                           OutputFile& file, const HeatMap* map) {
    constexpr int gap = 65;
    constexpr int trace_height = 130;
    constexpr int map_gap = 95;
    constexpr int map_height = 360;
    Canvas canvas(1600, 440 + (map != nullptr ? map_gap + map_height : 0) +
                            static_cast<int>(traces.size()) * (gap + trace_height));
    const Axis levels = level_axis({&panel, 1});
    Box box{.left = 90, .top = 48, .width = 1370, .height = 325};
    const Axis time = draw_panel(canvas, panel, levels, box).x;
    draw_colour_scale(canvas, levels, {box.right() + 26, box.top, 20, box.height});
    if (map != nullptr) {
        box = {box.left, box.bottom() + map_gap, box.width, map_height};
        draw_map(canvas, *map, time, panel.sketch.duration_s(), box);
    }
    for (const Trace& trace : traces) {
        box = {box.left, box.bottom() + gap, box.width, trace_height};
        draw_trace(canvas, trace, time, box);
    }
    canvas.write_png(file);
}

}  // namespace blanch::cli
