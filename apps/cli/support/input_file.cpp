#include "support/input_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "support/messages.hpp"

namespace blanch::cli {

InputFile::InputFile(const std::string& path) : name_(path == "-" ? "standard input" : path) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored))
        fail_on(name_, "is a folder, not a recording");
    descriptor_ = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail_on_errno(name_, "cannot read");
    start_ = lseek(descriptor_, 0, SEEK_CUR);
}

InputFile::~InputFile() { close(descriptor_); }

int InputFile::read(std::span<std::uint8_t> bytes, std::int64_t position) const noexcept {
    while (true) {
        const ssize_t count =
            is_pipe() ? ::read(descriptor_, bytes.data(), bytes.size())
                      : pread(descriptor_, bytes.data(), bytes.size(), start_ + position);
        if (count >= 0) return static_cast<int>(count);
        if (errno != EINTR) return -errno;
    }
}

std::int64_t InputFile::size() const noexcept {
    return is_pipe() ? 0 : lseek(descriptor_, 0, SEEK_END) - start_;
}

}  // namespace blanch::cli
