// Finds faint events in loud rumble. Once the noise is white and of variance one, a fixed threshold
// on the power is all the detector that it takes.

#include <blanch/par_nmf_prewhitener.hpp>
#include <cstdio>
#include <numeric>
#include <span>
#include <vector>

#include "made_signal.hpp"

int main() {  // NOLINT(bugprone-exception-escape): the settings are fixed, and valid.
    constexpr double rate_hz = 16000;
    constexpr std::size_t block = 800;  // 50 ms
    constexpr double threshold = 2;     // The noise alone has a power of one.

    const std::vector<float> white = blanch::whiten<float>(
        events_in_rumble(rate_hz), {.sample_rate_hz = rate_hz, .unit_noise = true});

    int events = 0;
    bool was_loud = true;  // The first block only teaches the whitener the noise.
    for (std::size_t start = 0; start + block <= white.size(); start += block) {
        const auto samples = std::span(white).subspan(start, block);
        const double power =
            std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.0) / block;
        if (power > threshold && !was_loud) {
            std::printf("An event starts at %.2f s.\n", static_cast<double>(start) / rate_hz);
            ++events;
        }
        was_loud = power > threshold;
    }
    std::printf("Found %d events.\n", events);
}
