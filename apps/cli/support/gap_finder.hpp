#pragma once

#include <cstdint>
#include <optional>

#include "support/demuxer.hpp"

namespace blanch::cli {

/// Tells how much audio is missing before each decoded frame: by the timestamps, or in MP3 and raw
/// AAC, which have none, by the bytes that could not be used.
class GapFinder {
public:
    GapFinder(const Demuxer& source, bool is_lossless);

    /// Call it before decoding. It takes off what joining MP3 files leaves between their frames.
    void inspect(AVPacket& packet);

    /// The decoder refused the last packet.
    void reject() noexcept;

    /// The seconds missing before this frame, or in Ogg before `starts_page()` was last true.
    double gap_before_s(const AVFrame& frame);

    /// Whether the last packet was the first of an Ogg page. A page's time is stated at its end, so
    /// a gap shows one page late.
    [[nodiscard]] bool starts_page() const noexcept { return starts_page_; }

    /// The first frame's timestamp.
    [[nodiscard]] double start_s() const noexcept { return start_s_; }

private:
    void skip_tags(AVPacket& packet);
    double gap_by_bytes_s(double frame_s);
    double gap_by_timestamp_s(const AVFrame& frame, double frame_s);
    [[nodiscard]] double tolerance_s(double time_s) const noexcept;

    const Demuxer& source_;
    bool is_lossless_;
    bool is_mp3_;
    bool is_raw_aac_;
    bool is_ogg_;
    bool follows_damage_ = false;
    bool starts_page_ = false;
    std::int64_t packet_position_ = -1;
    std::int64_t packet_bytes_ = 0;
    std::int64_t tag_bytes_left_ = 0;
    std::int64_t lost_bytes_ = 0;
    std::int64_t used_bytes_ = 0;
    std::int64_t used_frames_ = 0;
    int rate_hz_ = 0;
    std::optional<double> last_gap_s_;
    double start_s_ = 0;
    double last_s_ = 0;
    std::optional<double> expected_s_;
};

}  // namespace blanch::cli
