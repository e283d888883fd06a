#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/audio_reader.hpp"
#include "support/output_file.hpp"
#include "support/quantiser.hpp"

namespace blanch::cli {

/// Streams audio with the rate and channels of an input into an `OutputFile`. Formats other than
/// float are clipped at full scale, with a warning.
class AudioWriter {
public:
    AudioWriter(const std::string& path, const AudioReader& like, std::optional<int> bits);

    /// One span for each channel, of equal length. Clips and rounds them in place.
    void write(std::span<const std::span<float>> channels);

    void commit();

    /// Warns if the signal was too quiet for the integers. `remedy` is what would make it louder.
    void warn_of_rounding(std::string_view remedy) const;

private:
    SNDFILE* open_watched(SF_INFO& info);
    template <class Action>
    static sf_count_t watched(void* writer, const Action& action) noexcept;
    void clip(std::span<float> samples) noexcept;

    OutputFile output_;
    std::exception_ptr write_error_;
    bool is_float_ = true;
    std::uint64_t clipped_ = 0;
    std::optional<Quantiser> quantiser_;
    std::vector<float> interleaved_;
    SoundFile file_{nullptr, sf_close};  // Last, since closing it writes through the others.
};

}  // namespace blanch::cli
