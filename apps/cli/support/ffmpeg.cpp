#include "support/ffmpeg.hpp"

#include <array>
#include <mutex>

#include "support/messages.hpp"

namespace blanch::cli::ffmpeg {

void Free::operator()(AVFormatContext* format) const noexcept {
    if (format->iformat != nullptr) {
        avformat_close_input(&format);
    } else {
        avformat_free_context(format);
    }
}

void Free::operator()(AVIOContext* io) const noexcept {
    av_freep(static_cast<void*>(&io->buffer));
    avio_context_free(&io);
}

Options::Options(const std::string& text) {
    if (av_dict_parse_string(&entries_, text.c_str(), "=", ":", 0) < 0) throw std::bad_alloc();
}

void silence_messages() {
    static std::once_flag silenced;
    std::call_once(silenced, av_log_set_level, AV_LOG_QUIET);
}

Owned<AVIOContext> make_io(void* owner, const IoCallbacks& callbacks) {
    silence_messages();
    constexpr int buffer_bytes = 1 << 16;
    auto* buffer = static_cast<unsigned char*>(av_malloc(buffer_bytes));
    if (buffer == nullptr) throw std::bad_alloc();
    return own(avio_alloc_context(buffer, buffer_bytes, callbacks.write != nullptr ? 1 : 0, owner,
                                  callbacks.read, callbacks.write, callbacks.seek));
}

void check(int status, const std::string& name, const std::string& action) {
    if (status >= 0) return;
    std::array<char, AV_ERROR_MAX_STRING_SIZE> cause{};
    av_strerror(status, cause.data(), cause.size());
    fail_on(name, action + ": " + cause.data());
}

}  // namespace blanch::cli::ffmpeg
