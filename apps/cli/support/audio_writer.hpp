#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/audio_format.hpp"
#include "support/bass_meter.hpp"
#include "support/output_file.hpp"
#include "support/quantiser.hpp"

namespace blanch::cli {

class AudioEncoder;

/// Streams audio into an `OutputFile`, with the layout and tags that the format can hold. Formats
/// other than float are clipped at full scale, with a warning.
class AudioWriter {
public:
    AudioWriter(const std::string& path, const AudioDescription& audio, std::optional<int> bits);
    ~AudioWriter();

    /// One span for each channel, of equal length. Clips and rounds them in place.
    void write(std::span<const std::span<float>> channels);

    void commit();

    /// Warns if the signal was too quiet for the integers. `remedy` is what would make it louder.
    void warn_of_rounding(std::string_view remedy) const;

private:
    void clip(std::span<float> samples) noexcept;

    OutputFile output_;
    AudioFormat format_;
    std::size_t channels_;
    std::uint64_t clipped_ = 0;
    std::optional<Quantiser> quantiser_;
    std::optional<BassMeter> lfe_;
    std::unique_ptr<AudioEncoder> encoder_;
};

}  // namespace blanch::cli
