#pragma once

#include <cstdint>
#include <exception>

#include "support/audio_format.hpp"
#include "support/ffmpeg.hpp"
#include "support/output_file.hpp"

namespace blanch::cli {

/// Puts one audio track and its tags into a container. Each call throws if a write has failed.
class Muxer {
public:
    /// It refers to `file`.
    Muxer(OutputFile& file, const AudioFormat& format, const AVCodecContext& codec, Tags tags);
    Muxer(const Muxer&) = delete;
    Muxer& operator=(const Muxer&) = delete;

    /// The packet's times are in samples.
    void write(AVPacket& packet);

    void finish();

private:
    template <class Action>
    static std::int64_t guarded(void* muxer, const Action& action) noexcept;
    static int write_bytes(void* muxer, ffmpeg::WrittenByte* bytes, int count) noexcept;
    static std::int64_t seek_bytes(void* muxer, std::int64_t offset, int whence) noexcept;
    void repair_w64();
    void check(int status) const;

    OutputFile& file_;
    AudioFormat format_;
    AVRational sample_period_;
    std::int64_t position_ = 0;
    std::int64_t header_bytes_ = 0;
    std::int64_t audio_bytes_ = 0;
    std::exception_ptr write_error_;
    ffmpeg::Owned<AVIOContext> io_;
    ffmpeg::Owned<AVFormatContext> container_;
};

}  // namespace blanch::cli
