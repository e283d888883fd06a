#include "plot/spectrogram_sketch.hpp"

#include <algorithm>
#include <cmath>

namespace blanch::cli {

SpectrogramSketch::SpectrogramSketch(std::size_t bins, double bin_width_hz, double hop_s)
    : bins_(bins),
      bins_per_row_((bins + most_rows - 1) / most_rows),
      top_hz_(static_cast<double>(bins - 1) * bin_width_hz),
      hop_s_(hop_s),
      sums_(rows() * most_columns) {}

void SpectrogramSketch::add(std::span<const float> psd) noexcept {
    if (frames_ == most_columns * frames_per_column_) merge_columns();
    const std::span column =
        std::span(sums_).subspan(frames_++ / frames_per_column_ * rows(), rows());
    const float* power = psd.data();
    for (float& sum : column) {
        for (std::size_t i = 0; i < bins_per_row_; ++i) sum += *power++;
    }
}

void SpectrogramSketch::merge_columns() noexcept {
    const std::size_t height = rows();
    for (std::size_t column = 0; column < most_columns / 2; ++column) {
        const float* pair = &sums_[2 * column * height];
        for (std::size_t row = 0; row < height; ++row) {
            sums_[column * height + row] = pair[row] + pair[height + row];
        }
    }
    std::ranges::fill(std::span(sums_).subspan(sums_.size() / 2), 0.0F);
    frames_per_column_ *= 2;
}

std::size_t SpectrogramSketch::columns() const noexcept {
    return (frames_ + frames_per_column_ - 1) / frames_per_column_;
}

double SpectrogramSketch::duration_s() const noexcept {
    return static_cast<double>(frames_ + 1) * hop_s_;
}

float SpectrogramSketch::mean(std::size_t row, std::size_t column) const noexcept {
    const std::uint64_t frames =
        std::min(frames_per_column_, frames_ - column * frames_per_column_);
    return sums_[column * rows() + row] / static_cast<float>(frames * bins_per_row_);
}

float SpectrogramSketch::level_db(std::size_t row, std::size_t column) const noexcept {
    return std::clamp(10 * std::log10(mean(row, column)), silence_db, -silence_db);
}

}  // namespace blanch::cli
