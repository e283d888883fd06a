#include "plot/canvas.hpp"

#include <array>
#include <numbers>

#include "support/messages.hpp"

namespace blanch::cli {

Canvas::Canvas(int width, int height)
    : surface_(cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height),
               cairo_surface_destroy),
      cairo_(cairo_create(surface_.get()), cairo_destroy) {
    use(0xffffff);
    cairo_paint(cairo_.get());
    cairo_set_line_join(cairo_.get(), CAIRO_LINE_JOIN_ROUND);
    // Subpixel text has coloured fringes once the picture is scaled.
    cairo_font_options_t* options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(cairo_.get(), options);
    cairo_font_options_destroy(options);
}

void Canvas::use(Colour colour) {
    const auto part = [colour](int shift) { return (colour >> shift & 0xff) / 255.0; };
    cairo_set_source_rgb(cairo_.get(), part(16), part(8), part(0));
}

double Canvas::text(const std::string& words, Point at, const TextStyle& style) {
    cairo_t* cairo = cairo_.get();
    use(ink);
    cairo_save(cairo);
    cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           style.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, style.size);
    cairo_translate(cairo, at.x, at.y);
    if (style.upward) cairo_rotate(cairo, -std::numbers::pi / 2);
    cairo_text_extents_t extents{};
    cairo_text_extents(cairo, words.c_str(), &extents);
    const double capital_height = 0.73 * style.size;
    cairo_move_to(cairo, -style.anchor.x * extents.x_advance,
                  (1 - style.anchor.y) * capital_height);
    cairo_show_text(cairo, words.c_str());
    cairo_new_path(cairo);
    cairo_restore(cairo);
    return extents.x_advance;
}

void Canvas::line(std::span<const Point> points, Colour colour, double width) {
    use(colour);
    cairo_set_line_width(cairo_.get(), width);
    for (const Point& point : points) cairo_line_to(cairo_.get(), point.x, point.y);
    cairo_stroke(cairo_.get());
}

void Canvas::line(Point from, Point to, Colour colour, double width) {
    line(std::array{from, to}, colour, width);
}

void Canvas::dot(Point centre, double radius, Colour colour) {
    use(colour);
    cairo_arc(cairo_.get(), centre.x, centre.y, radius, 0, 2 * std::numbers::pi);
    cairo_fill(cairo_.get());
}

void Canvas::image(std::span<Colour> pixels, int columns, const Box& box) {
    if (pixels.empty()) return;
    cairo_t* cairo = cairo_.get();
    const int rows = static_cast<int>(pixels.size()) / columns;
    cairo_surface_t* source = cairo_image_surface_create_for_data(
        reinterpret_cast<unsigned char*>(pixels.data()), CAIRO_FORMAT_RGB24, columns, rows,
        columns * static_cast<int>(sizeof(Colour)));
    cairo_save(cairo);
    cairo_translate(cairo, box.left, box.top);
    cairo_scale(cairo, box.width / columns, box.height / rows);
    cairo_set_source_surface(cairo, source, 0, 0);
    cairo_pattern_set_extend(cairo_get_source(cairo), CAIRO_EXTEND_PAD);
    cairo_rectangle(cairo, 0, 0, columns, rows);
    cairo_fill(cairo);
    cairo_restore(cairo);
    cairo_surface_destroy(source);
}

void Canvas::write_png(OutputFile& file) {
    std::string png;
    const auto append = [](void* bytes, const unsigned char* more, unsigned count) {
        static_cast<std::string*>(bytes)->append(reinterpret_cast<const char*>(more), count);
        return CAIRO_STATUS_SUCCESS;
    };
    cairo_status_t status = cairo_status(cairo_.get());
    if (status == CAIRO_STATUS_SUCCESS) {
        status = cairo_surface_write_to_png_stream(surface_.get(), append, &png);
    }
    if (status != CAIRO_STATUS_SUCCESS) {
        fail_on(file.name(), std::string("cannot draw: ") + cairo_status_to_string(status));
    }
    file.write(png);
}

}  // namespace blanch::cli
