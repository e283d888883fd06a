#include "support/tags.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string_view>
#include <utility>

namespace blanch::cli {
namespace {

bool is_outdated_by_processing(std::string_view key) {
    constexpr auto names = std::to_array<std::string_view>(
        {"encoder", "duration", "tlen", "major_brand", "minor_version", "compatible_brands",
         "handler_name", "vendor_id", "itunsmpb", "itunnorm", "waveformatextensible_channel_mask",
         "bps", "number_of_frames", "number_of_bytes"});
    return std::ranges::find(names, key) != names.end() || key.starts_with("replaygain_") ||
           key.starts_with("r128_") || key.starts_with("_statistics_");
}

}  // namespace

Tags lasting_tags(const AVFormatContext& file, const AVStream& track) {
    Tags tags;
    for (const AVDictionary* source : {file.metadata, track.metadata}) {
        const AVDictionaryEntry* tag = nullptr;
        while ((tag = av_dict_get(source, "", tag, AV_DICT_IGNORE_SUFFIX)) != nullptr) {
            std::string key = tag->key;
            for (char& c : key) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
            const bool says_nothing = key == "language" && std::string_view(tag->value) == "und";
            if (!says_nothing && !is_outdated_by_processing(key)) tags.emplace(key, tag->value);
        }
    }
    return tags;
}

bool has_broadcast_tags(const Tags& tags) { return tags.contains("time_reference"); }

Tags with_broadcast_names(Tags tags) {
    for (const auto& [read, written] :
         {std::pair("comment", "description"), std::pair("encoded_by", "originator"),
          std::pair("date", "origination_date"), std::pair("creation_time", "origination_time")}) {
        if (tags.contains(read)) tags.emplace(written, tags.at(read));
    }
    return tags;
}

}  // namespace blanch::cli
