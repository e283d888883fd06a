#include "support/gap_finder.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

namespace blanch::cli {
namespace {

/// The size of the ID3 tag that starts here, or 0.
std::int64_t id3_bytes_at(const AVPacket& packet) {
    constexpr std::size_t header_bytes = 10;
    const std::string_view bytes(reinterpret_cast<const char*>(packet.data),
                                 static_cast<std::size_t>(packet.size));
    if (bytes.starts_with("TAG")) return 128;
    if (!bytes.starts_with("ID3") || bytes.size() < header_bytes) return 0;
    std::int64_t size = 0;
    for (const char digit : bytes.substr(6, 4)) size = 128 * size + (digit & 127);
    return size + std::int64_t{header_bytes};
}

void remove_prefix(AVPacket& packet, std::int64_t count) {
    packet.data += count;
    packet.size -= static_cast<int>(count);
}

}  // namespace

GapFinder::GapFinder(const Demuxer& source, bool is_lossless)
    : source_(source),
      is_lossless_(is_lossless),
      is_mp3_(source.is_format("mp3")),
      is_raw_aac_(source.is_format("aac")),
      is_ogg_(source.is_format("ogg")) {}

void GapFinder::inspect(AVPacket& packet) {
    if (is_mp3_) skip_tags(packet);
    if (is_raw_aac_ && packet_position_ >= 0) {
        lost_bytes_ += std::max<std::int64_t>(packet.pos - packet_position_ - packet_bytes_, 0);
    }
    starts_page_ = is_ogg_ && packet.pos != packet_position_;
    packet_position_ = packet.pos;
    packet_bytes_ = packet.size;
}

/// FFmpeg's parser puts whatever lies between two frames in front of the second.
void GapFinder::skip_tags(AVPacket& packet) {
    while (packet.size > 0 &&
           (tag_bytes_left_ > 0 || (tag_bytes_left_ = id3_bytes_at(packet)) > 0)) {
        const std::int64_t count = std::min<std::int64_t>(tag_bytes_left_, packet.size);
        remove_prefix(packet, count);
        tag_bytes_left_ -= count;
    }
    const std::int64_t zeros =
        std::find_if(packet.data, packet.data + packet.size, [](auto byte) { return byte != 0; }) -
        packet.data;
    remove_prefix(packet, zeros);
    lost_bytes_ += zeros;
}

void GapFinder::reject() noexcept {
    follows_damage_ = true;
    lost_bytes_ += packet_bytes_;
}

double GapFinder::gap_before_s(const AVFrame& frame) {
    const double frame_s = static_cast<double>(frame.nb_samples) / frame.sample_rate;
    return is_mp3_ || is_raw_aac_ ? gap_by_bytes_s(frame_s) : gap_by_timestamp_s(frame, frame_s);
}

/// Exact at a constant bit rate; otherwise the mean so far is the best guess.
double GapFinder::gap_by_bytes_s(double frame_s) {
    const auto lost = static_cast<double>(std::exchange(lost_bytes_, 0) * used_frames_);
    used_bytes_ += packet_bytes_;
    ++used_frames_;
    return lost == 0
               ? 0
               : frame_s * std::round(lost / static_cast<double>(used_bytes_ - packet_bytes_));
}

/// Timestamps are rounded to milliseconds, and those of live recordings jitter. Some formats have
/// one for several frames, and show the rest of a gap only with the next.
double GapFinder::tolerance_s(double time_s) const noexcept {
    if (is_lossless_ || follows_damage_) return 0.002;
    return last_gap_s_ && std::abs(time_s - *last_gap_s_) < 1 ? 0.015 : 0.05;
}

double GapFinder::gap_by_timestamp_s(const AVFrame& frame, double frame_s) {
    double gap_s = 0;
    if (frame.pts != AV_NOPTS_VALUE && (!is_ogg_ || starts_page_ || !expected_s_)) {
        // Ogg counts samples, and FFmpeg keeps the first part's unit if the rate changes.
        const double unit_s = is_ogg_ ? 1.0 / frame.sample_rate : av_q2d(source_.track().time_base);
        // It also dates the first page of such a part far before zero.
        const std::int64_t stamp = is_ogg_ && expected_s_ && frame.pts < 0 ? 0 : frame.pts;
        const double time_s = static_cast<double>(stamp) * unit_s;
        if (!expected_s_) start_s_ = time_s;
        // Time starts again in each of several joined files, or changes its unit.
        const bool has_new_rate = std::exchange(rate_hz_, frame.sample_rate) != frame.sample_rate;
        if (!expected_s_ || time_s <= last_s_ || has_new_rate) expected_s_ = time_s;
        if (time_s - *expected_s_ > tolerance_s(time_s)) {
            gap_s = time_s - *expected_s_;
            last_gap_s_ = time_s;
        }
        last_s_ = time_s;
        follows_damage_ = false;
    }
    if (expected_s_) *expected_s_ += gap_s + frame_s;
    return gap_s;
}

}  // namespace blanch::cli
