#include "support/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <charconv>
#include <filesystem>
#include <map>
#include <random>
#include <set>
#include <utility>

#include "support/audio_format.hpp"
#include "support/demuxer.hpp"
#include "support/messages.hpp"

namespace blanch::cli {
namespace {

/// The open descriptor that a path such as `/dev/fd/1` stands for.
std::optional<int> descriptor_named_by(const std::filesystem::path& path) {
    std::error_code error;
    if (!std::filesystem::equivalent(path.parent_path(), "/dev/fd", error)) return {};
    const std::string name = path.filename();
    int descriptor = -1;
    std::from_chars(name.data(), name.data() + name.size(), descriptor);
    return descriptor;
}

/// Where a write to `path` lands, even through a link to a file that does not exist yet.
std::filesystem::path final_target(const std::string& path) {
    constexpr int most_links = 40;
    std::error_code error;
    std::filesystem::path target = std::filesystem::absolute(path, error);
    for (int i = 0; i < most_links && std::filesystem::is_symlink(target, error); ++i) {
        if (descriptor_named_by(target)) return target;
        target = target.parent_path() / std::filesystem::read_symlink(target, error);
    }
    const std::filesystem::path resolved = std::filesystem::weakly_canonical(target, error);
    return error ? target : resolved;
}

/// The same text for two names of one regular file; empty for a pipe or a device.
std::string identity_of(const std::string& path, int standard_stream) {
    struct stat status {};
    if ((path == "-" ? fstat(standard_stream, &status) : stat(path.c_str(), &status)) != 0) {
        return final_target(path);
    }
    return S_ISREG(status.st_mode) ? fmt::format("{}:{}", status.st_dev, status.st_ino) : "";
}

/// Only root may give a file away, but a member of its group may keep that.
void take_owner_and_mode(int descriptor, const struct stat& old) {
    for (const uid_t owner : {old.st_uid, static_cast<uid_t>(-1)}) {
        if (fchown(descriptor, owner, old.st_gid) == 0) break;
    }
    fchmod(descriptor, old.st_mode & 0777);
}

}  // namespace

void require_distinct(const std::vector<std::string>& inputs,
                      const std::vector<std::string>& outputs) {
    std::map<std::string, std::string> read;
    for (const std::string& input : inputs) {
        if (!input.empty()) read.try_emplace(identity_of(input, STDIN_FILENO), input);
    }
    std::set<std::string> written;
    for (const std::string& output : outputs) {
        if (output.empty()) continue;
        std::string identity = identity_of(output, STDOUT_FILENO);
        // Results may share a device or a pipe, but not `-`.
        if (identity.empty() && output != "-") continue;
        if (const auto input = read.find(identity); input != read.end() && !identity.empty()) {
            fail_on(output, "the output is the same file as the input " + input->second);
        }
        if (!written.insert(std::move(identity)).second) {
            fail_on(output, "two outputs are the same file");
        }
    }
}

bool is_standard_output(const std::string& path) {
    struct stat named {};
    struct stat standard {};
    return path == "-" ||
           (stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
            named.st_dev == standard.st_dev && named.st_ino == standard.st_ino);
}

std::string extension_of(const std::string& path) {
    std::string extension = std::filesystem::path(path).extension();
    for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return extension;
}

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : path) {
    if (path.empty()) fail("the name of the output is empty");
    std::filesystem::path target = final_target(path);
    // Opening it by name would lose how the shell opened it, such as for appending.
    const std::optional<int> inherited = path == "-" ? STDOUT_FILENO : descriptor_named_by(target);
    struct stat old {};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (inherited) {
        descriptor_ = dup(*inherited);
    } else if (exists && !S_ISREG(old.st_mode)) {
        descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    } else if (exists ? access(path.c_str(), W_OK) == 0 : errno == ENOENT) {
        target_ = target;
        is_replacement_ = exists;
        thread_local std::random_device random;
        temporary_.emplace(
            target.replace_filename(fmt::format(".blanch-{:x}{:x}.part", random(), random())));
        descriptor_ = temporary_->create();
        if (exists && descriptor_ >= 0) take_owner_and_mode(descriptor_, old);
    }
    if (descriptor_ < 0) fail_on_errno(name_, "cannot write");
}

OutputFile::~OutputFile() {
    if (descriptor_ >= 0) close(descriptor_);
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the file.
void OutputFile::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) fail_on_errno(name_, "cannot write");
        if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the file.
long long OutputFile::seek(long long offset, int whence) {
    const off_t position = lseek(descriptor_, offset, whence);
    if (position < 0) fail_on_errno(name_, "cannot seek");
    return position;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the file.
void OutputFile::truncate(long long bytes) {
    if (ftruncate(descriptor_, bytes) != 0) fail_on_errno(name_, "cannot write");
}

void OutputFile::commit() {
    // Or a power cut could leave the new name without its content, and the old file gone. Some
    // file systems cannot sync.
    if (is_replacement_ && fsync(descriptor_) != 0 && errno != EINVAL) {
        fail_on_errno(name_, "cannot write");
    }
    if (close(std::exchange(descriptor_, -1)) != 0 ||
        (temporary_ && rename(temporary_->path(), target_.c_str()) != 0)) {
        fail_on_errno(name_, "cannot write");
    }
}

void require_no_recording(const std::string& path, std::string_view result) {
    if (holds_audio(path)) {
        fail_on(path, fmt::format("is a recording, which {} must not replace", result));
    }
    if (has_audio_extension(path)) {
        fail_on(path, fmt::format("is the name of an audio file, which {} is not", result));
    }
}

void require_extension(const OutputFile& file, const std::string& extension) {
    if (!file.is_stream() && extension_of(file.name()) != extension) {
        fail_on(file.name(), "the name must end in " + extension);
    }
    require_no_recording(file.name(), "this output");
}

}  // namespace blanch::cli
