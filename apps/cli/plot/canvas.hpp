#pragma once

#include <cairo.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "support/output_file.hpp"

namespace blanch::cli {

struct Point {
    double x = 0;
    double y = 0;
};

/// In pixels, from the top left.
struct Box {
    double left = 0;
    double top = 0;
    double width = 0;
    double height = 0;

    [[nodiscard]] double right() const noexcept { return left + width; }
    [[nodiscard]] double bottom() const noexcept { return top + height; }
};

/// 0xRRGGBB.
using Colour = std::uint32_t;

inline constexpr Colour ink = 0x222222;

struct TextStyle {
    /// The point of the text that is put in place: {0, 0} is its top left, {1, 1} its bottom right.
    Point anchor{0.5, 0.5};
    double size = 15;
    bool bold = false;
    bool upward = false;
};

/// A white picture to draw on.
class Canvas {
public:
    Canvas(int width, int height);

    /// Returns the width of the text.
    double text(const std::string& words, Point at, const TextStyle& style = {});
    void line(std::span<const Point> points, Colour colour, double width);
    void line(Point from, Point to, Colour colour, double width = 1);
    void dot(Point centre, double radius, Colour colour);

    /// Stretches rows of `columns` pixels, the top one first, over a box.
    void image(std::span<Colour> pixels, int columns, const Box& box);

    void write_png(OutputFile& file);

private:
    void use(Colour colour);

    std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)> surface_;
    std::unique_ptr<cairo_t, decltype(&cairo_destroy)> cairo_;
};

inline void require_png(const OutputFile& file) { require_extension(file, ".png"); }

}  // namespace blanch::cli
