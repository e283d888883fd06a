#include "support/quantiser.hpp"

#include <algorithm>
#include <cmath>

namespace blanch::cli {

Quantiser::Quantiser(int bits, std::size_t channels) : bits_(bits), channels_(channels) {}

void Quantiser::round(std::span<float> samples, std::size_t channel) noexcept {
    const double full_scale = std::exp2(bits_ - 1);
    const double step = 1 / full_scale;
    Energies& energies = channels_[channel];
    for (float& sample : samples) {
        const auto exact = static_cast<double>(sample);
        const double rounded = std::rint(exact * full_scale) * step;
        energies.signal += exact * exact;
        energies.error += (rounded - exact) * (rounded - exact);
        sample = static_cast<float>(rounded);
    }
}

std::optional<double> Quantiser::worst_snr_db() const noexcept {
    std::optional<double> worst;
    for (const Energies& energies : channels_) {
        if (energies.error == 0) continue;
        const double snr_db = 10 * std::log10(energies.signal / energies.error);
        worst = std::min(snr_db, worst.value_or(snr_db));
    }
    return worst;
}

}  // namespace blanch::cli
