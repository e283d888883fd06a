#include "plot/axes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace blanch::cli {
namespace {

constexpr double tick_length = 5;

/// Four to ten multiples of 1, 2 or 5 times a power of ten.
std::vector<double> ticks_of(const Axis& axis) {
    if (!axis.ticks.empty()) return axis.ticks;
    const double least_step = (axis.high - axis.low) / 9;
    const double decade = std::pow(10, std::floor(std::log10(least_step)));
    double step = decade;
    for (const double factor : {2, 5, 10}) {
        if (step < least_step) step = factor * decade;
    }
    std::vector<double> ticks;
    const auto last = std::llround(std::floor(axis.high / step + 1e-9));
    for (auto i = std::llround(std::ceil(axis.low / step - 1e-9)); i <= last; ++i) {
        ticks.push_back(static_cast<double>(i) * step);
    }
    return ticks;
}

std::string tick_label(double value) {
    return fmt::format("{}{:g}", value < 0 ? "−" : "", std::abs(value));
}

/// A line one pixel wide is sharp only through the middle of pixels.
double sharp(double position) { return std::round(position) - 0.5; }

void draw_frame(Canvas& canvas, const Box& box) {
    const Point first{sharp(box.left), sharp(box.top)};
    const Point last{sharp(box.right()), sharp(box.bottom())};
    canvas.line(std::array{first, Point{last.x, first.y}, last, Point{first.x, last.y}, first}, ink,
                1);
}

/// `outward` is -1 on the left edge and 1 on the right.
void draw_vertical_axis(Canvas& canvas, const Axes& axes, double outward) {
    const double edge = outward < 0 ? axes.box.left : axes.box.right();
    double widest = 0;
    for (const double tick : ticks_of(axes.y)) {
        const double level = sharp(axes.place({0, tick}).y);
        canvas.line({edge, level}, {edge + outward * tick_length, level}, ink);
        const Point at{edge + outward * (tick_length + 4), level};
        widest = std::max(widest,
                          canvas.text(tick_label(tick), at, {.anchor = {(1 - outward) / 2, 0.5}}));
    }
    canvas.text(axes.y.label, {edge + outward * (widest + 28), axes.box.top + axes.box.height / 2},
                {.size = 16, .upward = true});
}

}  // namespace

void Axes::draw_grid(Canvas& canvas) const {
    for (const double tick : ticks_of(y)) {
        const double level = sharp(place({0, tick}).y);
        canvas.line({box.left, level}, {box.right(), level}, 0xe4e4e4);
    }
}

void Axes::draw(Canvas& canvas, const std::string& title) const {
    draw_frame(canvas, box);
    draw_vertical_axis(canvas, *this, -1);
    for (const double tick : ticks_of(x)) {
        const double across = sharp(place({tick, 0}).x);
        canvas.line({across, box.bottom()}, {across, box.bottom() + tick_length}, ink);
        canvas.text(tick_label(tick), {across, box.bottom() + 17});
    }
    canvas.text(x.label, {box.left + box.width / 2, box.bottom() + 42}, {.size = 16});
    canvas.text(title, {box.left, box.top - 14}, {.anchor = {0, 1}, .size = 18, .bold = true});
}

void Axes::draw_as_scale(Canvas& canvas) const {
    draw_frame(canvas, box);
    draw_vertical_axis(canvas, *this, 1);
}

}  // namespace blanch::cli
