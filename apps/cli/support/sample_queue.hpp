#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "support/ffmpeg.hpp"

namespace blanch::cli {

/// Decoded samples on their way out, as floats with the channels apart. Silence can be put between
/// them, and takes no memory. Positions count the samples pushed, without the silence.
class SampleQueue {
public:
    explicit SampleQueue(std::size_t channels) : channels_(channels) {}

    /// The frame must have the queue's channel count, and may have any sample format.
    void push(const AVFrame& frame);

    /// Before the sample at `position`, which must not precede one that was popped or an earlier
    /// silence.
    void insert_silence(std::int64_t position, std::int64_t length);

    /// Forgets the last samples, as far as they have not been popped.
    void drop_last(std::int64_t count);

    /// Moves what precedes `end` to the same place in each channel of `out`, as far as it fits.
    /// Returns the length. Not all of it need come at once.
    std::size_t pop(std::span<const std::span<float>> out, std::size_t offset, std::int64_t end);

    [[nodiscard]] std::int64_t popped() const noexcept { return popped_; }
    [[nodiscard]] std::int64_t pushed() const noexcept;

private:
    struct Silence {
        std::int64_t position;
        std::int64_t length;
    };

    template <class Sample>
    void push_as(const AVFrame& frame, float zero, float full_scale);

    std::vector<std::vector<float>> channels_;
    std::deque<Silence> silences_;
    std::int64_t popped_ = 0;
};

}  // namespace blanch::cli
