#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "support/output_file.hpp"

namespace blanch::cli {

/// A value for a table, without digits that say nothing.
float rounded(double value, int decimals);

/// Streams one row of numbers for each frame and channel: as CSV, or as a NumPy array of floats if
/// the name ends in `.npy`. The columns are `channel` (only if there are several, counted from 0),
/// `time_s` and then the caller's. Rows are in order of time, then of channel.
class FrameTable {
public:
    FrameTable(const std::string& path, const std::vector<std::string>& columns,
               std::size_t channels);

    /// Queues a row. Different channels may be filled from different threads.
    void add(std::size_t channel, double time_s, std::span<const float> values);

    /// Writes the queued rows, of which each channel must have the same number.
    void write();

    /// Writes the rest, and puts the file in place.
    void commit();

private:
    /// Aligned so that threads do not share a cache line.
    struct alignas(64) Queue {
        std::string bytes;
        std::vector<std::size_t> row_ends;
    };

    [[nodiscard]] std::string npy_header() const;

    OutputFile file_;
    bool is_npy_;
    std::size_t columns_;
    std::uint64_t rows_ = 0;
    std::vector<Queue> queues_;
    std::string merged_;
};

}  // namespace blanch::cli
