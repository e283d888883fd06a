#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace blanch::cli {

/// Tells the bass of a true LFE channel from a microphone that a file only labels as one.
class BassMeter {
public:
    explicit BassMeter(double sample_rate_hz);

    void add(std::span<const float> samples) noexcept;

    /// Whether what lies above about 250 Hz is under a quarter of the energy, or only dither.
    [[nodiscard]] bool is_only_bass() const noexcept;

private:
    double smoothing_;
    std::array<double, 2> lows_{};
    double energy_ = 0;
    double treble_energy_ = 0;
    std::uint64_t count_ = 0;
};

}  // namespace blanch::cli
