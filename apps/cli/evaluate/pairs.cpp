#include "evaluate/pairs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "support/messages.hpp"
#include "support/recordings.hpp"

namespace blanch::cli {
namespace {

std::map<std::string, std::string> recordings_by_name(const std::string& place) {
    std::map<std::string, std::string> paths;
    for (const std::filesystem::path path : list_recordings({place})) {
        std::filesystem::path name =
            path == place ? path.filename() : path.lexically_relative(place);
        const auto [entry, is_new] =
            paths.emplace(name.replace_extension().string(), path.string());
        if (!is_new)
            fail_on(path.string(), "has the name of " + entry->second + ", so its pair is unclear");
    }
    return paths;
}

}  // namespace

std::vector<RecordingPair> list_pairs(const std::string& clean, const std::string& noisy) {
    const auto clean_paths = recordings_by_name(clean);
    const bool are_files =
        !std::filesystem::is_directory(clean) && !std::filesystem::is_directory(noisy);
    std::vector<RecordingPair> pairs;
    for (const auto& [name, path] : recordings_by_name(noisy)) {
        const auto partner = are_files ? clean_paths.begin() : clean_paths.find(name);
        if (partner == clean_paths.end()) fail_on(path, clean + " has no recording of this name");
        pairs.push_back({name, partner->second, path});
    }
    if (pairs.size() < clean_paths.size()) {
        note(clean,
             fmt::format("left out {} without a noisy partner", clean_paths.size() - pairs.size()));
    }
    return pairs;
}

Scene load_pair(const RecordingPair& pair, int rate_hz) {
    Scene scene{load_recording(pair.clean_path, rate_hz), load_recording(pair.noisy_path, rate_hz)};
    const Index frame_size = Framing::for_rate(rate_hz).frame_size;
    const Index excess = std::ssize(scene.noise) - std::ssize(scene.speech);
    if (std::abs(excess) > frame_size) {
        fail_on(pair.noisy_path, fmt::format("is {:.3f} s {} than {}",
                                             static_cast<double>(std::abs(excess)) / rate_hz,
                                             excess > 0 ? "longer" : "shorter", pair.clean_path));
    }
    scene.speech.resize(std::min(scene.speech.size(), scene.noise.size()));
    scene.noise.resize(scene.speech.size());
    if (std::ssize(scene.speech) < frame_size ||
        std::ranges::all_of(scene.speech, [](float sample) { return sample == 0; })) {
        fail_on(pair.clean_path, "is silent, or shorter than a frame");
    }
    std::ranges::transform(scene.noise, scene.speech, scene.noise.begin(), std::minus());
    return scene;
}

}  // namespace blanch::cli
