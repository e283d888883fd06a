// A user's program. It succeeds if noise comes out white, though it holds a NaN and an infinity.

#include <bit>
#include <blanch/core/random.hpp>
#include <blanch/metrics/flatness.hpp>
#include <blanch/par_nmf_prewhitener.hpp>
#include <cstdio>
#include <vector>

int main() {  // NOLINT(bugprone-exception-escape): the settings are fixed, and valid.
    constexpr double rate_hz = 16000;
    blanch::Random random(1);
    std::vector<float> noise(32000);
    float last = 0;
    for (float& sample : noise)
        sample = last = 0.95F * last + static_cast<float>(random.gaussian());
    noise[5000] = std::bit_cast<float>(0x7fc00000U);
    noise[9000] = std::bit_cast<float>(0x7f800000U);

    const blanch::ParNmfPrewhitenerConfig config{.sample_rate_hz = rate_hz};
    if (config.problem() || !blanch::ParNmfPrewhitenerConfig{}.problem()) return 1;
    blanch::ParNmfPrewhitener<float> whitener(config);
    const std::vector<float> white = blanch::run_aligned(whitener, noise);

    const double before = blanch::flatness<float>(noise, rate_hz);
    const double after = blanch::flatness<float>(white, rate_hz);
    std::printf("flatness %.3f before and %.3f after\n", before, after);
    for (const float sample : white) {
        if (!blanch::detail::is_finite(sample)) return 1;
    }
    return before < 0.2 && after > 0.5 && whitener.invalid_samples() == 2 ? 0 : 1;
}
