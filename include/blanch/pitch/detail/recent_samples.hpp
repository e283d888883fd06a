#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "blanch/simd/sanitize.hpp"

namespace blanch::detail {

/// The last `length` samples of a stream, in one piece. Zeros precede the stream, and replace any
/// invalid sample.
template <Sample T>
class RecentSamples {
public:
    explicit RecentSamples(std::size_t length) : length_(length), buffer_(2 * length) {}

    /// Takes `length` samples at most.
    void push(std::span<const T> in) noexcept {
        if (start_ + in.size() > length_) {
            std::ranges::copy(samples(), buffer_.begin());
            start_ = 0;
        }
        copy_sanitized(in, buffer_.data() + start_ + length_);
        start_ += in.size();
    }

    [[nodiscard]] std::span<const T> samples() const noexcept {
        return std::span(buffer_).subspan(start_, length_);
    }

    void reset() noexcept { std::ranges::fill(buffer_, T(0)); }

private:
    std::size_t length_;
    std::vector<T> buffer_;
    std::size_t start_ = 0;
};

}  // namespace blanch::detail
