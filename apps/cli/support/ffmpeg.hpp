#pragma once

// FFmpeg's C interface, with owners for its objects.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/channel_layout.h>
#include <libavutil/parseutils.h>
#include <libswresample/swresample.h>
}

#include <cstdint>
#include <memory>
#include <new>
#include <string>

namespace blanch::cli::ffmpeg {

struct Free {
    void operator()(AVCodecContext* codec) const noexcept { avcodec_free_context(&codec); }
    void operator()(AVFormatContext* format) const noexcept;
    void operator()(AVFrame* frame) const noexcept { av_frame_free(&frame); }
    void operator()(AVIOContext* io) const noexcept;
    void operator()(AVPacket* packet) const noexcept { av_packet_free(&packet); }
    void operator()(SwrContext* converter) const noexcept { swr_free(&converter); }
};

template <class Object>
using Owned = std::unique_ptr<Object, Free>;

/// Takes what one of FFmpeg's allocators returned.
template <class Object>
Owned<Object> own(Object* object) {
    if (object == nullptr) throw std::bad_alloc();
    return Owned<Object>(object);
}

/// Settings by name, from text such as "rf64=auto:write_bext=1".
class Options {
public:
    explicit Options(const std::string& text);
    Options(const Options&) = delete;
    Options& operator=(const Options&) = delete;
    ~Options() { av_dict_free(&entries_); }

    AVDictionary** entries() noexcept { return &entries_; }

private:
    AVDictionary* entries_ = nullptr;
};

#if LIBAVFORMAT_VERSION_MAJOR < 61
using WrittenByte = std::uint8_t;
#else
using WrittenByte = const std::uint8_t;
#endif

/// Those left empty say what the file cannot do.
struct IoCallbacks {
    int (*read)(void* owner, std::uint8_t* bytes, int count) = nullptr;
    int (*write)(void* owner, WrittenByte* bytes, int count) = nullptr;
    std::int64_t (*seek)(void* owner, std::int64_t offset, int whence) = nullptr;
};

/// Every file goes through one of these, so FFmpeg never takes a name for a URL or a pattern.
Owned<AVIOContext> make_io(void* owner, const IoCallbacks& callbacks);

/// FFmpeg's own messages name no file. Call it before any work; `make_io` does.
void silence_messages();

/// Throws "NAME: action: cause" for a negative status.
void check(int status, const std::string& name, const std::string& action);

}  // namespace blanch::cli::ffmpeg
