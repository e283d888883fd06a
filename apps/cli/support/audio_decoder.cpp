#include "support/audio_decoder.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "blanch/core/limits.hpp"
#include "support/messages.hpp"
#include "support/tags.hpp"

namespace blanch::cli {
namespace {

/// The most that a lossy encoder adds to fill its last frames.
constexpr std::int64_t most_padding = 4096;

bool is_lossless(const AVStream& track) {
    const AVCodecDescriptor* codec = avcodec_descriptor_get(track.codecpar->codec_id);
    return codec != nullptr && (codec->props & AV_CODEC_PROP_LOSSY) == 0;
}

void require_supported(const std::string& name, int sample_rate_hz, int channels) {
    const Problem problem = detail::Checks()
                                .range("the sample rate", sample_rate_hz,
                                       limits::min_sample_rate_hz, limits::max_sample_rate_hz)
                                .range("the channel count", channels, 1, limits::max_channels)
                                .problem();
    if (problem) fail_on(name, *problem);
}

}  // namespace

AudioDecoder::AudioDecoder(const InputFile& file)
    : file_(file),
      source_(file),
      is_lossless_(is_lossless(source_.track())),
      gaps_(source_, is_lossless_) {
    const AVCodecParameters& stated = *source_.track().codecpar;
    require_supported(file.name(), stated.sample_rate, stated.ch_layout.nb_channels);
    open_codec();
    while (description_.channels == 0) decode_packet();
}

void AudioDecoder::open_codec() {
    const AVStream& track = source_.track();
    const std::string action =
        fmt::format("cannot decode {}", avcodec_get_name(track.codecpar->codec_id));
    const AVCodec* codec = avcodec_find_decoder(track.codecpar->codec_id);
    if (codec == nullptr) ffmpeg::check(AVERROR_DECODER_NOT_FOUND, file_.name(), action);
    codec_ = ffmpeg::own(avcodec_alloc_context3(codec));
    ffmpeg::check(avcodec_parameters_to_context(codec_.get(), track.codecpar), file_.name(),
                  action);
    codec_->pkt_timebase = track.time_base;
    // A lossless frame with a wrong checksum is loud noise. Some MP3 encoders write wrong ones.
    if (is_lossless_) codec_->err_recognition = AV_EF_CRCCHECK | AV_EF_EXPLODE;
    ffmpeg::check(avcodec_open2(codec_.get(), codec, nullptr), file_.name(), action);
}

void AudioDecoder::describe(int sample_rate_hz, const AVChannelLayout& layout) {
    require_supported(file_.name(), sample_rate_hz, layout.nb_channels);
    // FFmpeg passes over a mask of 0, and gives FLAC's default layout.
    const AVDictionaryEntry* mask =
        av_dict_get(source_.file().metadata, flac_speakers_tag, nullptr, 0);
    const bool is_discrete = layout.order != AV_CHANNEL_ORDER_NATIVE ||
                             (mask != nullptr && std::strtoull(mask->value, nullptr, 0) == 0);
    description_ = {.sample_rate_hz = sample_rate_hz,
                    .channels = static_cast<std::size_t>(layout.nb_channels),
                    .speakers = is_discrete ? 0 : layout.u.mask,
                    .tags = lasting_tags(source_.file(), source_.track())};
    queue_ = SampleQueue(description_.channels);
}

std::size_t AudioDecoder::read(std::span<const std::span<float>> channels) {
    std::size_t length = 0;
    while (length < channels.front().size()) {
        const std::int64_t wanted = std::ssize(channels.front().subspan(length));
        while (!is_over_ && settled_end() - queue_.popped() < wanted) decode_packet();
        const std::size_t count = queue_.pop(channels, length, settled_end());
        if (count == 0) break;
        length += count;
    }
    return length;
}

/// Later samples may yet prove to be padding, or to follow a gap.
std::int64_t AudioDecoder::settled_end() const noexcept {
    if (is_over_) return queue_.pushed();
    return std::min(queue_.pushed() - most_padding, page_start_.value_or(queue_.pushed()));
}

void AudioDecoder::decode_packet() {
    const bool has_packet = source_.read(*packet_);
    if (has_packet) gaps_.inspect(*packet_);
    if (has_packet && packet_->size == 0) return;
    int status = avcodec_send_packet(codec_.get(), has_packet ? packet_.get() : nullptr);
    // An error can leave part of a packet in the decoder, which must be drained before the next.
    for (int errors = 0; status != AVERROR(EAGAIN) && status != AVERROR_EOF && errors < 100;) {
        if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
        if (status < 0 && errors++ == 0) {
            gaps_.reject();
            ++rejected_in_a_row_;
        }
        status = avcodec_receive_frame(codec_.get(), frame_.get());
        if (status >= 0 && frame_->nb_samples > 0) accept(*frame_);
    }
    if (!has_packet) finish();
}

void AudioDecoder::accept(AVFrame& frame) {
    if (description_.channels == 0) describe(frame.sample_rate, frame.ch_layout);
    const double gap_s = gaps_.gap_before_s(frame);
    if (gap_s > 0) {
        fill_gap(gap_s, page_start_.value_or(queue_.pushed()));
    } else if (rejected_in_a_row_ > 0 && queue_.pushed() > 0 && !first_rejection_s_) {
        first_rejection_s_ = decoded_s();
    }
    rejected_in_a_row_ = 0;
    if (gaps_.starts_page()) page_start_ = queue_.pushed();
    if (frame.sample_rate == description_.sample_rate_hz &&
        static_cast<std::size_t>(frame.ch_layout.nb_channels) == description_.channels) {
        if (converter_) push_converted(nullptr);
        queue_.push(frame);
    } else {
        if (!first_change_s_) first_change_s_ = decoded_s();
        push_converted(&frame);
    }
}

/// Null ends the part that needed converting.
void AudioDecoder::push_converted(AVFrame* frame) {
    const auto result = ffmpeg::own(av_frame_alloc());
    result->format = AV_SAMPLE_FMT_FLTP;
    result->sample_rate = description_.sample_rate_hz;
    av_channel_layout_default(&result->ch_layout, static_cast<int>(description_.channels));
    if (description_.speakers != 0) {
        av_channel_layout_from_mask(&result->ch_layout, description_.speakers);
    }
    if (!converter_) {
        converter_ = ffmpeg::own(swr_alloc());
        av_opt_set_double(converter_.get(), "rematrix_maxval", 1, 0);  // A mix must not clip.
    }
    const int status = swr_convert_frame(converter_.get(), result.get(), frame);
    if (status == AVERROR_INPUT_CHANGED && frame != nullptr) {
        push_converted(nullptr);
        return push_converted(frame);
    }
    ffmpeg::check(status, file_.name(), "cannot convert a part with another rate or layout");
    if (result->nb_samples > 0) queue_.push(*result);
    if (frame == nullptr) converter_.reset();
}

void AudioDecoder::fill_gap(double gap_s, std::int64_t position) {
    // A wrong timestamp must not fill the disk.
    constexpr double longest_gap_s = 3600;
    const double time_s = static_cast<double>(position + silence_) / description_.sample_rate_hz;
    if (gap_s > longest_gap_s) {
        if (!first_leap_s_) first_leap_s_ = time_s;
        return;
    }
    if (gap_count_++ == 0) first_gap_s_ = time_s;
    const std::int64_t length = std::max(std::llround(gap_s * description_.sample_rate_hz), 1LL);
    queue_.insert_silence(position, length);
    silence_ += length;
}

void AudioDecoder::finish() {
    // A cut frame or a tag at the end costs a few packets. More is audio that we cannot reach.
    constexpr std::int64_t most_rejected_at_end = 50;
    const bool is_empty = description_.channels == 0;
    if (is_empty)
        describe(source_.track().codecpar->sample_rate, source_.track().codecpar->ch_layout);
    if (rejected_in_a_row_ > (is_empty ? 0 : most_rejected_at_end)) {
        fail_on(file_.name(),
                fmt::format("damaged audio: cannot decode anything after {:.3f} s", decoded_s()));
    }
    if (converter_) push_converted(nullptr);
    if (!is_lossless_) drop_padding();
    is_over_ = true;
}

/// MP4 and Ogg state where the encoder's padding starts, but FFmpeg does not always cut there.
void AudioDecoder::drop_padding() {
    const AVStream& track = source_.track();
    const bool is_guess = source_.file().duration_estimation_method == AVFMT_DURATION_FROM_BITRATE;
    if (is_guess || track.duration <= 0 || !(source_.is_format("mp4") || source_.is_format("ogg")))
        return;
    const double stated_s = static_cast<double>(track.duration) * av_q2d(track.time_base);
    const std::int64_t excess =
        std::llround((decoded_s() - stated_s) * description_.sample_rate_hz);
    if (excess > 0 && excess < most_padding) queue_.drop_last(excess);
}

double AudioDecoder::decoded_s() const noexcept {
    return static_cast<double>(queue_.pushed() + silence_) / description_.sample_rate_hz;
}

double AudioDecoder::expected_s() const noexcept {
    const std::int64_t guess = std::max<std::int64_t>(source_.file().duration, 0);
    const double claimed_s = source_.claimed_s().value_or(0);
    if (file_.is_pipe()) return 0;
    return claimed_s > 0 ? claimed_s : static_cast<double>(guess) / AV_TIME_BASE;
}

std::optional<std::string> AudioDecoder::length_fault() const {
    const double length_s = decoded_s();
    if (const std::optional<double> claimed_s = source_.claimed_s()) {
        // A header may count a codec's delay and padding, or start its clock before the audio.
        const double step_s = av_q2d(source_.track().time_base);
        const bool is_pcm = av_get_exact_bits_per_sample(source_.track().codecpar->codec_id) > 0;
        const bool is_exact = is_lossless_ && (is_pcm || !source_.is_format("caf"));
        const double tolerance_s =
            is_exact ? (step_s * description_.sample_rate_hz > 1.5 ? 2 : 0.5) * step_s
                     : double{most_padding} / description_.sample_rate_hz;
        const double lead_s = source_.is_format("flac") ? 0 : std::max(gaps_.start_s(), 0.0);
        if (length_s + lead_s < *claimed_s - tolerance_s) {
            return fmt::format("ends after {:.3f} s of the {:.3f} s that its header claims",
                               length_s, *claimed_s);
        }
        if (length_s > *claimed_s + tolerance_s) {
            return fmt::format("holds {:.3f} s, though its header claims {:.3f} s; all was read",
                               length_s, *claimed_s);
        }
        if (is_exact) return {};
    }
    if (source_.ends_within_packet() || (rejected_in_a_row_ > 0 && !source_.claimed_s())) {
        return fmt::format("ends after {:.3f} s, within a cut or damaged frame", length_s);
    }
    return {};
}

std::vector<std::string> AudioDecoder::faults() const {
    std::vector<std::string> faults;
    const std::span tracks(source_.file().streams, source_.file().nb_streams);
    const auto audio_tracks = std::ranges::count_if(tracks, [](const AVStream* track) {
        return track->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
    });
    if (audio_tracks > 1) {
        faults.push_back(fmt::format("has {} audio tracks; only stream {} was read", audio_tracks,
                                     source_.track().index));
    }
    if (gap_count_ > 0) {
        faults.push_back(fmt::format(
            "damaged or missing audio at {:.3f} s{}; {:.3f} s of silence keep the timing",
            first_gap_s_,
            gap_count_ > 1 ? fmt::format(" and {} more place(s)", gap_count_ - 1) : "",
            static_cast<double>(silence_) / description_.sample_rate_hz));
    }
    const auto add = [&](const std::optional<double>& time_s, const char* fault) {
        if (time_s) faults.push_back(fmt::format("at {:.3f} s, {}", *time_s, fault));
    };
    add(first_rejection_s_, "damaged or foreign data was skipped");
    add(first_leap_s_, "its clock leaps by more than an hour, which was not filled");
    add(first_change_s_, "its rate or channels change; they were converted to those of the start");
    if (!is_over_) return faults;
    if (queue_.pushed() == 0) faults.emplace_back("holds no samples");
    if (const auto fault = length_fault()) faults.push_back(*fault);
    if (source_.has_unread_recording()) {
        add(decoded_s(), "another file with its own header follows, and was not read");
    }
    return faults;
}

}  // namespace blanch::cli
