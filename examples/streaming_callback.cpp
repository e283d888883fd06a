// Whitening inside an audio callback: construct beforehand, then process whatever block arrives.

#include <algorithm>
#include <blanch/metrics/flatness.hpp>
#include <blanch/par_nmf_prewhitener.hpp>
#include <cstdio>
#include <span>
#include <vector>

#include "made_signal.hpp"

namespace {

using Whitener = blanch::ParNmfPrewhitener<float>;

// As an audio interface calls it. Nothing here allocates, locks or throws.
void on_audio(float* samples, std::size_t count, void* user_data) noexcept {
    const std::span block(samples, count);
    static_cast<Whitener*>(user_data)->process(block, block);
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): the settings are fixed, and valid.
    constexpr double rate_hz = 48000;
    Whitener whitener({.sample_rate_hz = rate_hz});
    std::printf("The output is %zu samples late.\n", whitener.latency());

    // In place of a device: blocks of 441 samples, though any length gives the same output.
    std::vector<float> audio = voice_in_rumble(rate_hz);
    for (std::size_t done = 0; done < audio.size(); done += 441) {
        on_audio(&audio[done], std::min<std::size_t>(441, audio.size() - done), &whitener);
    }

    // When the stream stops, its last samples are still inside.
    std::vector<float> tail(whitener.latency());
    whitener.flush(tail);
    audio.insert(audio.end(), tail.begin(), tail.end());

    std::printf("Flatness: %.2f\n", blanch::flatness<float>(audio, rate_hz));
}
