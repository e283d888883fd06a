#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "blanch/core/error.hpp"
#include "blanch/simd/aligned.hpp"
#include "blanch/simd/sanitize.hpp"

namespace blanch {

/// Cuts blocks of any length into overlapping frames; frame `t` starts at sample `t * hop_size`.
/// Audio enters the library here, so this is where NaN and infinity become zero.
template <Sample T>
class FrameBuffer {
public:
    FrameBuffer(int frame_size, int hop_size) : hop_(detail::to_size(hop_size)) {
        detail::Checks()
            .range("frame_size", frame_size, 1, limits::max_fft_size)
            .range("hop_size", hop_size, 1, frame_size)
            .enforce();
        frame_.resize(detail::to_size(frame_size));
    }

    /// Calls `on_frame(std::span<const T>)` for each frame that `in` completes.
    template <class OnFrame>
    void process(std::span<const T> in, OnFrame&& on_frame) {
        while (!in.empty()) {
            const std::size_t count = (std::min)(in.size(), samples_until_frame());
            invalid_samples_ += detail::copy_sanitized(in.first(count), frame_.data() + filled_);
            in = in.subspan(count);
            filled_ += count;
            unseen_ = true;
            if (filled_ == frame_.size()) emit(on_frame);
        }
    }

    /// Completes the last frame with zeros, if any sample has not been in a frame yet.
    template <class OnFrame>
    void flush(OnFrame&& on_frame) {
        if (!unseen_) return;
        std::ranges::fill(std::span(frame_).subspan(filled_), T(0));
        emit(on_frame);
    }

    void reset() noexcept {
        filled_ = 0;
        unseen_ = false;
        invalid_samples_ = 0;
    }

    [[nodiscard]] std::size_t samples_until_frame() const noexcept {
        return frame_.size() - filled_;
    }

    /// How many samples were replaced by zero since the last reset.
    [[nodiscard]] std::uint64_t invalid_samples() const noexcept { return invalid_samples_; }

private:
    template <class OnFrame>
    void emit(OnFrame& on_frame) {
        on_frame(std::span<const T>(frame_));
        std::copy(frame_.begin() + detail::to_index(hop_), frame_.end(), frame_.begin());
        filled_ = frame_.size() - hop_;
        unseen_ = false;
    }

    detail::AlignedVector<T> frame_;
    std::size_t hop_;
    std::size_t filled_ = 0;
    bool unseen_ = false;
    std::uint64_t invalid_samples_ = 0;
};

}  // namespace blanch
