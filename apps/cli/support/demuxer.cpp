#include "support/demuxer.hpp"

extern "C" {
#include <libavutil/avstring.h>
#include <libavutil/opt.h>
}

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <span>
#include <vector>

#include "support/messages.hpp"
#include "support/tags.hpp"

namespace blanch::cli {
namespace {

constexpr const char* cannot_open = "cannot read as audio";
constexpr std::int64_t packet_bytes = 16384;  // Large packets make WAV cheap to read.
constexpr int w64_header_bytes = 24;          // Of each chunk

/// A track's length as the header has it, before FFmpeg fills in guesses.
std::optional<double> stated_length_s(const AVFormatContext& file, const AVStream& track) {
    if (track.duration > 0) return static_cast<double>(track.duration) * av_q2d(track.time_base);
    std::int64_t length_us = file.nb_streams == 1 ? file.duration : 0;
    if (const AVDictionaryEntry* tag = av_dict_get(track.metadata, "DURATION", nullptr, 0)) {
        av_parse_time(&length_us, tag->value, 1);
    }
    if (length_us <= 0) return {};
    return static_cast<double>(length_us) / AV_TIME_BASE;
}

/// A chunk of WAV, AIFF or CAF starts with four characters and a size that the file has room for.
bool starts_metadata(std::string_view bytes, bool is_big_endian, std::int64_t room) {
    if (bytes.size() < 8 || bytes.starts_with("TAG") || bytes.starts_with("ID3") ||
        bytes.starts_with("APETAGEX")) {
        return true;
    }
    std::int64_t size = 0;
    for (std::size_t i = 0; i < 4; ++i) {
        if (bytes[i] < ' ' || bytes[i] > '~') return false;
        size = 256 * size + static_cast<unsigned char>(bytes[is_big_endian ? 4 + i : 7 - i]);
    }
    return size <= room;
}

/// A chunk of W64 follows up to seven bytes of padding. It starts with a GUID, whose eighth byte is
/// the same in all that are in use, and a size of 64 bits.
bool starts_w64_metadata(std::string_view bytes) {
    constexpr std::string_view below_4_gib("\0\0\0\0", 4);
    if (bytes.size() < w64_header_bytes) return true;
    for (std::size_t start = 0; start < 8 && start + w64_header_bytes <= bytes.size(); ++start) {
        if (bytes[start + 7] == 0x11 && bytes.substr(start + 20, 4) == below_4_gib) return true;
    }
    return false;
}

/// Trying all of FFmpeg's formats takes as long as cleaning half a second, and these are certain.
/// Only the voice recorders' ACT also starts as WAV does.
const AVInputFormat* evident_format(const InputFile& file) {
    static const AVInputFormat* const flac = av_find_input_format("flac");
    static const AVInputFormat* const wav = av_find_input_format("wav");
    constexpr std::size_t act_mark_at = 256;
    std::array<std::uint8_t, act_mark_at + 1> bytes{};
    if (file.is_pipe() || file.read(bytes, 0) != std::ssize(bytes)) return nullptr;
    const std::string_view start(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    if (start.starts_with("fLaC")) return flac;
    const bool is_wav = start.starts_with("RIFF") && start.substr(8).starts_with("WAVE");
    return is_wav && bytes[act_mark_at] != 0x84 ? wav : nullptr;
}

/// Whether the 16-bit samples from this byte on move too smoothly to be a compressed stream in
/// disguise, as DTS on a CD is.
bool moves_smoothly(const InputFile& file, std::int64_t position, std::size_t frame_bytes) {
    std::array<std::uint8_t, packet_bytes> bytes{};
    if (file.read(bytes, position) < 0) return false;
    std::size_t leaps = 0;
    for (std::size_t now = frame_bytes; now + 1 < bytes.size(); now += 2) {
        const std::size_t last = now - frame_bytes;
        const int step =
            static_cast<std::int8_t>(bytes[now + 1]) - static_cast<std::int8_t>(bytes[last + 1]);
        if (std::abs(step) <= 24) continue;
        // Such a stream is dense noise, or else has its frames start amid zeros.
        if (++leaps > bytes.size() / 32 || (bytes[last] == 0 && bytes[last + 1] == 0)) return false;
    }
    return true;
}

bool is_own_result(const Demuxer& source) {
    const auto names_us = [](const AVDictionary* tags) {
        const AVDictionaryEntry* encoder = av_dict_get(tags, "encoder", nullptr, 0);
        return encoder != nullptr && std::string_view(encoder->value) == own_encoder_name;
    };
    return names_us(source.file().metadata) || names_us(source.track().metadata);
}

bool holds_audio_that(const std::string& path, bool (*fits)(const Demuxer&)) {
    std::error_code ignored;
    if (path == "-" || !std::filesystem::is_regular_file(path, ignored)) return false;
    try {
        const InputFile file(path);
        const Demuxer source(file);
        return source.is_certain() && fits(source);
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

Demuxer::Demuxer(const InputFile& file)
    : input_(file), io_(ffmpeg::make_io(this, {.read = read_bytes, .seek = seek_bytes})) {
    if (file.is_pipe()) io_->seekable = 0;
    open();
    choose_track();
}

int Demuxer::read_bytes(void* demuxer, std::uint8_t* bytes, int count) noexcept {
    auto& self = *static_cast<Demuxer*>(demuxer);
    const int done = self.input_.read({bytes, static_cast<std::size_t>(count)}, self.position_);
    self.position_ += std::max(done, 0);
    return done == 0 ? AVERROR_EOF : done;
}

std::int64_t Demuxer::seek_bytes(void* demuxer, std::int64_t offset, int whence) noexcept {
    constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max() / 16;
    auto& self = *static_cast<Demuxer*>(demuxer);
    if (whence == AVSEEK_SIZE && self.hides_size_) return endless;
    if (whence == AVSEEK_SIZE) return self.input_.size();
    if (self.input_.is_pipe()) return AVERROR(ESPIPE);
    if (whence != SEEK_SET || offset < 0 || offset > endless) return AVERROR(EINVAL);
    return self.position_ = offset;
}

bool Demuxer::is_format(const char* name) const noexcept {
    return av_match_name(name, format_->iformat->name) != 0;
}

void Demuxer::open() {
    const AVInputFormat* kind = evident_format(input_);
    score_ = kind != nullptr ? AVPROBE_SCORE_MAX
                             : av_probe_input_buffer2(io_.get(), &kind, "", nullptr, 0, 0);
    ffmpeg::check(score_, input_.name(), cannot_open);
    int status = read_header(*kind);
    // FFmpeg takes samples past a stale length for chunks, unless it cannot seek to look there.
    if (status < 0 && av_match_name(kind->name, "w64,caf") != 0 && io_->seekable != 0 &&
        avio_seek(io_.get(), 0, SEEK_SET) == 0) {
        io_->seekable = 0;
        status = read_header(*kind);
    }
    ffmpeg::check(status, input_.name(), std::string(cannot_open) + " (" + kind->name + ")");
}

int Demuxer::read_header(const AVInputFormat& kind) {
    // No protocol has this name, so a playlist can open nothing. The index only serves seeking.
    ffmpeg::Options options("protocol_whitelist=none:indexmem=4096:max_size=" +
                            std::to_string(packet_bytes));
    AVFormatContext* format = ffmpeg::own(avformat_alloc_context()).release();
    format->pb = io_.get();
    // FFmpeg forgets the length in a WAV's header if the file is too short for it.
    const bool is_wav = std::string_view(kind.name) == "wav";
    hides_size_ = is_wav;
    // It also searches 16-bit samples for a compressed stream, which is slow.
    if (is_wav) format->max_probe_packets = 1;
    // The parser would hide where the frames lie, and so what is missing between them.
    if (std::string_view(kind.name) == "aac") {
        format->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
    }
    const int status = avformat_open_input(&format, "", &kind, options.entries());
    hides_size_ = false;
    format_.reset(format);
    return status;
}

/// FFmpeg keeps to itself how many bytes of samples W64 and CAF claim, but has just read that. It
/// is negative where CAF leaves it open, and empty where a pipe no longer has it.
std::optional<std::int64_t> Demuxer::read_claimed_bytes() {
    constexpr int caf_edit_count_bytes = 4;
    const bool is_caf = is_format("caf");
    if (!is_caf && !is_format("w64")) return {};
    AVIOContext* const io = io_.get();
    const std::int64_t start = avio_tell(io);
    const int bytes_back = is_caf ? 8 + caf_edit_count_bytes : 8;
    if (avio_seek(io, start - bytes_back, SEEK_SET) < 0) return {};
    const auto size = static_cast<std::int64_t>(is_caf ? avio_rb64(io) : avio_rl64(io));
    avio_seek(io, start, SEEK_SET);
    return std::max<std::int64_t>(size, 0) - (is_caf ? caf_edit_count_bytes : w64_header_bytes);
}

/// Prepares plain samples to be read past their header's end, and returns the length that it
/// states.
std::optional<double> Demuxer::prepare_pcm(const AVStream& track) {
    const AVCodecParameters& codec = *track.codecpar;
    const std::int64_t frame_bytes =
        std::int64_t{av_get_exact_bits_per_sample(codec.codec_id) / 8} *
        codec.ch_layout.nb_channels;
    const std::optional<double> length_s = stated_length_s(*format_, track);
    if (frame_bytes <= 0) return length_s;
    if (is_format("wav") || is_format("aiff")) {
        pcm_frame_bytes_ = frame_bytes;
        claimed_bytes_left_ = av_rescale(std::max<std::int64_t>(track.duration, 0), frame_bytes, 1);
        av_opt_set_int(format_.get(), "ignore_length", 1, AV_OPT_SEARCH_CHILDREN);
        is_track_over_ = holds_plain_samples();
        return input_.is_pipe() ? length_s : length_s.value_or(0);
    }
    const std::optional<std::int64_t> claimed_bytes = read_claimed_bytes();
    if (!claimed_bytes) return length_s;
    pcm_frame_bytes_ = frame_bytes;
    claimed_bytes_left_ = *claimed_bytes;
    is_track_over_ = true;
    if (claimed_bytes_left_ < 0) return {};
    const std::int64_t frames = claimed_bytes_left_ / frame_bytes;
    return static_cast<double>(frames) / codec.sample_rate;
}

/// Such a WAV is read as bytes from the start, which spares FFmpeg's search for a stream in it.
bool Demuxer::holds_plain_samples() const {
    return is_format("wav") && !input_.is_pipe() && format_->nb_streams == 1 &&
           format_->streams[0]->codecpar->codec_id == AV_CODEC_ID_PCM_S16LE &&
           claimed_bytes_left_ > 0 &&
           moves_smoothly(input_, avio_tell(io_.get()), static_cast<std::size_t>(pcm_frame_bytes_));
}

void Demuxer::choose_track() {
    std::vector<std::optional<double>> lengths_s;
    for (const AVStream* track : std::span(format_->streams, format_->nb_streams)) {
        lengths_s.push_back(track->index == 0 ? prepare_pcm(*track)
                                              : stated_length_s(*format_, *track));
    }
    // Ogg states no length: FFmpeg takes the time of the last page, even in a chain.
    if (is_format("ogg")) lengths_s.clear();
    // It can fail for a picture, say. A fault in the audio shows when that is read.
    if (!is_track_over_) avformat_find_stream_info(format_.get(), nullptr);
    const int index = av_find_best_stream(format_.get(), AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0);
    if (index < 0) fail_on(input_.name(), std::string(cannot_open) + ": it has no audio track");
    for (AVStream* track : std::span(format_->streams, format_->nb_streams)) {
        if (track->index == index) track_ = track;
        if (track->index != index) track->discard = AVDISCARD_ALL;
    }
    lengths_s.resize(format_->nb_streams);
    // A program that writes to a pipe does not know the length yet, and states nearly 2 GiB.
    const bool is_placeholder = input_.is_pipe() && claimed_bytes_left_ >= 0x7e00'0000;
    if (!is_placeholder) claimed_s_ = lengths_s[static_cast<std::size_t>(index)];
}

bool Demuxer::read(AVPacket& packet) {
    if (pcm_frame_bytes_ == 0) return read_track(packet);
    if (is_at_metadata_ || !read_pcm(packet)) return false;
    const std::int64_t claimed_end = claimed_bytes_left_;
    claimed_bytes_left_ -= packet.size;
    if (claimed_end >= 0 && claimed_end < packet.size) {
        cut_at_metadata(packet, static_cast<int>(claimed_end));
    }
    packet.pts = packet.dts = AV_NOPTS_VALUE;
    return packet.size > 0;
}

bool Demuxer::read_track(AVPacket& packet) {
    int status = 0;
    do {
        av_packet_unref(&packet);
        status = av_read_frame(format_.get(), &packet);
    } while (status == AVERROR(EAGAIN) ||
             (status >= 0 && (packet.stream_index != track_->index || packet.size == 0)));
    if (status >= 0) {
        // Where the length is open, the last packet is short in any case.
        ends_within_packet_ =
            (packet.flags & AV_PKT_FLAG_CORRUPT) != 0 && pcm_frame_bytes_ == 0 && !input_.is_pipe();
        if (is_format("ogg")) follow_ogg_pages(packet);
        return true;
    }
    ffmpeg::check(io_->error, input_.name(), "cannot read");
    const bool is_all_read = io_->eof_reached != 0;
    if (status != AVERROR_EOF && input_.is_pipe() && is_format("mp4")) {
        fail_on(input_.name(), "this MP4 is cut or has its index at the end; read it from a file");
    }
    if (status == AVERROR_PATCHWELCOME) {
        fail_on(input_.name(), "cannot read on: its rate or channels change; split it there");
    }
    if (status != AVERROR_EOF && !is_all_read) {
        ffmpeg::check(status, input_.name(), "damaged audio");
    }
    constexpr std::int64_t id3v1_bytes = 128;
    const bool has_part_of_page =
        ogg_page_ >= 0 && format_->nb_streams == 1 && position_ - ogg_bytes_used_ > id3v1_bytes;
    if (has_part_of_page || (status != AVERROR_EOF && pcm_frame_bytes_ == 0)) {
        ends_within_packet_ = true;
    }
    return false;
}

/// A recorder that crashed leaves more samples than its header says. WAV has an option to read on;
/// of the others, the remaining bytes are taken as they are.
bool Demuxer::read_pcm(AVPacket& packet) {
    is_track_over_ = is_track_over_ || !read_track(packet);
    if (!is_track_over_) return true;
    av_packet_unref(&packet);
    const std::int64_t frames = std::max<std::int64_t>(packet_bytes / pcm_frame_bytes_, 1);
    const int count =
        av_get_packet(io_.get(), &packet, static_cast<int>(frames * pcm_frame_bytes_));
    ffmpeg::check(io_->error, input_.name(), "cannot read");
    return count > 0;
}

/// Where the header's samples end, there follow either more of them or the file's other chunks.
void Demuxer::cut_at_metadata(AVPacket& packet, int claimed_end) {
    constexpr int padded_header_bytes = 7 + w64_header_bytes;  // The longest
    const auto next = ffmpeg::own(av_packet_alloc());
    if (packet.size - claimed_end < padded_header_bytes && read_pcm(*next)) {
        if (av_grow_packet(&packet, next->size) < 0) throw std::bad_alloc();
        std::copy_n(next->data, next->size, packet.data + packet.size - next->size);
    }
    const std::string_view rest(reinterpret_cast<const char*>(packet.data) + claimed_end,
                                static_cast<std::size_t>(packet.size - claimed_end));
    const std::int64_t room = input_.is_pipe() ? 1 << 24 : input_.size();
    // A chunk of odd size should be padded, though not every program does so.
    for (const std::string_view start : {rest, rest.substr(rest.starts_with('\0') ? 1 : 0)}) {
        const std::string_view mark = start.substr(0, 4);
        has_unread_recording_ =
            mark == "RIFF" || mark == "FORM" || mark == "riff" || mark == "caff";
        const bool is_chunk = is_format("w64") ? starts_w64_metadata(start)
                                               : starts_metadata(start, !is_format("wav"), room);
        if (has_unread_recording_ || is_chunk) {
            is_at_metadata_ = true;
            av_shrink_packet(&packet, claimed_end);
            return;
        }
    }
}

/// FFmpeg drops a cut page without a sign, so this counts the bytes that the packets explain.
void Demuxer::follow_ogg_pages(const AVPacket& packet) {
    constexpr int page_header_bytes = 27;
    if (packet.pos > ogg_page_) {
        ogg_page_ = packet.pos;
        ogg_bytes_used_ = std::max(ogg_bytes_used_, packet.pos) + page_header_bytes;
    }
    ogg_bytes_used_ += packet.size + packet.size / 255 + 1;
}

bool holds_audio(const std::string& path) {
    return holds_audio_that(path, [](const Demuxer&) { return true; });
}

bool holds_original_audio(const std::string& path) {
    return holds_audio_that(path, [](const Demuxer& source) { return !is_own_result(source); });
}

}  // namespace blanch::cli
