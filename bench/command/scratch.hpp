#pragma once

// Where the command's benchmarks keep their files, and what it prints.

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <span>
#include <string>

#include "support/audio_writer.hpp"

namespace blanch::bench {

/// A path in a folder that goes when the program ends.
inline std::string scratch(const std::string& name) {
    static const struct Folder {
        std::filesystem::path path =
            std::filesystem::temp_directory_path() / ("blanch-bench-" + std::to_string(getpid()));
        Folder() { std::filesystem::create_directory(path); }
        ~Folder() {
            std::error_code ignored;
            std::filesystem::remove_all(path, ignored);
        }
    } folder;
    return folder.path / name;
}

/// Rounds the samples in place to the file's 16 bits.
inline void write_wav(const std::string& path, std::span<float> samples, int rate_hz) {
    cli::AudioWriter file(path, {.sample_rate_hz = rate_hz, .channels = 1}, 16);
    file.write(std::array{samples});
    file.commit();
}

/// While it lasts, what goes to a descriptor stays out of our table.
class Muted {
public:
    explicit Muted(int descriptor) : descriptor_(descriptor), screen_(dup(descriptor)) {
        const int file = creat(scratch("muted.txt").c_str(), 0600);
        dup2(file, descriptor_);
        close(file);
    }
    Muted(const Muted&) = delete;
    Muted& operator=(const Muted&) = delete;
    ~Muted() {
        dup2(screen_, descriptor_);
        close(screen_);
    }

private:
    int descriptor_;
    int screen_;
};

}  // namespace blanch::bench
