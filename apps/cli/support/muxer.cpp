#include "support/muxer.hpp"

#include <fmt/core.h>

#include <utility>

#include "support/messages.hpp"
#include "support/tags.hpp"

namespace blanch::cli {

Muxer::Muxer(OutputFile& file, const AudioFormat& format, const AVCodecContext& codec, Tags tags)
    : file_(file),
      format_(format),
      sample_period_(codec.time_base),
      io_(ffmpeg::make_io(
          this, {.write = write_bytes, .seek = file.is_stream() ? nullptr : seek_bytes})) {
    AVFormatContext* container = nullptr;
    check(avformat_alloc_output_context2(&container, nullptr, format.container.c_str(), nullptr));
    container_.reset(container);
    container->pb = io_.get();
    container->flush_packets = file.is_stream() ? 1 : 0;
    AVStream* track = avformat_new_stream(container, nullptr);
    if (track == nullptr) throw std::bad_alloc();
    track->time_base = codec.time_base;
    check(avcodec_parameters_from_context(track->codecpar, &codec));

    ffmpeg::Options options(format.container_options);
    const auto set_option = [&](const char* name, int value) {
        check(av_dict_set_int(options.entries(), name, value, 0));
    };
    // MP4 states its length in this unit, which is a millisecond by default.
    if (format.container == "ipod") set_option("movie_timescale", codec.sample_rate);
    if (format.container == "aiff") set_option("write_id3v2", 1);
    if (format.container == "wav" && has_broadcast_tags(tags)) {
        set_option("write_bext", 1);
        tags = with_broadcast_names(std::move(tags));
    }
    if (format.container == "flac" && format.speakers == 0 && codec.ch_layout.nb_channels > 2) {
        tags[flac_speakers_tag] = "0x0";
    }
    for (const auto& [key, value] : tags) {
        check(av_dict_set(&container->metadata, key.c_str(), value.c_str(), 0));
    }
    // Initialising names FFmpeg as the encoder, and settles Ogg's tags.
    if (format.container == "ogg" || format.container == "opus") {
        check(av_dict_set(&track->metadata, "encoder", own_encoder_name, 0));
    }
    check(avformat_init_output(container, options.entries()));
    const char* encoder_key = format.container == "ipod" ? "encoding_tool" : "encoder";
    check(av_dict_set(&container->metadata, encoder_key, own_encoder_name, 0));
    check(avformat_write_header(container, nullptr));
    header_bytes_ = avio_tell(io_.get());
    if (format.codec.starts_with("pcm_")) io_->direct = 1;  // Its packets need no buffer.
}

/// Keeps the first error, since an exception must not pass through FFmpeg.
template <class Action>
std::int64_t Muxer::guarded(void* muxer, const Action& action) noexcept {
    auto& self = *static_cast<Muxer*>(muxer);
    try {
        return action(self);
    } catch (...) {
        if (!self.write_error_) self.write_error_ = std::current_exception();
        return AVERROR(EIO);
    }
}

int Muxer::write_bytes(void* muxer, ffmpeg::WrittenByte* bytes, int count) noexcept {
    return static_cast<int>(guarded(muxer, [=](Muxer& self) {
        // FFmpeg would let the sizes in the header wrap around.
        if (count > self.format_.most_bytes - self.position_) {
            fail_on(self.file_.name(),
                    fmt::format("cannot write: this format ends at {} bytes; WAV and CAF go on",
                                self.format_.most_bytes));
        }
        self.file_.write({reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(count)});
        self.position_ += count;
        return count;
    }));
}

std::int64_t Muxer::seek_bytes(void* muxer, std::int64_t offset, int whence) noexcept {
    if (whence == AVSEEK_SIZE) return AVERROR(ENOSYS);  // FFmpeg then seeks to the end.
    return guarded(muxer,
                   [=](Muxer& self) { return self.position_ = self.file_.seek(offset, whence); });
}

void Muxer::check(int status) const {
    if (write_error_) std::rethrow_exception(write_error_);
    ffmpeg::check(status, file_.name(), "cannot write");
}

void Muxer::write(AVPacket& packet) {
    audio_bytes_ += packet.size;
    av_packet_rescale_ts(&packet, sample_period_, container_->streams[0]->time_base);
    check(av_write_frame(container_.get(), &packet));
}

void Muxer::finish() {
    check(av_write_trailer(container_.get()));
    avio_flush(io_.get());
    check(io_->error);
    if (format_.container == "w64") repair_w64();
}

/// FFmpeg pads the samples to eight bytes, which readers take for more samples. And it marks floats
/// only in the format's extension, which libsndfile passes over, so that it reads them as integers.
void Muxer::repair_w64() {
    constexpr std::int64_t guid_bytes = 16;
    constexpr std::int64_t size_bytes = 8;
    const auto write_size = [&](std::int64_t position, std::int64_t size) {
        avio_seek(io_.get(), position, SEEK_SET);
        avio_wl64(io_.get(), static_cast<std::uint64_t>(size));
    };
    write_size(guid_bytes, header_bytes_ + audio_bytes_);
    write_size(header_bytes_ - size_bytes, guid_bytes + size_bytes + audio_bytes_);
    if (format_.is_float) {
        constexpr unsigned ieee_float = 3;
        avio_seek(io_.get(), 3 * guid_bytes + 2 * size_bytes, SEEK_SET);
        avio_wl16(io_.get(), ieee_float);
    }
    avio_flush(io_.get());
    check(io_->error);
    file_.truncate(header_bytes_ + audio_bytes_);
}

}  // namespace blanch::cli
