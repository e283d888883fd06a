#include "support/audio_encoder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <type_traits>
#include <utility>

namespace blanch::cli {
namespace {

/// Each list ends in 0 or -1. No list of rates means any rate.
struct CodecAbilities {
    const int* rates_hz = nullptr;
    const AVSampleFormat* sample_formats = nullptr;
};

CodecAbilities abilities_of(const AVCodec& codec) {
#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(61, 13, 100)
    return {codec.supported_samplerates, codec.sample_fmts};
#else
    const auto list = [&](AVCodecConfig kind) {
        const void* values = nullptr;
        avcodec_get_supported_config(nullptr, &codec, kind, 0, &values, nullptr);
        return values;
    };
    return {static_cast<const int*>(list(AV_CODEC_CONFIG_SAMPLE_RATE)),
            static_cast<const AVSampleFormat*>(list(AV_CODEC_CONFIG_SAMPLE_FORMAT))};
#endif
}

int nearest_rate_hz(const int* rates_hz, int wanted_hz) {
    if (rates_hz == nullptr) return wanted_hz;
    int best_hz = *rates_hz;
    for (; *rates_hz != 0; ++rates_hz) {
        const bool is_better = best_hz < wanted_hz ? *rates_hz > best_hz
                                                   : *rates_hz >= wanted_hz && *rates_hz < best_hz;
        if (is_better) best_hz = *rates_hz;
    }
    return best_hz;
}

/// Floats for a lossy codec, and otherwise the narrowest integers that hold the bits.
AVSampleFormat sample_format_among(const AVSampleFormat* formats, std::optional<int> bits) {
    for (; *formats != AV_SAMPLE_FMT_NONE; ++formats) {
        const bool is_float = av_get_packed_sample_fmt(*formats) == AV_SAMPLE_FMT_FLT;
        if (bits ? 8 * av_get_bytes_per_sample(*formats) >= *bits : is_float) break;
    }
    return *formats;
}

ffmpeg::Owned<AVCodecContext> open_encoder(const std::string& name, const AudioFormat& format,
                                           const AudioDescription& audio) {
    const std::string action = fmt::format("cannot write {} channel(s) at {} Hz with {}",
                                           audio.channels, audio.sample_rate_hz, format.codec);
    ffmpeg::silence_messages();
    const AVCodec* codec = avcodec_find_encoder_by_name(format.codec.c_str());
    if (codec == nullptr) ffmpeg::check(AVERROR_ENCODER_NOT_FOUND, name, action);
    const CodecAbilities abilities = abilities_of(*codec);
    auto context = ffmpeg::own(avcodec_alloc_context3(codec));
    context->sample_rate = nearest_rate_hz(abilities.rates_hz, audio.sample_rate_hz);
    context->time_base = {1, context->sample_rate};
    context->sample_fmt = sample_format_among(abilities.sample_formats, format.integer_bits);
    context->ch_layout.nb_channels = static_cast<int>(audio.channels);
    if (format.speakers != 0) av_channel_layout_from_mask(&context->ch_layout, format.speakers);
    if (format.integer_bits == 24) context->bits_per_raw_sample = 24;
    const AVOutputFormat* container = av_guess_format(format.container.c_str(), nullptr, nullptr);
    ffmpeg::Options options(format.codec_options);
    if (container != nullptr && (container->flags & AVFMT_GLOBALHEADER) != 0) {
        context->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    }
    ffmpeg::check(avcodec_open2(context.get(), codec, options.entries()), name, action);
    return context;
}

template <class Sample>
Sample sample_from(float value) {
    if constexpr (std::is_floating_point_v<Sample>) {
        return value;
    } else {
        constexpr auto full_scale = static_cast<double>(1ULL << (8 * sizeof(Sample) - 1));
        constexpr double zero = std::is_signed_v<Sample> ? 0 : full_scale;
        constexpr auto largest = static_cast<double>(std::numeric_limits<Sample>::max());
        return static_cast<Sample>(
            std::min(static_cast<double>(value) * full_scale + zero, largest));
    }
}

template <class Sample>
void store_as(std::span<const float> samples, AVFrame& frame, std::size_t channel,
              std::size_t start) {
    const bool is_planar = av_sample_fmt_is_planar(static_cast<AVSampleFormat>(frame.format)) != 0;
    const auto stride = static_cast<std::size_t>(is_planar ? 1 : frame.ch_layout.nb_channels);
    auto* target = reinterpret_cast<Sample*>(frame.extended_data[is_planar ? channel : 0]) +
                   start * stride + (is_planar ? 0 : channel);
    if (std::is_floating_point_v<Sample> && stride == 1) {
        std::copy_n(samples.data(), samples.size(), reinterpret_cast<float*>(target));
        return;
    }
    for (std::size_t i = 0; i < samples.size(); ++i) {
        target[i * stride] = sample_from<Sample>(samples[i]);
    }
}

void store(std::span<const float> samples, AVFrame& frame, std::size_t channel, std::size_t start) {
    switch (av_get_packed_sample_fmt(static_cast<AVSampleFormat>(frame.format))) {
        case AV_SAMPLE_FMT_U8: return store_as<std::uint8_t>(samples, frame, channel, start);
        case AV_SAMPLE_FMT_S16: return store_as<std::int16_t>(samples, frame, channel, start);
        case AV_SAMPLE_FMT_S32: return store_as<std::int32_t>(samples, frame, channel, start);
        default: return store_as<float>(samples, frame, channel, start);
    }
}

}  // namespace

AudioEncoder::AudioEncoder(OutputFile& file, const AudioFormat& format,
                           const AudioDescription& audio)
    : name_(file.name()),
      codec_(open_encoder(name_, format, audio)),
      muxer_(file, format, *codec_, audio.tags) {
    while (resamplers_.size() < audio.channels) {
        resamplers_.emplace_back(audio.sample_rate_hz, codec_->sample_rate);
    }
    // PCM takes frames of any length. These stay in the cache.
    const int pcm_length = (1 << 14) / codec_->ch_layout.nb_channels;
    frame_->nb_samples = codec_->frame_size > 0 ? codec_->frame_size : pcm_length;
    frame_->format = codec_->sample_fmt;
    frame_->sample_rate = codec_->sample_rate;
    if (av_channel_layout_copy(&frame_->ch_layout, &codec_->ch_layout) < 0 ||
        av_frame_get_buffer(frame_.get(), 0) < 0) {
        throw std::bad_alloc();
    }
}

void AudioEncoder::write(std::span<const std::span<float>> channels) {
    std::vector<std::span<const float>> resampled(channels.size());
    for (std::size_t c = 0; c < channels.size(); ++c) {
        resampled[c] = resamplers_[c].process(channels[c]);
    }
    append(resampled);
}

void AudioEncoder::append(std::span<const std::span<const float>> channels) {
    const auto frame_length = static_cast<std::size_t>(frame_->nb_samples);
    for (std::size_t done = 0, length = channels.front().size(); done < length;) {
        if (filled_ == 0 && av_frame_make_writable(frame_.get()) < 0) throw std::bad_alloc();
        const std::size_t count = std::min(length - done, frame_length - filled_);
        for (std::size_t c = 0; c < channels.size(); ++c) {
            store(channels[c].subspan(done, count), *frame_, c, filled_);
        }
        done += count;
        filled_ += count;
        if (filled_ == frame_length) encode(frame_.get());
    }
}

/// Null drains the codec.
void AudioEncoder::encode(AVFrame* frame) {
    if (frame != nullptr) {
        frame->nb_samples = static_cast<int>(std::exchange(filled_, 0));
        frame->pts = std::exchange(encoded_, encoded_ + frame->nb_samples);
    }
    int status = avcodec_send_frame(codec_.get(), frame);
    while (status >= 0 && (status = avcodec_receive_packet(codec_.get(), packet_.get())) >= 0) {
        muxer_.write(*packet_);
    }
    if (status != AVERROR(EAGAIN) && status != AVERROR_EOF) {
        ffmpeg::check(status, name_, "cannot encode");
    }
}

void AudioEncoder::finish() {
    std::vector<std::span<const float>> tails(resamplers_.size());
    std::ranges::transform(resamplers_, tails.begin(), &Resampler::flush);
    append(tails);
    if (filled_ > 0) encode(frame_.get());
    encode(nullptr);
    muxer_.finish();
}

}  // namespace blanch::cli
