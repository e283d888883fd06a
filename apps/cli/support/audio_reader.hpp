#pragma once

#include <sndfile.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace blanch::cli {

using SoundFile = std::unique_ptr<SNDFILE, decltype(&sf_close)>;

/// Streams a file, or standard input for `-`, in blocks of floats with the channels apart. A rate
/// or a channel count beyond the library's limits is refused on opening.
class AudioReader {
public:
    explicit AudioReader(const std::string& path);

    /// Reads the next block, and returns its length in samples per channel: 0 at the end.
    std::size_t read();

    /// Each channel's samples between two times, fewer if the input ends first. Call it before the
    /// first `read`, which still starts at the beginning. A pipe must be held in memory for this,
    /// so only its first half minute is within reach.
    std::vector<std::vector<float>> peek(double start_s, double end_s);

    /// One channel of the last block, which the caller may overwrite.
    [[nodiscard]] std::span<float> channel(std::size_t index) noexcept;

    /// Warns if the input was empty or not as long as it claimed, or if the caller met invalid
    /// samples.
    void warn_of_damage(std::uint64_t invalid_samples) const;

    /// The path as given, or "standard input".
    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] int sample_rate_hz() const noexcept { return info_.samplerate; }
    [[nodiscard]] std::size_t channels() const noexcept;

    /// The length that the header claims, or 0 if unknown. It can be wrong.
    [[nodiscard]] double expected_s() const noexcept;

    /// The length of the last block, and of all blocks so far.
    [[nodiscard]] double block_s() const noexcept;
    [[nodiscard]] double position_s() const noexcept;

private:
    [[nodiscard]] int container() const noexcept { return info_.format & SF_FORMAT_TYPEMASK; }

    /// Up to `capacity_` frames from the file; returns how many.
    std::size_t decode(float* interleaved);

    std::string name_;
    int descriptor_ = -1;  // Closed with `file_`.
    bool is_pipe_ = false;
    SF_INFO info_{};
    SoundFile file_{nullptr, sf_close};
    std::size_t capacity_ = 0;
    std::size_t length_ = 0;
    sf_count_t position_ = 0;
    std::vector<float> interleaved_;
    std::vector<float> planar_;
    std::deque<std::vector<float>> peeked_;  // Blocks of a pipe that `read` has yet to give.
};

}  // namespace blanch::cli
