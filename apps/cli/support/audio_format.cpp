#include "support/audio_format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "support/ffmpeg.hpp"
#include "support/messages.hpp"
#include "support/output_file.hpp"

namespace blanch::cli {
namespace {

enum class Coding { little_endian, big_endian, flac, vorbis, opus, mp3, aac };

struct FileType {
    std::string_view extension;
    std::string_view container;
    Coding coding;
    std::string_view options{};
    bool streams = false;

    [[nodiscard]] bool is_pcm() const noexcept {
        return coding == Coding::little_endian || coding == Coding::big_endian;
    }
};

constexpr auto file_types = std::to_array<FileType>({
    {".wav", "wav", Coding::little_endian, "rf64=auto"},
    {".flac", "flac", Coding::flac},
    {".ogg", "ogg", Coding::vorbis, "", true},
    {".opus", "opus", Coding::opus, "", true},
    {".mp3", "mp3", Coding::mp3},
    {".m4a", "ipod", Coding::aac},
    {".aiff", "aiff", Coding::big_endian},
    {".aif", "aiff", Coding::big_endian},
    {".caf", "caf", Coding::big_endian},
    {".rf64", "wav", Coding::little_endian, "rf64=always"},
    {".w64", "w64", Coding::little_endian},
    {".au", "au", Coding::big_endian, "", true},
});

constexpr auto extensions_only_read = std::to_array<std::string_view>(
    {".aac", ".ac3", ".aifc", ".amr", ".ape", ".bwf", ".m4b", ".mka", ".mp2", ".oga", ".snd",
     ".sph", ".spx", ".tta", ".voc", ".wave", ".weba", ".wma", ".wv"});

/// The only layouts that Vorbis and Opus can state, and those that AAC has a number for.
constexpr auto vorbis_layouts = std::to_array<std::uint64_t>(
    {AV_CH_LAYOUT_SURROUND, AV_CH_LAYOUT_QUAD, AV_CH_LAYOUT_5POINT0_BACK, AV_CH_LAYOUT_5POINT1_BACK,
     AV_CH_LAYOUT_6POINT1, AV_CH_LAYOUT_7POINT1});
constexpr auto aac_layouts = std::to_array<std::uint64_t>(
    {AV_CH_LAYOUT_SURROUND, AV_CH_LAYOUT_4POINT0, AV_CH_LAYOUT_5POINT0_BACK,
     AV_CH_LAYOUT_5POINT1_BACK, AV_CH_LAYOUT_7POINT1});

const FileType* type_named_by(const std::string& path) {
    const auto found = std::ranges::find(file_types, extension_of(path), &FileType::extension);
    return found == file_types.end() ? nullptr : &*found;
}

/// The audio's layout if a lossy codec knows it, or else 0. They have one name for a single pair
/// of surround speakers, be it at the sides or at the back.
std::uint64_t layout_among(std::span<const std::uint64_t> known, const AudioDescription& audio) {
    if (audio.channels <= 2) return audio.channels == 1 ? AV_CH_LAYOUT_MONO : AV_CH_LAYOUT_STEREO;
    constexpr std::uint64_t sides = AV_CH_SIDE_LEFT | AV_CH_SIDE_RIGHT;
    constexpr std::uint64_t backs = AV_CH_BACK_LEFT | AV_CH_BACK_RIGHT;
    const bool has_only_sides = (audio.speakers & (sides | backs | AV_CH_BACK_CENTER)) == sides;
    const std::uint64_t speakers = has_only_sides ? audio.speakers ^ sides ^ backs : audio.speakers;
    return std::ranges::find(known, speakers) == known.end() ? 0 : speakers;
}

std::string pcm_codec(Coding coding, std::optional<int> bits) {
    const bool is_little = coding == Coding::little_endian;
    if (bits == 8) return is_little ? "pcm_u8" : "pcm_s8";
    return fmt::format("pcm_{}{}{}", bits ? 's' : 'f', bits.value_or(32), is_little ? "le" : "be");
}

void choose_ogg_codec(AudioFormat& format, Coding coding, const AudioDescription& audio) {
    format.speakers = layout_among(vorbis_layouts, audio);
    // From three to eight channels of Vorbis are always surround, which filters the LFE.
    if (coding == Coding::vorbis && (format.speakers != 0 || audio.channels > 8)) {
        format.codec = "libvorbis";
        // libvorbis has a mode for 5.1 only, at these rates, and FFmpeg cannot turn it off.
        format.filters_lfe =
            audio.channels == 6 && audio.sample_rate_hz >= 40'000 && audio.sample_rate_hz <= 70'000;
        format.codec_options = fmt::format("flags=+qscale:global_quality={}", 4 * FF_QP2LAMBDA);
        return;
    }
    format.codec = "libopus";
    if (format.speakers == 0) format.codec_options = "mapping_family=255";
    if (coding == Coding::vorbis) {
        format.compromise = "holds Opus, since Vorbis would reorder these channels as surround";
    }
}

/// Returns the most channels that the codec takes.
std::size_t choose_codec(AudioFormat& format, Coding coding, const AudioDescription& audio) {
    switch (coding) {
        case Coding::little_endian:
        case Coding::big_endian:
            format.codec = pcm_codec(coding, format.integer_bits);
            format.is_float = !format.integer_bits;
            return audio.channels;
        case Coding::flac:
            format.codec = "flac";
            format.integer_bits = format.integer_bits.value_or(24);
            return 8;
        case Coding::vorbis:
        case Coding::opus: choose_ogg_codec(format, coding, audio); return 255;
        case Coding::mp3:
            format.codec = "libmp3lame";
            format.codec_options = fmt::format("flags=+qscale:global_quality={}", 2 * FF_QP2LAMBDA);
            format.speakers = layout_among({}, audio);
            return 2;
        case Coding::aac:
            format.codec = "aac";
            format.speakers = layout_among(aac_layouts, audio);
            format.filters_lfe = (format.speakers & AV_CH_LOW_FREQUENCY) != 0;
            return format.speakers == 0 ? 2 : 8;
    }
    return 0;
}

}  // namespace

bool has_audio_extension(const std::string& path) {
    return type_named_by(path) != nullptr ||
           std::ranges::count(extensions_only_read, extension_of(path)) > 0;
}

bool has_lossless_extension(const std::string& path) {
    const FileType* type = type_named_by(path);
    return type != nullptr && (type->is_pcm() || type->coding == Coding::flac);
}

std::vector<std::string> audio_output_formats() {
    std::vector<std::string> formats;
    formats.reserve(file_types.size());
    for (const FileType& type : file_types) formats.emplace_back(type.extension.substr(1));
    return formats;
}

Problem bits_problem(const std::string& extension, std::optional<int> bits) {
    const FileType* type = type_named_by("any" + extension);
    if (!bits || type == nullptr || type->is_pcm()) return std::nullopt;
    if (type->coding == Coding::flac && *bits <= 24) return std::nullopt;
    return fmt::format("--bits {} does not apply to {}", *bits, extension);
}

AudioFormat output_format(const std::string& path, bool is_stream, std::optional<int> bits,
                          const AudioDescription& audio) {
    const FileType* type = type_named_by(path);
    if (is_stream && (type == nullptr || !type->streams)) type = type_named_by("pipe.au");
    if (type == nullptr) {
        std::string known;
        for (const FileType& each : file_types) known += fmt::format(" {}", each.extension);
        fail_on(path, "the extension must name an audio format:" + known);
    }
    if (const Problem problem = bits_problem(std::string(type->extension), bits)) {
        fail_on(path, *problem);
    }
    AudioFormat format{.container = std::string(type->container),
                       .container_options = std::string(type->options),
                       .integer_bits = bits,
                       .speakers = audio.speakers};
    const std::size_t most_channels = choose_codec(format, type->coding, audio);
    if (audio.channels > most_channels) {
        fail_on(path, fmt::format("cannot write {} channel(s): {} holds {}{}; WAV holds any number",
                                  audio.channels, type->extension, most_channels,
                                  type->coding == Coding::aac ? " or a standard layout" : ""));
    }
    if (format.container == "aiff") format.most_bytes = std::numeric_limits<std::uint32_t>::max();
    if (format.container == "w64" && format.is_float) format.speakers = 0;
    if (format.container == "au") format.speakers = 0;
    if (audio.channels > 2 && audio.speakers != 0 && format.speakers == 0 && !is_stream &&
        format.compromise.empty()) {
        format.compromise =
            "cannot state this layout, so the channels are discrete, in WAV's order";
    }
    return format;
}

}  // namespace blanch::cli
