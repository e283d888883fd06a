#include "support/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <filesystem>
#include <random>
#include <utility>

#include "support/messages.hpp"

namespace blanch::cli {
namespace {

/// Where a write to `path` lands, even through a link to a file that does not exist yet.
std::filesystem::path final_target(const std::string& path) {
    constexpr int most_links = 40;
    std::error_code error;
    std::filesystem::path target = std::filesystem::absolute(path, error);
    for (int i = 0; i < most_links && std::filesystem::is_symlink(target, error); ++i) {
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

}  // namespace

void require_distinct(const std::vector<std::string>& inputs,
                      const std::vector<std::string>& outputs) {
    for (auto output = outputs.begin(); output != outputs.end(); ++output) {
        if (output->empty()) continue;
        const std::string identity = identity_of(*output, STDOUT_FILENO);
        const auto is_same = [&](const std::string& other, int standard_stream) {
            return !other.empty() && !identity.empty() &&
                   identity == identity_of(other, standard_stream);
        };
        for (const std::string& input : inputs) {
            if (is_same(input, STDIN_FILENO)) {
                fail_on(*output, "the output is the same file as the input " + input);
            }
        }
        for (auto other = outputs.begin(); other != output; ++other) {
            if (is_same(*other, STDOUT_FILENO) || (*other == "-" && *output == "-")) {
                fail_on(*output, "two outputs are the same file");
            }
        }
    }
}

std::string extension_of(const std::string& path) {
    std::string extension = std::filesystem::path(path).extension();
    for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return extension;
}

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : path) {
    if (path.empty()) fail("the name of the output is empty");
    struct stat old {};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (path == "-") {
        descriptor_ = dup(STDOUT_FILENO);
    } else if (exists && !S_ISREG(old.st_mode)) {
        descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    } else if (exists ? access(path.c_str(), W_OK) == 0 : errno == ENOENT) {
        std::filesystem::path target = final_target(path);
        target_ = target;
        std::random_device random;
        temporary_.emplace(
            target.replace_filename(fmt::format(".blanch-{:x}{:x}.part", random(), random())));
        descriptor_ = open(temporary_->path(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (exists && descriptor_ >= 0) fchmod(descriptor_, old.st_mode & 0777);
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

void OutputFile::commit() {
    if (close(std::exchange(descriptor_, -1)) != 0 ||
        (temporary_ && rename(temporary_->path(), target_.c_str()) != 0)) {
        fail_on_errno(name_, "cannot write");
    }
}

void require_extension(const OutputFile& file, const std::string& extension) {
    if (!file.is_stream() && extension_of(file.name()) != extension) {
        fail_on(file.name(), "the name must end in " + extension);
    }
}

}  // namespace blanch::cli
