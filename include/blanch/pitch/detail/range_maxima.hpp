#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <vector>

#include "blanch/simd/aligned.hpp"
#include "blanch/simd/dispatch.hpp"

namespace blanch::detail {

/// Finds the highest value in each of some fixed ranges, by a sparse table: its row `r` has the
/// highest of every 2^r adjacent values, so two entries of one row cover any range.
class RangeMaxima {
public:
    explicit RangeMaxima(std::size_t count) : stride_(padded<float>(count)), table_(stride_) {}

    /// Asks for the highest of the values from `first` up to `end` at `out[place]`.
    void add_range(std::size_t place, std::size_t first, std::size_t end) {
        const std::size_t width = std::bit_floor(end - first);
        const auto row = static_cast<std::size_t>(std::countr_zero(width));
        ranges_.push_back({place, row * stride_ + first, row * stride_ + end - width});
        starts_.resize((std::max)(starts_.size(), row), stride_);
        for (std::size_t& start : std::span(starts_).first(row)) {
            start = (std::min)(start, first / widest_pack * widest_pack);
        }
        table_.resize((starts_.size() + 1) * stride_);
    }

    /// Padded to whole packs.
    [[nodiscard]] std::span<float> values() noexcept { return {table_.data(), stride_}; }

    void find(float* out) noexcept {
        // A row's last entries look on into the next row, but no range uses them.
        vectorised<float>([this]<class P>() BLANCH_KERNEL {
            const std::size_t stride = stride_;
            float* row = table_.data();
            std::size_t width = 1;
            for (const std::size_t start : starts_) {
                for (std::size_t i = start; i < stride; i += P::lanes) {
                    larger(P::load(row + i), P::load(row + i + width)).store(row + stride + i);
                }
                row += stride;
                width *= 2;
            }
        });
        for (const Range& range : ranges_) {
            out[range.place] = (std::max)(table_[range.head], table_[range.tail]);
        }
    }

private:
    static constexpr std::size_t widest_pack = vector_alignment / sizeof(float);

    struct Range {
        std::size_t place;
        std::size_t head;  ///< The entries that cover it
        std::size_t tail;
    };

    std::size_t stride_;
    AlignedVector<float> table_;
    std::vector<std::size_t> starts_;  // Of what is needed of each row after the first
    std::vector<Range> ranges_;
};

}  // namespace blanch::detail
