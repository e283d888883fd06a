#include <cairo.h>

#include "apps/cli/fixture.hpp"
#include "plot/spectrogram_sketch.hpp"

namespace blanch::test {
namespace {

/// The sum of red, green and blue at a point, given as fractions of the picture's size.
unsigned brightness_at(const std::string& path, double x, double y) {
    cairo_surface_t* image = cairo_image_surface_create_from_png(path.c_str());
    if (cairo_surface_status(image) != CAIRO_STATUS_SUCCESS) throw std::runtime_error("not a PNG");
    const auto row = std::lround(y * cairo_image_surface_get_height(image));
    const auto column = std::lround(x * cairo_image_surface_get_width(image));
    const std::uint32_t pixel = reinterpret_cast<const std::uint32_t*>(
        cairo_image_surface_get_data(image) + row * cairo_image_surface_get_stride(image))[column];
    cairo_surface_destroy(image);
    return (pixel >> 16 & 0xff) + (pixel >> 8 & 0xff) + (pixel & 0xff);
}

TEST_F(Command, ThePlotShowsColouredInputBesideTheResult) {
    write_audio("in.wav", {{coloured_noise<float>(2'000'000, 1, 0.01)}, 8000});
    succeeds("blanch whiten in.wav out.wav --plot white.png");
    succeeds("blanch noise in.wav out.npy --plot noise.png");
    const auto slope = [](const std::string& path, double x) {
        return static_cast<int>(brightness_at(path, x, 0.76) - brightness_at(path, x, 0.2));
    };
    EXPECT_GT(slope("white.png", 0.3), 200);
    EXPECT_LT(std::abs(slope("white.png", 0.75)), 80);
    EXPECT_GT(slope("noise.png", 0.75), 200);
}

TEST_F(Command, TheWhitenedPanelIsReadableHoweverQuiet) {
    write_audio("in.wav", {{coloured_noise<float>(2'000'000, 1, 0.01)}, 8000});
    succeeds("blanch whiten in.wav out.wav --method mmse --noise-dbfs -120 --plot white.png");
    EXPECT_GT(brightness_at("white.png", 0.75, 0.5), 250);
}

TEST(SpectrogramSketch, KeepsLevelsAndTheirPlaceAsItShrinks) {
    cli::SpectrogramSketch sketch(2, 100, 0.01);
    for (int frame = 0; frame < 100'001; ++frame) {
        sketch.add(std::array{frame < 25'000 ? 100.0F : 0.1F, 0.0F});
    }
    const std::size_t columns = sketch.columns();
    EXPECT_THAT(columns, testing::AllOf(testing::Gt(1024), testing::Le(2048)));
    EXPECT_NEAR(sketch.level_db(0, columns / 4 - 2), 20, 1e-3);
    EXPECT_NEAR(sketch.level_db(0, columns / 4 + 2), -10, 1e-3);
    EXPECT_NEAR(sketch.level_db(0, columns - 1), -10, 1e-3);
    EXPECT_EQ(sketch.level_db(1, 0), cli::SpectrogramSketch::silence_db);
    EXPECT_NEAR(sketch.duration_s(), 1000, 0.03);
}

}  // namespace
}  // namespace blanch::test
