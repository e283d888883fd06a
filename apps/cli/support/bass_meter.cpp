#include "support/bass_meter.hpp"

#include <cmath>
#include <numbers>

namespace blanch::cli {

BassMeter::BassMeter(double sample_rate_hz)
    : smoothing_(1 - std::exp(-2 * std::numbers::pi * 250 / sample_rate_hz)) {}

void BassMeter::add(std::span<const float> samples) noexcept {
    constexpr double above_denormals = 1e-20;
    for (const float sample : samples) {
        double value = static_cast<double>(sample) + above_denormals;
        energy_ += value * value;
        for (double& low : lows_) {
            low += smoothing_ * (value - low);
            value += above_denormals - low;
        }
        treble_energy_ += value * value;
    }
    count_ += samples.size();
}

bool BassMeter::is_only_bass() const noexcept {
    constexpr double dither_power = 1e-8;  // -80 dBFS
    return treble_energy_ <= energy_ / 4 + dither_power * static_cast<double>(count_);
}

}  // namespace blanch::cli
