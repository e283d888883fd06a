#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/audio_description.hpp"
#include "support/demuxer.hpp"
#include "support/gap_finder.hpp"
#include "support/sample_queue.hpp"

namespace blanch::cli {

/// One pass over a file's audio, in the rate and channels of its first frame. Silence stands for
/// what is damaged, so that later audio keeps its time.
class AudioDecoder {
public:
    /// It refers to `file`.
    explicit AudioDecoder(const InputFile& file);

    /// Fills one span for each channel, and returns the length, which is short only at the end.
    std::size_t read(std::span<const std::span<float>> channels);

    [[nodiscard]] const AudioDescription& description() const noexcept { return description_; }

    /// From the header or the bit rate; 0 if unknown.
    [[nodiscard]] double expected_s() const noexcept;

    /// What was wrong with the file so far, as a sentence for each kind of fault.
    [[nodiscard]] std::vector<std::string> faults() const;

private:
    void open_codec();
    void describe(int sample_rate_hz, const AVChannelLayout& layout);
    void decode_packet();
    void accept(AVFrame& frame);
    void push_converted(AVFrame* frame);
    void fill_gap(double gap_s, std::int64_t position);
    void finish();
    void drop_padding();
    [[nodiscard]] std::optional<std::string> length_fault() const;
    [[nodiscard]] std::int64_t settled_end() const noexcept;
    [[nodiscard]] double decoded_s() const noexcept;

    const InputFile& file_;
    Demuxer source_;
    bool is_lossless_;
    GapFinder gaps_;
    ffmpeg::Owned<AVCodecContext> codec_;
    ffmpeg::Owned<AVPacket> packet_ = ffmpeg::own(av_packet_alloc());
    ffmpeg::Owned<AVFrame> frame_ = ffmpeg::own(av_frame_alloc());
    ffmpeg::Owned<SwrContext> converter_;  // For a later part with another rate or layout
    AudioDescription description_;
    SampleQueue queue_{1};
    bool is_over_ = false;
    std::optional<std::int64_t> page_start_;
    std::int64_t rejected_in_a_row_ = 0;
    std::int64_t silence_ = 0;
    std::int64_t gap_count_ = 0;
    double first_gap_s_ = 0;
    std::optional<double> first_rejection_s_;
    std::optional<double> first_leap_s_;
    std::optional<double> first_change_s_;
};

}  // namespace blanch::cli
