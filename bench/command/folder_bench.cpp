// `blanch enhance` on a folder of short files, from listing it to renaming the last result. Threads
// are timed by the clock on the wall, so the machine must be idle.

#include <algorithm>
#include <chrono>
#include <ctime>
#include <limits>

#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/enhancer.hpp"
#include "command/scratch.hpp"
#include "options.hpp"
#include "support/audio.hpp"
#include "support/parallel.hpp"
#include "support/suite.hpp"

namespace blanch::bench {
namespace {

constexpr int clip_rate_hz = 16000;
constexpr std::size_t clip_count = 200;
constexpr std::size_t clip_s = 3;  // A sentence

struct BestTimes {
    double cpu_s = (std::numeric_limits<double>::max)();
    double wall_s = cpu_s;

    void add(const Work& work) {
        const std::clock_t cpu_start = std::clock();
        const auto start = std::chrono::steady_clock::now();
        work();
        const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
        cpu_s = std::min(cpu_s, static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC);
        wall_s = std::min(wall_s, wall.count());
    }
};

std::vector<std::vector<float>> write_clips(const std::string& folder) {
    constexpr std::size_t length = clip_s * clip_rate_hz;
    constexpr std::size_t different = 20;
    const std::vector<float> speech = noisy_speech(clip_rate_hz, different * clip_s);
    std::filesystem::create_directory(folder);
    std::vector<std::vector<float>> clips;
    for (std::size_t i = 0; i < clip_count; ++i) {
        const float* start = &speech[i % different * length];
        write_wav(folder + "/" + std::to_string(i) + ".wav",
                  clips.emplace_back(start, start + length), clip_rate_hz);
    }
    return clips;
}

double measure_folder() {
    const cli::FileOptions files{.paths = {scratch("clips")}, .out_dir = scratch("clean")};
    const std::vector<std::vector<float>> clips = write_clips(files.paths[0]);
    Enhancer enhancer(AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = clip_rate_hz}));
    const Muted notes(STDERR_FILENO);
    std::array<BestTimes, 2> command;
    BestTimes in_memory;
    for (int round = 0; round < 4; ++round) {
        in_memory.add([&] {
            for (const std::vector<float>& clip : clips) keep(run_aligned(enhancer, clip).data());
        });
        for (const int threads : {1, 2}) {
            std::filesystem::remove_all(scratch("clean"));
            cli::set_thread_count(threads);
            command[detail::to_size(threads - 1)].add([&] { cli::run_enhance({files}); });
        }
    }
    cli::set_thread_count(1);
    record("folder/class", in_memory.cpu_s);
    record("folder/one thread", command[0].wall_s);
    record("folder/two threads", command[1].wall_s);
    return command[0].cpu_s;
}

const Area folder_area([] {
    add_measurement("folder/command", measure_folder);
    add_ratio({.work = "`blanch enhance` on 200 files of 3 s",
               .ours = "folder/command",
               .peers = {"folder/class"},
               .target = 1.3,
               .bound = Bound::at_most});
    add_ratio({.work = "That folder on two threads",
               .ours = "folder/two threads",
               .peers = {"folder/one thread"},
               .target = 1.8});
});

}  // namespace
}  // namespace blanch::bench
