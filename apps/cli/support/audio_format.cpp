#include "support/audio_format.hpp"

#include <fmt/core.h>
#include <sndfile.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "support/messages.hpp"
#include "support/output_file.hpp"

namespace blanch::cli {
namespace {

struct AudioFormat {
    std::string_view extension;
    int container;
    int encoding = SF_FORMAT_FLOAT;
    int eight_bit = SF_FORMAT_PCM_S8;
    bool streams = false;
};

constexpr auto audio_formats = std::to_array<AudioFormat>({
    {.extension = ".wav", .container = SF_FORMAT_WAV, .eight_bit = SF_FORMAT_PCM_U8},
    {.extension = ".flac", .container = SF_FORMAT_FLAC, .encoding = SF_FORMAT_PCM_24},
    {.extension = ".ogg",
     .container = SF_FORMAT_OGG,
     .encoding = SF_FORMAT_VORBIS,
     .streams = true},
    {.extension = ".opus", .container = SF_FORMAT_OGG, .encoding = SF_FORMAT_OPUS, .streams = true},
    {.extension = ".mp3", .container = SF_FORMAT_MPEG, .encoding = SF_FORMAT_MPEG_LAYER_III},
    {.extension = ".aiff", .container = SF_FORMAT_AIFF},
    {.extension = ".aif", .container = SF_FORMAT_AIFF},
    {.extension = ".caf", .container = SF_FORMAT_CAF},
    {.extension = ".rf64", .container = SF_FORMAT_RF64, .eight_bit = SF_FORMAT_PCM_U8},
    {.extension = ".w64", .container = SF_FORMAT_W64, .eight_bit = SF_FORMAT_PCM_U8},
    {.extension = ".au", .container = SF_FORMAT_AU, .streams = true},
});

const AudioFormat* format_named_by(const std::string& path) {
    const auto found =
        std::ranges::find(audio_formats, extension_of(path), &AudioFormat::extension);
    return found == audio_formats.end() ? nullptr : &*found;
}

}  // namespace

bool has_audio_extension(const std::string& path) { return format_named_by(path) != nullptr; }

int output_format(const std::string& path, bool is_stream, std::optional<int> bits) {
    const AudioFormat* format = format_named_by(path);
    if (is_stream && (format == nullptr || !format->streams)) format = format_named_by("pipe.au");
    if (format == nullptr) {
        std::string known;
        for (const AudioFormat& each : audio_formats) known += fmt::format(" {}", each.extension);
        fail_on(path, "the extension must name an audio format:" + known);
    }
    if (!bits) return format->container | format->encoding;
    const std::array encodings{format->eight_bit, int{SF_FORMAT_PCM_16}, int{SF_FORMAT_PCM_24},
                               int{SF_FORMAT_PCM_32}};
    SF_INFO trial{};
    trial.channels = 1;
    trial.format = format->container | encodings.at(static_cast<std::size_t>(*bits / 8 - 1));
    if (sf_format_check(&trial) == SF_FALSE) {
        fail_on(path, fmt::format("--bits {} does not apply to {}", *bits, format->extension));
    }
    return trial.format;
}

std::optional<int> integer_bits(int format) {
    switch (format & SF_FORMAT_SUBMASK) {
        case SF_FORMAT_PCM_S8:
        case SF_FORMAT_PCM_U8: return 8;
        case SF_FORMAT_PCM_16: return 16;
        case SF_FORMAT_PCM_24: return 24;
        case SF_FORMAT_PCM_32: return 32;
        default: return std::nullopt;
    }
}

}  // namespace blanch::cli
