#include "jobs/file_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <map>

#include "support/audio_format.hpp"
#include "support/demuxer.hpp"
#include "support/messages.hpp"
#include "support/recording_list.hpp"

namespace blanch::cli {
namespace {

namespace fs = std::filesystem;

FilePair only_pair(const std::vector<std::string>& paths) {
    std::error_code ignored;
    if (paths.empty()) throw UsageError("IN and OUT are required, or IN... and --out-dir DIR");
    if (paths.size() > 2) throw UsageError("several inputs need --out-dir DIR in place of OUT");
    if (paths[0] != "-" && fs::is_directory(paths[0], ignored)) {
        fail_on(paths[0], "is a folder, which needs --out-dir DIR in place of OUT");
    }
    if (paths.size() == 1) throw UsageError("OUT is required, or --out-dir DIR");
    if (paths[1] != "-" && fs::is_directory(paths[1], ignored)) {
        fail_on(paths[1], "is a folder; to write into it, give it as --out-dir");
    }
    return {paths[0], paths[1]};
}

/// Audio keeps a lossless format. A lossy one would lose more, and most of a whitened signal.
fs::path result_name(fs::path name, const std::string& format) {
    if (format.empty() && has_lossless_extension(name)) return name;
    // "take.1" is no "take" in the format "1".
    const std::string extension = name.extension();
    const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
    if (std::ranges::any_of(extension, is_letter)) name.replace_extension();
    return name += "." + (format.empty() ? "wav" : format);
}

fs::path folder_of(const std::string& path) { return fs::absolute(path).parent_path(); }

/// A shell spells a pattern's folder in one way, and sorts the matches. Locales agree on the order
/// of two small letters.
bool could_be_from_a_shell(const FilePair& pair) {
    const auto [in, out] = std::ranges::mismatch(pair.input, pair.output);
    const bool is_unsorted = in != pair.input.end() && out != pair.output.end() && 'a' <= *out &&
                             *out < *in && *in <= 'z';
    return !is_unsorted && fs::path(pair.input).parent_path().native() ==
                               fs::path(pair.output).parent_path().native();
}

/// Whether no third file of the folder starts and ends with all that the two names share.
bool is_all_that_a_pattern_matches(const FilePair& pair) {
    const std::string first = fs::path(pair.input).filename();
    const std::string second = fs::path(pair.output).filename();
    const auto [first_rest, second_rest] = std::ranges::mismatch(first, second);
    const auto last_difference = std::mismatch(first.rbegin(), std::reverse_iterator(first_rest),
                                               second.rbegin(), std::reverse_iterator(second_rest));
    const std::string start(first.begin(), first_rest);
    const std::string end(last_difference.first.base(), first.end());
    int matches = 0;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder_of(pair.input), ignored)) {
        const std::string name = entry.path().filename();
        const bool is_hidden = start.empty() && name.starts_with('.');
        if (is_hidden || !name.starts_with(start)) continue;
        if (name.substr(start.size()).ends_with(end)) ++matches;
    }
    return matches == 2;
}

/// Whether a file's first line is a label, as `blanch detect` writes them. It may have none.
bool holds_labels(const std::string& path) {
    std::ifstream file(path);
    double start_s = 0;
    double end_s = 0;
    return file.peek() == EOF ||
           (file >> start_s && file.get() == '\t' && file >> end_s && file.get() == '\t');
}

/// The user has not named the result, so a recording or a transcript of that name is an original.
void require_no_original(const std::string& path) {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) return;
    const bool is_text = path.ends_with(".txt");
    if (is_text ? holds_labels(path) : !has_audio_extension(path) || !holds_original_audio(path))
        return;
    fail_on(path, fmt::format("a result would replace this {}; choose another --out-dir",
                              is_text ? "text" : "recording"));
}

void require_own_names(const std::vector<FilePair>& pairs) {
    std::map<std::string, std::string> sources;
    for (const FilePair& pair : pairs) {
        const auto [first, is_new] = sources.try_emplace(pair.output, pair.input);
        if (!is_new) {
            fail_on(pair.output, fmt::format("would be the result of both {} and {}", first->second,
                                             pair.input));
        }
        require_no_original(pair.output);
    }
}

void require_usable_options(const FileOptions& files, const fs::path& out_dir) {
    if (out_dir.empty()) throw UsageError("--out-dir: the name is empty");
    if (files.paths.empty()) throw UsageError("--out-dir needs recordings or folders");
    if (out_dir == "-" || std::ranges::count(files.paths, "-") > 0) {
        throw UsageError("--out-dir works on files, not on standard input or output");
    }
    if (files.format.empty()) return;
    if (const Problem problem = bits_problem("." + files.format, files.bits)) {
        throw UsageError(*problem);
    }
}

}  // namespace

FilePlan plan_files(const FileOptions& files) {
    if (!files.out_dir) return {.pairs = {only_pair(files.paths)}};
    const fs::path out_dir = *files.out_dir;
    require_usable_options(files, out_dir);
    FilePlan plan;
    for (const std::string& path : files.paths) {
        const Listing found = recordings_at(path, out_dir);
        plan.faults.insert(plan.faults.end(), found.faults.begin(), found.faults.end());
        for (const fs::path recording : found.recordings) {
            const fs::path name =
                recording == path ? recording.filename() : recording.lexically_relative(path);
            plan.pairs.push_back({recording, out_dir / result_name(name, files.format)});
        }
    }
    require_own_names(plan.pairs);
    return plan;
}

void require_no_second_input(const FilePair& pair) {
    if (pair.input != "-" && !pair.input.empty() && could_be_from_a_shell(pair) &&
        holds_original_audio(pair.output) && is_all_that_a_pattern_matches(pair)) {
        fail_on(pair.output,
                "is a recording, not an earlier result; give --out-dir DIR if both files are "
                "inputs, or write ./ before its name to replace it");
    }
}

}  // namespace blanch::cli
