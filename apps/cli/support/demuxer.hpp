#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/ffmpeg.hpp"
#include "support/input_file.hpp"

namespace blanch::cli {

/// The packets of a file's main audio track. The format follows from the content alone, and
/// nothing but this file is opened.
class Demuxer {
public:
    /// It refers to `file`, and starts at its beginning unless it is a pipe.
    explicit Demuxer(const InputFile& file);
    Demuxer(const Demuxer&) = delete;
    Demuxer& operator=(const Demuxer&) = delete;

    /// False at the end. Throws if the file cannot be read on.
    bool read(AVPacket& packet);

    [[nodiscard]] const AVFormatContext& file() const noexcept { return *format_; }
    [[nodiscard]] const AVStream& track() const noexcept { return *track_; }

    /// By FFmpeg's short name, such as "ogg".
    [[nodiscard]] bool is_format(const char* name) const noexcept;

    /// Whether the content is typical of its format, and not only possible in it.
    [[nodiscard]] bool is_certain() const noexcept { return score_ > AVPROBE_SCORE_RETRY; }

    /// The length that a header states. Empty where FFmpeg could only guess it.
    [[nodiscard]] std::optional<double> claimed_s() const noexcept { return claimed_s_; }

    // These two are known once `read` has returned false.
    [[nodiscard]] bool ends_within_packet() const noexcept { return ends_within_packet_; }
    [[nodiscard]] bool has_unread_recording() const noexcept { return has_unread_recording_; }

private:
    static int read_bytes(void* demuxer, std::uint8_t* bytes, int count) noexcept;
    static std::int64_t seek_bytes(void* demuxer, std::int64_t offset, int whence) noexcept;

    void open();
    int read_header(const AVInputFormat& kind);
    std::optional<std::int64_t> read_claimed_bytes();
    std::optional<double> prepare_pcm(const AVStream& track);
    [[nodiscard]] bool holds_plain_samples() const;
    void choose_track();
    bool read_track(AVPacket& packet);
    bool read_pcm(AVPacket& packet);
    void cut_at_metadata(AVPacket& packet, int claimed_end);
    void follow_ogg_pages(const AVPacket& packet);

    const InputFile& input_;
    std::int64_t position_ = 0;
    bool hides_size_ = false;
    int score_ = 0;
    ffmpeg::Owned<AVIOContext> io_;
    ffmpeg::Owned<AVFormatContext> format_;
    AVStream* track_ = nullptr;
    std::optional<double> claimed_s_;
    std::int64_t pcm_frame_bytes_ = 0;  // Only for samples that may go on past their header's end
    std::int64_t claimed_bytes_left_ = 0;
    std::int64_t ogg_page_ = -1;
    std::int64_t ogg_bytes_used_ = 0;
    bool is_track_over_ = false;
    bool is_at_metadata_ = false;
    bool ends_within_packet_ = false;
    bool has_unread_recording_ = false;
};

/// Whether a regular file has an audio track, whatever its name.
bool holds_audio(const std::string& path);

/// Whether it has one that this command did not write.
bool holds_original_audio(const std::string& path);

}  // namespace blanch::cli
