// Finds where faint chirps come from, beside a fan that is ten times as loud. The fan's direction
// is whitened away, so it does not draw the estimate.

#include <blanch/core/random.hpp>
#include <blanch/noise/par_nmf_estimator.hpp>
#include <blanch/spatial/direction_finder.hpp>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <span>
#include <vector>

namespace {

constexpr double rate_hz = 16000;
constexpr double metres_per_sample = blanch::speed_of_sound_in_air_m_s / rate_hz;

/// A chirp in every second from the third.
double chirps(double time_s) {
    const double age_s = time_s - std::floor(time_s);
    if (time_s < 2 || age_s > 0.1) return 0;
    return 0.01 * std::sin(2 * std::numbers::pi * (2000 + 10000 * age_s) * age_s);
}

/// Five seconds at one microphone: the chirps come from 37 degrees, and the fan is at 180.
std::vector<float> heard_at(const blanch::Microphone& at, blanch::Random& hiss) {
    const double lead_s = (0.8 * at.x_m + 0.6 * at.y_m) / blanch::speed_of_sound_in_air_m_s;
    blanch::Random fan(1);
    std::vector<float> samples(static_cast<std::size_t>(5 * rate_hz));
    const auto fan_delay = static_cast<std::size_t>(std::lround(at.x_m / metres_per_sample));
    for (std::size_t i = 0; i < samples.size(); ++i) {
        samples[i] = static_cast<float>(chirps(static_cast<double>(i) / rate_hz + lead_s) +
                                        (i < fan_delay ? 0 : 0.07 * fan.gaussian()) +
                                        0.001 * hiss.gaussian());
    }
    return samples;
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): the settings are fixed, and valid.
    constexpr double side_m = 3 * metres_per_sample;
    const std::vector<blanch::Microphone> square{
        {0, 0}, {side_m, 0}, {side_m, side_m}, {0, side_m}};

    blanch::Random hiss(2);
    std::vector<std::vector<float>> recording;
    recording.reserve(square.size());
    for (const blanch::Microphone& microphone : square)
        recording.push_back(heard_at(microphone, hiss));

    blanch::DirectionFinder finder(
        blanch::ParNmfEstimator<float>(
            {.sample_rate_hz = rate_hz, .signal = blanch::Signal::anything}),
        {.microphones = square});
    const std::vector<std::span<const float>> channels(recording.begin(), recording.end());
    for (const blanch::DirectionFrame& frame : finder.run(channels)) {
        // In the first second, the fan is still being learnt.
        if (frame.time_s < 1 || frame.strength < 0.5) continue;
        std::printf("At %.2f s, a sound comes from %.0f degrees.\n", frame.time_s,
                    frame.azimuth_deg);
    }
}
