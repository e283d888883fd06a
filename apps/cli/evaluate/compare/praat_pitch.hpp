#pragma once

// Praat's pitch analysis, through its command line.

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "blanch/pitch/pitch_config.hpp"
#include "support/temporary_file.hpp"

namespace blanch::cli {

/// What is not here has Praat's standard value.
struct PraatSetting {
    std::string method;  ///< "ac" for autocorrelation, "cc" for cross-correlation
    int min_hz;
    int max_hz;
    double silence_threshold;
    double voicing_threshold;

    [[nodiscard]] std::string text() const {
        return fmt::format("{}, {}-{} Hz, silence {}, voicing {}", method, min_hz, max_hz,
                           silence_threshold, voicing_threshold);
    }
};

/// A track for each setting, with a frame every 10 ms.
inline std::vector<std::vector<PitchFrame>> praat_tracks(std::span<const float> signal, int rate_hz,
                                                         std::span<const PraatSetting> settings) {
    const std::string stem =
        std::filesystem::temp_directory_path() / fmt::format("compare_pitch_{}", getpid());
    const TemporaryFile sound(stem + ".raw");
    const TemporaryFile script(stem + ".praat");
    for (const TemporaryFile* file : {&sound, &script}) {
        if (close(file->create()) != 0) fail(fmt::format("cannot create {}", file->path()));
    }
    const float peak = std::abs(std::ranges::max(signal, {}, [](float x) { return std::abs(x); }));
    std::vector<std::int16_t> samples;
    for (const float sample : signal) {
        samples.push_back(static_cast<std::int16_t>(std::lround(sample / peak * 32767)));
    }
    std::ofstream(sound.path(), std::ios::binary)
        .write(reinterpret_cast<const char*>(samples.data()), 2 * std::ssize(samples));

    const std::size_t frames =
        signal.size() * detail::pitch_frames_per_s / detail::to_size(rate_hz);
    std::string text = fmt::format(
        "sound = Read Sound from raw 16-bit Little Endian file: \"{}\"\n"
        "Override sampling frequency: {}\n",
        sound.path(), rate_hz);
    for (const PraatSetting& setting : settings) {
        text += fmt::format(
            "selectObject: sound\n"
            "To Pitch ({}): 0.01, {}, 15, \"no\", {}, {}, 0.01, 0.35, 0.14, {}\n"
            "hz# = List values at times: (to# ({}) - 1) / 100, \"Hertz\", \"nearest\"\n"
            "appendInfoLine: hz#\n",
            setting.method, setting.min_hz, setting.silence_threshold, setting.voicing_threshold,
            setting.max_hz, frames);
    }
    std::ofstream(script.path()) << text;

    const std::string command = fmt::format("praat_nogui --run '{}'", script.path());
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(popen(command.c_str(), "r"),
                                                                 pclose);
    std::vector<std::vector<PitchFrame>> tracks(settings.size(), std::vector<PitchFrame>(frames));
    for (std::vector<PitchFrame>& track : tracks) {
        for (PitchFrame& frame : track) {
            std::array<char, 32> word{};
            if (!output || std::fscanf(output.get(), "%31s", word.data()) != 1) {
                fail("praat_nogui gave no pitch; is Praat installed?");
            }
            frame.f0_hz = std::strtod(word.data(), nullptr);  // Zero for "--undefined--"
        }
    }
    return tracks;
}

}  // namespace blanch::cli
