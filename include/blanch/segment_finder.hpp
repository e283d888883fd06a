#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "blanch/spectral/framing.hpp"

namespace blanch {

struct Segment {
    double start_s = 0;
    double end_s = 0;
};

/// Joins a `Detector`'s frames into the stretches that hold the signal. A stretch runs while the
/// presence is above one half, across gaps of up to 0.2 s, and counts only if it reaches 0.7.
class SegmentFinder {
public:
    explicit SegmentFinder(const Framing& framing)
        : half_frame_s_(detail::validated(framing).time_s(0)) {}

    /// Takes the next frame, and gives the segment that it shows to have ended.
    std::optional<Segment> add(double time_s, double presence) noexcept {
        const Segment frame{(std::max)(time_s - half_frame_s_, 0.0), time_s + half_frame_s_};
        const bool has_ended = is_open_ && frame.start_s - open_.end_s > longest_gap_s;
        const std::optional<Segment> ended = has_ended ? flush() : std::nullopt;
        if (presence > likely) {
            open_ = {is_open_ ? open_.start_s : frame.start_s, frame.end_s};
            is_open_ = true;
            is_sure_ = is_sure_ || presence >= sure;
        }
        return ended;
    }

    /// Gives the last segment, if one is open, and starts afresh.
    std::optional<Segment> flush() noexcept {
        is_open_ = false;
        return std::exchange(is_sure_, false) ? std::optional(open_) : std::nullopt;
    }

private:
    static constexpr double likely = 0.5;
    static constexpr double sure = 0.7;
    static constexpr double longest_gap_s = 0.2;

    double half_frame_s_;
    Segment open_;
    bool is_open_ = false;
    bool is_sure_ = false;
};

}  // namespace blanch
