#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace blanch::cli {

/// An open file or pipe, or standard input for `-`.
class InputFile {
public:
    explicit InputFile(const std::string& path);
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;
    ~InputFile();

    /// Returns the count, 0 at the end, or minus `errno`. A pipe ignores the position.
    [[nodiscard]] int read(std::span<std::uint8_t> bytes, std::int64_t position) const noexcept;

    /// In bytes; 0 for a pipe.
    [[nodiscard]] std::int64_t size() const noexcept;

    /// The path as given, or "standard input".
    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] bool is_pipe() const noexcept { return start_ < 0; }

private:
    std::string name_;
    int descriptor_ = -1;
    std::int64_t start_ = 0;  // Standard input may have been read from before.
};

}  // namespace blanch::cli
