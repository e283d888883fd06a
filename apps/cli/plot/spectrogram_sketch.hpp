#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace blanch::cli {

/// A spectrogram at a picture's resolution, in constant memory: whenever its columns are used up,
/// neighbours merge and each stands for twice as many frames.
class SpectrogramSketch {
public:
    /// Keeps the first `bins` of each PSD.
    SpectrogramSketch(std::size_t bins, double bin_width_hz, double hop_s);

    void add(std::span<const float> psd) noexcept;

    [[nodiscard]] std::size_t rows() const noexcept { return bins_ / bins_per_row_; }
    [[nodiscard]] std::size_t columns() const noexcept;
    [[nodiscard]] double top_hz() const noexcept { return top_hz_; }
    [[nodiscard]] double duration_s() const noexcept;

    /// The mean PSD of a cell. Row 0 is the lowest frequency.
    [[nodiscard]] float mean(std::size_t row, std::size_t column) const noexcept;

    /// The same in dB, `silence_db` at least.
    [[nodiscard]] float level_db(std::size_t row, std::size_t column) const noexcept;
    static constexpr float silence_db = -370;

private:
    static constexpr std::size_t most_columns = 2048;
    static constexpr std::size_t most_rows = 800;

    void merge_columns() noexcept;

    std::size_t bins_;
    std::size_t bins_per_row_;
    double top_hz_;
    double hop_s_;
    std::vector<float> sums_;
    std::uint64_t frames_per_column_ = 1;
    std::uint64_t frames_ = 0;
};

}  // namespace blanch::cli
