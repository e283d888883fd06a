// What an audio thread feels: the worst call, denormal input, and a stream ten hours old.

#include <algorithm>
#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/enhancer.hpp"
#include "blanch/par_nmf_prewhitener.hpp"
#include "blanch/pitch/par_nmf_pitch_tracker.hpp"
#include "support/audio.hpp"
#include "support/suite.hpp"

namespace blanch::bench {
namespace {

constexpr int rate_hz = 16000;
constexpr std::size_t block_size = 64;
constexpr int loop_s = 12;

/// Takes a block, and tells whether it completed a frame.
using Callback = std::function<bool(std::span<const float>)>;
using Factory = std::function<Callback()>;

template <class Processor>
Callback callback_of(const Processor& prototype) {
    if constexpr (AudioProcessor<Processor>) {
        return [processor = prototype, out = std::vector<float>(block_size),
                position = std::size_t{0}](std::span<const float> block) mutable {
            processor.process(block, out);
            keep(out.data());
            return (position += block.size()) % detail::to_size(processor.framing().hop_size) == 0;
        };
    } else {
        return [processor = prototype](std::span<const float> block) mutable {
            bool completed = false;
            processor.process(block, [&](const auto& frame) {
                keep(&frame);
                completed = true;
            });
            return completed;
        };
    }
}

/// Calls `on_block` for each block of `audio`, looped for this long.
template <class OnBlock>
void play(std::span<const float> audio, int seconds, const OnBlock& on_block) {
    for (std::size_t done = 0; done < detail::to_size(Index{seconds} * rate_hz);
         done += block_size) {
        on_block(audio.subspan(done % audio.size(), block_size));
    }
}

/// The wall-clock time of each call that completes a frame, over ten minutes.
std::vector<double> frame_call_seconds(const Callback& callback) {
    std::vector<double> seconds;
    play(noisy_speech(rate_hz, loop_s), 600, [&](std::span<const float> block) {
        const auto start = std::chrono::steady_clock::now();
        const bool completed = callback(block);
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        if (completed) seconds.push_back(taken.count());
    });
    return seconds;
}

void add_cost(const std::string& work, const std::string& ours, const std::string& usual,
              double target) {
    add_ratio(
        {.work = work, .ours = ours, .peers = {usual}, .target = target, .bound = Bound::at_most});
}

/// Each call counts with its best time in `runs` runs on the same audio. One run includes the
/// machine's interrupts; several leave only the cost that comes from the audio.
void add_worst_call(const std::string& title, const Factory& make, int runs) {
    const std::string basis = runs == 1 ? "one run" : "each call's best of " + std::to_string(runs);
    const std::string name = "realtime/worst call/" + title + "/" + basis;
    add_measurement(name, [=] {
        std::vector<double> seconds = frame_call_seconds(make());
        for (int run = 1; run < runs; ++run) {
            std::ranges::transform(seconds, frame_call_seconds(make()), seconds.begin(),
                                   std::ranges::min);
        }
        std::ranges::sort(seconds);
        record(name + "/their median", seconds[seconds.size() / 2]);
        return seconds[seconds.size() * 999 / 1000];
    });
    add_cost(title + ": 99.9th percentile of the 64-sample calls that complete a frame, " + basis,
             name, name + "/their median", 3);
}

/// Times one loop of the audio at this gain, on a stream that has already run for `age_s`.
std::string add_stream(const std::string& name, const Factory& make, float gain, int age_s) {
    add(name, [=] {
        std::vector<float> audio = noisy_speech(rate_hz, loop_s);
        const Callback callback = make();
        play(audio, age_s, callback);
        for (float& sample : audio) sample *= gain;
        return [=] { play(audio, loop_s, callback); };
    });
    return name;
}

enum class Ageing { skip, ten_hours };

void add_rows(const std::string& title, Ageing ageing, const Factory& make) {
    for (const int runs : {1, 3}) add_worst_call(title, make, runs);
    const std::string prefix = "realtime/stream/" + title;
    const std::string usual = add_stream(prefix + "/a new stream, usual level", make, 1, loop_s);
    add_cost(title + ": denormal input", add_stream(prefix + "/denormal", make, 1e-38F, loop_s),
             usual, 1.1);
    if (ageing == Ageing::skip) return;
    add_cost(title + ": after ten hours", add_stream(prefix + "/aged", make, 1, 36'000), usual,
             1.1);
}

const Area realtime([] {
    add_rows("Whitener", Ageing::ten_hours,
             [] { return callback_of(ParNmfPrewhitener<float>({rate_hz})); });
    add_rows("Noise estimator", Ageing::ten_hours,
             [] { return callback_of(AdaptiveNmfNoiseEstimator<float>({rate_hz})); });
    add_rows("Enhancer", Ageing::skip,
             [] { return callback_of(Enhancer(AdaptiveNmfNoiseEstimator<float>({rate_hz}))); });
    add_rows("Pitch tracker", Ageing::skip,
             [] { return callback_of(ParNmfPitchTracker<float>({rate_hz})); });
    add_rows("Paper whitener", Ageing::skip, [] {
        return callback_of(ParNmfPrewhitener<float>({rate_hz, Preset::paper}));
    });
});

}  // namespace
}  // namespace blanch::bench
