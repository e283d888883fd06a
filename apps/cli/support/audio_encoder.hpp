#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/muxer.hpp"
#include "support/resampler.hpp"

namespace blanch::cli {

/// Turns blocks of any length into a codec's frames, and those into a file. If the codec lacks the
/// audio's rate, it gets the next one above, or its highest.
class AudioEncoder {
public:
    /// It refers to `file`.
    AudioEncoder(OutputFile& file, const AudioFormat& format, const AudioDescription& audio);

    /// One span for each channel, of equal length. Samples for integers must be rounded and
    /// clipped.
    void write(std::span<const std::span<float>> channels);

    void finish();

private:
    void append(std::span<const std::span<const float>> channels);
    void encode(AVFrame* frame);

    const std::string& name_;
    ffmpeg::Owned<AVCodecContext> codec_;
    Muxer muxer_;
    std::vector<Resampler> resamplers_;
    ffmpeg::Owned<AVFrame> frame_ = ffmpeg::own(av_frame_alloc());
    ffmpeg::Owned<AVPacket> packet_ = ffmpeg::own(av_packet_alloc());
    std::size_t filled_ = 0;
    std::int64_t encoded_ = 0;
};

}  // namespace blanch::cli
