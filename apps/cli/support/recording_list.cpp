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

struct FolderContents {
    std::vector<std::string> recordings;
    std::vector<std::string> hidden;
    std::vector<std::string> not_audio;
    std::vector<std::string> repeated;
    std::set<std::filesystem::path> visited;
};

void collect(const std::filesystem::path& folder, const std::filesystem::path& root,
             FolderContents& contents) {
    const std::set<std::filesystem::directory_entry> entries(
        std::filesystem::directory_iterator(folder), {});
    for (const std::filesystem::directory_entry& entry : entries) {
        const std::string name = entry.path().lexically_relative(root);
        std::error_code ignored;
        if (entry.path().filename().string().starts_with('.')) {
            contents.hidden.push_back(name);
        } else if (entry.is_directory(ignored)) {
            if (contents.visited.insert(std::filesystem::canonical(entry)).second) {
                collect(entry, root, contents);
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

std::vector<std::string> recordings_under(const std::string& folder) {
    FolderContents contents;
    try {
        contents.visited.insert(std::filesystem::canonical(folder));
        collect(folder, folder, contents);
    } catch (const std::filesystem::filesystem_error& error) {
        fail_on(error.path1(), "cannot list: " + error.code().message());
    }
    const std::string rest = left_out(contents.not_audio, "without audio") +
                             left_out(contents.hidden, "hidden") +
                             left_out(contents.repeated, "reached twice");
    if (contents.recordings.empty()) fail_on(folder, "the folder holds no audio files" + rest);
    note(folder, fmt::format("took {} recording(s){}", contents.recordings.size(), rest));
    std::ranges::sort(contents.recordings);
    return contents.recordings;
}

}  // namespace

std::vector<std::string> list_recordings(const std::vector<std::string>& paths) {
    std::vector<std::string> files;
    for (const std::string& path : paths) {
        std::error_code error;
        if (std::filesystem::is_directory(path, error)) {
            const std::vector<std::string> found = recordings_under(path);
            files.insert(files.end(), found.begin(), found.end());
        } else {
            if (error) fail_on(path, "cannot read: " + error.message());
            files.push_back(path);
        }
    }
    return files;
}

}  // namespace blanch::cli
