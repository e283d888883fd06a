#include "support/recording_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <span>

#include "support/audio_format.hpp"
#include "support/demuxer.hpp"
#include "support/messages.hpp"

namespace blanch::cli {
namespace {

struct FolderContents : Listing {
    std::filesystem::path root{};
    std::filesystem::path results{};
    std::vector<std::string> hidden{};
    std::vector<std::string> not_audio{};
    std::vector<std::string> repeated{};
    std::vector<std::string> with_results{};
    std::set<std::filesystem::path> visited{};
};

std::set<std::filesystem::directory_entry> entries_of(const std::filesystem::path& folder,
                                                      std::vector<std::string>& faults) {
    try {
        return {std::filesystem::directory_iterator(folder), std::filesystem::directory_iterator()};
    } catch (const std::filesystem::filesystem_error& error) {
        faults.push_back(folder.string() + ": cannot list: " + error.code().message());
        return {};
    }
}

void collect(const std::filesystem::path& folder, FolderContents& contents) {
    for (const std::filesystem::directory_entry& entry : entries_of(folder, contents.faults)) {
        const std::string name = entry.path().lexically_relative(contents.root);
        std::error_code ignored;
        if (entry.path().filename().string().starts_with('.')) {
            contents.hidden.push_back(name);
        } else if (entry.is_directory(ignored)) {
            if (std::filesystem::equivalent(entry, contents.results, ignored)) {
                contents.with_results.push_back(name);
            } else if (contents.visited.insert(std::filesystem::canonical(entry, ignored)).second) {
                collect(entry, contents);
            } else {
                contents.repeated.push_back(name);
            }
        } else if (has_audio_extension(entry.path()) || holds_audio(entry.path())) {
            // By its name too, so that a damaged recording is an error and not passed over.
            contents.recordings.push_back(entry.path());
        } else {
            contents.not_audio.push_back(name);
        }
    }
}

std::string left_out(std::span<const std::string> names, std::string_view reason) {
    constexpr std::size_t most_named = 5;
    if (names.empty()) return "";
    return fmt::format("; left out {} {} ({}{})", names.size(), reason,
                       fmt::join(names.first(std::min(names.size(), most_named)), ", "),
                       names.size() > most_named ? ", ..." : "");
}

}  // namespace

Listing recordings_at(const std::string& path, const std::string& results) {
    std::error_code error;
    if (!std::filesystem::is_directory(path, error)) {
        if (error) return {.faults = {path + ": cannot read: " + error.message()}};
        return {.recordings = {path}};
    }
    FolderContents contents{{}, path, results};
    contents.visited.insert(std::filesystem::canonical(path, error));
    collect(path, contents);
    const std::string rest = left_out(contents.not_audio, "without audio") +
                             left_out(contents.hidden, "hidden") +
                             left_out(contents.repeated, "reached twice") +
                             left_out(contents.with_results, "for results");
    if (!contents.recordings.empty()) {
        note(path, fmt::format("took {} recording(s){}", contents.recordings.size(), rest));
    } else if (contents.faults.empty()) {
        contents.faults.push_back(path + ": the folder holds no audio files" + rest);
    }
    std::ranges::sort(contents.recordings);
    return {std::move(contents.recordings), std::move(contents.faults)};
}

std::vector<std::string> list_recordings(const std::vector<std::string>& paths) {
    std::vector<std::string> files;
    for (const std::string& path : paths) {
        const Listing found = recordings_at(path);
        if (!found.faults.empty()) fail(found.faults.front());
        files.insert(files.end(), found.recordings.begin(), found.recordings.end());
    }
    return files;
}

}  // namespace blanch::cli
