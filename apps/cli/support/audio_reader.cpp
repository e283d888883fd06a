#include "support/audio_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/audio_decoder.hpp"
#include "support/messages.hpp"

namespace blanch::cli {

AudioReader::AudioReader(const std::string& path)
    : file_(path),
      decoder_(std::make_unique<AudioDecoder>(file_)),
      // Long enough to hide system calls and starting threads, short enough to stay in the cache.
      capacity_(std::min<std::size_t>(1 << 16, (1 << 20) / channels())) {}

AudioReader::~AudioReader() = default;

void AudioReader::decode(Block& block) {
    block.planar.resize(capacity_ * channels());
    std::vector<std::span<float>> targets;
    for (std::size_t c = 0; c < channels(); ++c) {
        targets.push_back(std::span(block.planar).subspan(c * capacity_, capacity_));
    }
    block.length = decoder_->read(targets);
}

std::vector<std::vector<float>> AudioReader::peek(double start_s, double end_s) {
    constexpr double reach_of_pipe_s = 30;
    if (file_.is_pipe() && end_s > reach_of_pipe_s) {
        fail_on(name(),
                fmt::format("cannot look past {} s in a pipe; use a file", reach_of_pipe_s));
    }
    const auto start = static_cast<std::size_t>(std::llround(start_s * sample_rate_hz()));
    const auto end = static_cast<std::size_t>(std::llround(end_s * sample_rate_hz()));
    std::vector<std::vector<float>> excerpt(channels());
    for (std::size_t index = 0, position = 0; position < end; ++index, position += capacity_) {
        if (file_.is_pipe() && index == peeked_.size()) decode(peeked_.emplace_back());
        if (!file_.is_pipe()) decode(block_);
        const Block& block = file_.is_pipe() ? peeked_[index] : block_;
        const std::size_t last = std::min(end - position, block.length);
        const std::size_t first = std::min(std::max(start, position) - position, last);
        for (std::size_t c = 0; c < excerpt.size(); ++c) {
            const float* samples = &block.planar[c * capacity_];
            excerpt[c].insert(excerpt[c].end(), samples + first, samples + last);
        }
        if (block.length < capacity_) break;
    }
    // Seeking is not exact in every format; starting again is.
    if (!file_.is_pipe()) decoder_ = std::make_unique<AudioDecoder>(file_);
    block_.length = 0;
    return excerpt;
}

std::size_t AudioReader::read() {
    if (peeked_.empty()) {
        decode(block_);
    } else {
        block_ = std::move(peeked_.front());
        peeked_.pop_front();
    }
    position_ += block_.length;
    return block_.length;
}

std::span<float> AudioReader::channel(std::size_t index) noexcept {
    if (block_.length == 0) return {};
    return std::span(block_.planar).subspan(index * capacity_, block_.length);
}

void AudioReader::warn_of_damage(std::uint64_t invalid_samples) const {
    for (const std::string& fault : decoder_->faults()) warn(name(), fault);
    if (invalid_samples > 0) {
        warn(name(),
             fmt::format("{} NaN, infinite or huge samples were read as 0", invalid_samples));
    }
}

const AudioDescription& AudioReader::description() const noexcept {
    return decoder_->description();
}

double AudioReader::expected_s() const noexcept { return decoder_->expected_s(); }

double AudioReader::position_s() const noexcept {
    return static_cast<double>(position_) / sample_rate_hz();
}

}  // namespace blanch::cli
