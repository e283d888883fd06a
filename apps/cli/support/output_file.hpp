#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/temporary_file.hpp"

namespace blanch::cli {

/// Fails if an output is one of the inputs or another output, also through a link or a
/// redirection. Empty paths are skipped.
void require_distinct(const std::vector<std::string>& inputs,
                      const std::vector<std::string>& outputs);

/// Whether the path is `-`, or another name of what standard output writes to.
bool is_standard_output(const std::string& path);

/// The extension with its dot, in lower case.
std::string extension_of(const std::string& path);

/// A result that appears whole or not at all: it is written beside its place and renamed by
/// `commit()`, so a failure or an interrupt leaves an older file as it was. Standard output (`-`),
/// names such as `/dev/stdout`, devices and FIFOs are written directly. Open it before the work, so
/// that a bad path fails early.
class OutputFile {
public:
    explicit OutputFile(const std::string& path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    /// Not buffered: pass large pieces.
    void write(std::string_view bytes);

    /// Moves as `lseek` does, and returns the new position. Not for streams.
    long long seek(long long offset, int whence);

    /// Not for streams.
    void truncate(long long bytes);

    /// With several outputs, write them all before committing any.
    void commit();

    /// The path as given, or "standard output".
    [[nodiscard]] const std::string& name() const noexcept { return name_; }
    [[nodiscard]] bool is_stream() const noexcept { return !temporary_; }

private:
    std::string name_;
    std::string target_;
    std::optional<TemporaryFile> temporary_;
    bool is_replacement_ = false;
    int descriptor_ = -1;
};

/// Fails if the path has an audio file's name or content. `result` is what would be written there,
/// such as "a table".
void require_no_recording(const std::string& path, std::string_view result);

/// Fails unless a side output is a stream or has this extension, so that a slip in the order of
/// the arguments overwrites nothing else.
void require_extension(const OutputFile& file, const std::string& extension);

}  // namespace blanch::cli
