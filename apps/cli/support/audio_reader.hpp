#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "support/audio_description.hpp"
#include "support/input_file.hpp"

namespace blanch::cli {

class AudioDecoder;

/// Streams a file, or standard input for `-`, in blocks of floats with the channels apart. A rate
/// or a channel count beyond the library's limits is refused on opening.
class AudioReader {
public:
    explicit AudioReader(const std::string& path);
    ~AudioReader();

    /// Reads the next block, and returns its length in samples per channel: 0 at the end.
    std::size_t read();

    /// Each channel's samples between two times, fewer if the input ends first. Call it before the
    /// first `read`, which still starts at the beginning. A pipe must be held in memory for this,
    /// so only its first half minute is within reach.
    std::vector<std::vector<float>> peek(double start_s, double end_s);

    /// One channel of the last block, which the caller may overwrite.
    [[nodiscard]] std::span<float> channel(std::size_t index) noexcept;

    /// Warns of each fault in what has been read, and if the caller met invalid samples.
    void warn_of_damage(std::uint64_t invalid_samples) const;

    /// The path as given, or "standard input".
    [[nodiscard]] const std::string& name() const noexcept { return file_.name(); }
    [[nodiscard]] const AudioDescription& description() const noexcept;
    [[nodiscard]] int sample_rate_hz() const noexcept { return description().sample_rate_hz; }
    [[nodiscard]] std::size_t channels() const noexcept { return description().channels; }

    /// The length that the header or the bit rate suggests, or 0 if unknown. It can be wrong.
    [[nodiscard]] double expected_s() const noexcept;

    /// The length of all blocks so far.
    [[nodiscard]] double position_s() const noexcept;

private:
    struct Block {
        std::vector<float> planar{};
        std::size_t length = 0;
    };

    void decode(Block& block);

    InputFile file_;
    std::unique_ptr<AudioDecoder> decoder_;
    std::size_t capacity_;
    Block block_;
    std::uint64_t position_ = 0;
    std::deque<Block> peeked_;  // Blocks of a pipe that `read` has yet to give.
};

}  // namespace blanch::cli
