#include "support/audio_reader.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <utility>

#include "blanch/core/limits.hpp"
#include "support/messages.hpp"

namespace blanch::cli {
namespace {

/// Whether more is left to read than the tags after a file's audio would explain.
bool much_is_left(int descriptor) {
    std::array<char, 4096> ignored{};
    for (ssize_t total = 0, count = 0; total < 1 << 16; total += count) {
        count = read(descriptor, ignored.data(), ignored.size());
        if (count <= 0) return false;
    }
    return true;
}

}  // namespace

AudioReader::AudioReader(const std::string& path) : name_(path == "-" ? "standard input" : path) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored))
        fail_on(name_, "is a folder, not a recording");
    // Given a name, libsndfile would take any bytes in a `.au` or `.gsm` file for raw audio.
    descriptor_ = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY);
    if (descriptor_ < 0) fail_on_errno(name_, "cannot read");
    is_pipe_ = lseek(descriptor_, 0, SEEK_CUR) < 0;
    file_.reset(sf_open_fd(descriptor_, SFM_READ, &info_, SF_TRUE));
    const char* hint = is_pipe_ ? " (FLAC, RF64 and CAF cannot come from a pipe)" : "";
    if (!file_)
        fail_on(name_, fmt::format("cannot read as audio: {}{}", sf_strerror(nullptr), hint));
    // libsndfile opens these, but then loses samples.
    if (is_pipe_ && (container() == SF_FORMAT_RF64 || container() == SF_FORMAT_CAF)) {
        fail_on(name_, fmt::format("cannot read as audio{}", hint));
    }
    const Problem problem = detail::Checks()
                                .range("the sample rate", info_.samplerate,
                                       limits::min_sample_rate_hz, limits::max_sample_rate_hz)
                                .range("the channel count", info_.channels, 1, limits::max_channels)
                                .problem();
    if (problem) fail_on(name_, *problem);
    // Long enough to hide system calls and starting threads, short enough to stay in the cache.
    capacity_ = std::min<std::size_t>(1 << 16, (1 << 20) / channels());
    planar_.resize(capacity_ * channels());
    if (channels() > 1) interleaved_.resize(planar_.size());
}

std::size_t AudioReader::decode(float* interleaved) {
    const auto count = sf_readf_float(file_.get(), interleaved, static_cast<sf_count_t>(capacity_));
    if (sf_error(file_.get()) != SF_ERR_NO_ERROR) {
        fail_on(name_, fmt::format("damaged audio: {}", sf_strerror(file_.get())));
    }
    return static_cast<std::size_t>(count);
}

std::vector<std::vector<float>> AudioReader::peek(double start_s, double end_s) {
    constexpr double reach_of_pipe_s = 30;
    if (is_pipe_ && end_s > reach_of_pipe_s) {
        fail_on(name_, fmt::format("cannot look past {} s in a pipe; use a file", reach_of_pipe_s));
    }
    const auto start = static_cast<std::size_t>(std::llround(start_s * info_.samplerate));
    const auto end = static_cast<std::size_t>(std::llround(end_s * info_.samplerate));
    std::vector<std::vector<float>> excerpt(channels());
    for (std::size_t position = 0, count = 1; position < end && count > 0; position += count) {
        std::vector<float> block(planar_.size());
        count = decode(block.data());
        block.resize(count * channels());
        for (std::size_t i = std::max(start, position); i < std::min(end, position + count); ++i) {
            const float* sample = &block[(i - position) * channels()];
            for (std::vector<float>& samples : excerpt) samples.push_back(*sample++);
        }
        if (is_pipe_) peeked_.push_back(std::move(block));
    }
    if (!is_pipe_ && sf_seek(file_.get(), 0, SEEK_SET) != 0) fail_on(name_, "cannot rewind");
    return excerpt;
}

std::size_t AudioReader::read() {
    float* target = channels() > 1 ? interleaved_.data() : planar_.data();
    if (peeked_.empty()) {
        length_ = decode(target);
    } else {
        std::ranges::copy(peeked_.front(), target);
        length_ = peeked_.front().size() / channels();
        peeked_.pop_front();
    }
    position_ += static_cast<sf_count_t>(length_);
    for (std::size_t c = 0, stride = channels(); stride > 1 && c < stride; ++c) {
        const std::span<float> samples = channel(c);
        for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = target[i * stride + c];
    }
    return length_;
}

std::span<float> AudioReader::channel(std::size_t index) noexcept {
    return std::span(planar_).subspan(index * capacity_, length_);
}

void AudioReader::warn_of_damage(std::uint64_t invalid_samples) const {
    const bool length_is_exact = container() != SF_FORMAT_MPEG;
    const bool is_wav = container() == SF_FORMAT_WAV || container() == SF_FORMAT_WAVEX;
    if (position_ == 0) {
        warn(name_, "holds no samples; if it should, its header has the wrong length");
    } else if (length_ == 0 && length_is_exact && position_s() < expected_s()) {
        warn(name_, fmt::format("ends after {:.3f} s of {:.3f} s", position_s(), expected_s()));
    } else if (length_ == 0 && is_wav && much_is_left(descriptor_)) {
        warn(name_, fmt::format("its header ends it at {:.3f} s, but more follows", position_s()));
    }
    if (invalid_samples > 0) {
        warn(name_,
             fmt::format("{} NaN, infinite or huge samples were read as 0", invalid_samples));
    }
}

std::size_t AudioReader::channels() const noexcept {
    return static_cast<std::size_t>(info_.channels);
}

double AudioReader::expected_s() const noexcept {
    const bool known = !is_pipe_ && info_.frames != SF_COUNT_MAX;
    return known ? static_cast<double>(info_.frames) / info_.samplerate : 0;
}

double AudioReader::block_s() const noexcept {
    return static_cast<double>(length_) / info_.samplerate;
}

double AudioReader::position_s() const noexcept {
    return static_cast<double>(position_) / info_.samplerate;
}

}  // namespace blanch::cli
