#pragma once

#include <string>

namespace blanch::cli {

/// A new file that is removed on destruction, or when a signal ends the program. Any number may
/// exist, on any threads.
class TemporaryFile {
public:
    explicit TemporaryFile(std::string path);
    TemporaryFile(const TemporaryFile&) = delete;
    TemporaryFile& operator=(const TemporaryFile&) = delete;
    ~TemporaryFile();

    /// Creates it, and returns a descriptor for the caller to close, or -1 with `errno` set.
    [[nodiscard]] int create() const noexcept;

    [[nodiscard]] const char* path() const noexcept { return path_.c_str(); }

private:
    static void remove_all_and_die(int signal) noexcept;

    std::string path_;
    TemporaryFile* older_ = nullptr;  // All form a list that needs no allocation.
};

}  // namespace blanch::cli
