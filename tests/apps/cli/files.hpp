#pragma once

// Makes and reads files without the command's own code.

#include <sndfile.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/signals.hpp"

namespace blanch::test {

inline constexpr int float_wav = SF_FORMAT_WAV | SF_FORMAT_FLOAT;
inline constexpr int pcm_wav = SF_FORMAT_WAV | SF_FORMAT_PCM_16;

struct Audio {
    std::vector<std::vector<float>> channels;
    int rate_hz = 16000;
    int format = float_wav;
};

/// Syllables in coloured noise, well within full scale.
inline std::vector<float> noisy_speech(std::size_t count, std::uint64_t seed = 1) {
    return mixed(coloured_noise<float>(count, seed, 0.02), syllables<float>(count, 16000), 0.05);
}

inline void write_audio(const std::string& path, const Audio& audio) {
    SF_INFO info{0, audio.rate_hz, static_cast<int>(audio.channels.size()), audio.format, 0, 0};
    SNDFILE* file = sf_open(path.c_str(), SFM_WRITE, &info);
    if (file == nullptr) throw std::runtime_error(path + ": " + sf_strerror(nullptr));
    std::vector<float> interleaved;
    for (std::size_t i = 0; i < audio.channels[0].size(); ++i) {
        for (const auto& channel : audio.channels) interleaved.push_back(channel[i]);
    }
    sf_write_float(file, interleaved.data(), std::ssize(interleaved));
    sf_close(file);
}

/// An extensible WAV is reported as WAV.
inline Audio read_audio(const std::string& path) {
    SF_INFO info{};
    SNDFILE* file = sf_open(path.c_str(), SFM_READ, &info);
    if (file == nullptr) throw std::runtime_error(path + ": " + sf_strerror(nullptr));
    std::vector<float> frame(static_cast<std::size_t>(info.channels));
    Audio audio{std::vector<std::vector<float>>(frame.size()), info.samplerate, info.format};
    if ((info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_WAVEX) {
        audio.format = SF_FORMAT_WAV | (info.format & SF_FORMAT_SUBMASK);
    }
    std::vector<float> block(4096 * frame.size());
    while (const sf_count_t count = sf_read_float(file, block.data(), std::ssize(block))) {
        for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
            audio.channels[i % frame.size()].push_back(block[i]);
        }
    }
    sf_close(file);
    return audio;
}

inline std::vector<float> read_samples(const std::string& path) {
    return read_audio(path).channels[0];
}

inline std::string read_bytes(const std::string& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

inline void write_bytes(const std::string& path, const std::string& bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
}

/// The start of an endless AU stream of 16-bit samples.
inline std::string au_header(std::uint32_t rate_hz, std::uint32_t channels) {
    std::string header = ".snd";
    for (const std::uint32_t field : {24U, 0xffffffffU, 3U, rate_hz, channels}) {
        for (const int shift : {24, 16, 8, 0}) header += static_cast<char>(field >> shift);
    }
    return header;
}

/// Loud white noise as such samples.
inline std::string random_bytes(std::size_t count) {
    std::string bytes;
    for (const float value : white_noise<float>(count)) {
        bytes += static_cast<char>(static_cast<int>(20 * value));
    }
    return bytes;
}

using CsvRow = std::vector<std::string>;

/// Splits at every comma; the header is row 0.
inline std::vector<CsvRow> read_csv(const std::string& path) {
    std::vector<CsvRow> rows;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        std::istringstream fields(line + ',');
        CsvRow& row = rows.emplace_back();
        for (std::string field; std::getline(fields, field, ',');) row.push_back(field);
    }
    return rows;
}

inline float largest_difference(const std::vector<float>& a, const std::vector<float>& b) {
    if (a.size() != b.size()) throw std::runtime_error("the signals differ in length");
    float largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (!std::isfinite(a[i] - b[i])) throw std::runtime_error("a sample is not finite");
        largest = std::max(largest, std::abs(a[i] - b[i]));
    }
    return largest;
}

}  // namespace blanch::test
