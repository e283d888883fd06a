#pragma once

#include <atomic>
#include <string>

namespace blanch::cli {

/// A name whose file is removed on destruction, or when a signal ends the program.
class TemporaryFile {
public:
    explicit TemporaryFile(std::string path);
    TemporaryFile(const TemporaryFile&) = delete;
    TemporaryFile& operator=(const TemporaryFile&) = delete;
    ~TemporaryFile();

    [[nodiscard]] const char* path() const noexcept { return path_.c_str(); }

private:
    std::string path_;
    std::atomic<const char*>* slot_;
};

}  // namespace blanch::cli
