#include "support/sample_queue.hpp"

#include <algorithm>

#include "blanch/core/error.hpp"

namespace blanch::cli {

template <class Sample>
void SampleQueue::push_as(const AVFrame& frame, float zero, float full_scale) {
    const bool is_planar = av_sample_fmt_is_planar(static_cast<AVSampleFormat>(frame.format)) != 0;
    const std::size_t stride = is_planar ? 1 : channels_.size();
    const auto length = static_cast<std::size_t>(frame.nb_samples);
    const float step = 1 / full_scale;
    for (std::size_t c = 0; c < channels_.size(); ++c) {
        const auto* source =
            reinterpret_cast<const Sample*>(frame.extended_data[is_planar ? c : 0]);
        source += is_planar ? 0 : c;
        channels_[c].resize(channels_[c].size() + length);
        float* target = std::span(channels_[c]).last(length).data();
        const auto convert = [=](Sample sample) {
            return (static_cast<float>(sample) - zero) * step;
        };
        std::size_t i = 0;
        // At -O2 only a loop of fixed length is vectorised.
        constexpr std::size_t run = 64;
        for (; stride == 1 && i + run <= length; i += run) {
            for (std::size_t j = 0; j < run; ++j) target[i + j] = convert(source[i + j]);
        }
        for (; i < length; ++i) target[i] = convert(source[i * stride]);
    }
}

// libswresample would do this, but only for up to 64 channels.
void SampleQueue::push(const AVFrame& frame) {
    switch (av_get_packed_sample_fmt(static_cast<AVSampleFormat>(frame.format))) {
        case AV_SAMPLE_FMT_U8: return push_as<std::uint8_t>(frame, 0x1p7F, 0x1p7F);
        case AV_SAMPLE_FMT_S16: return push_as<std::int16_t>(frame, 0, 0x1p15F);
        case AV_SAMPLE_FMT_S32: return push_as<std::int32_t>(frame, 0, 0x1p31F);
        case AV_SAMPLE_FMT_S64: return push_as<std::int64_t>(frame, 0, 0x1p63F);
        case AV_SAMPLE_FMT_FLT: return push_as<float>(frame, 0, 1);
        case AV_SAMPLE_FMT_DBL: return push_as<double>(frame, 0, 1);
        default: fail("the decoder gave samples of an unknown type");
    }
}

void SampleQueue::insert_silence(std::int64_t position, std::int64_t length) {
    silences_.push_back({position, length});
}

void SampleQueue::drop_last(std::int64_t count) {
    for (std::vector<float>& samples : channels_) {
        samples.erase(samples.end() - std::min(count, std::ssize(samples)), samples.end());
    }
}

std::size_t SampleQueue::pop(std::span<const std::span<float>> out, std::size_t offset,
                             std::int64_t end) {
    std::int64_t length = std::ssize(out.front().subspan(offset));
    if (!silences_.empty() && silences_.front().position <= popped_) {
        length = std::min(length, silences_.front().length);
        for (const std::span<float> samples : out) std::fill_n(&samples[offset], length, 0.0F);
        if ((silences_.front().length -= length) == 0) silences_.pop_front();
        return static_cast<std::size_t>(length);
    }
    if (!silences_.empty()) end = std::min(end, silences_.front().position);
    length = std::clamp<std::int64_t>(end - popped_, 0, length);
    for (std::size_t c = 0; c < channels_.size(); ++c) {
        std::copy_n(channels_[c].begin(), length, &out[c][offset]);
        channels_[c].erase(channels_[c].begin(), channels_[c].begin() + length);
    }
    popped_ += length;
    return static_cast<std::size_t>(length);
}

std::int64_t SampleQueue::pushed() const noexcept {
    return popped_ + std::ssize(channels_.front());
}

}  // namespace blanch::cli
