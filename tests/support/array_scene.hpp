#pragma once

// Plane waves on an array of microphones.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "blanch/spatial/direction_config.hpp"
#include "support/signals.hpp"

namespace blanch::test {

/// Evenly around a circle, from +x.
inline std::vector<Microphone> ring(int count, double radius_m = 0.06) {
    std::vector<Microphone> microphones;
    for (int m = 0; m < count; ++m) {
        const double angle = 2 * std::numbers::pi * m / count;
        microphones.push_back({radius_m * std::cos(angle), radius_m * std::sin(angle), 0});
    }
    return microphones;
}

inline double degrees_apart(double a, double b) { return std::abs(std::remainder(a - b, 360)); }

/// What each microphone records. At first that is only its own hiss.
template <Sample T>
struct ArrayScene {
    DirectionConfig array;
    double rate_hz;
    std::vector<std::vector<T>> channels{};

    ArrayScene(DirectionConfig config, double duration_s, double hiss = 0.01, double rate = 16000)
        : array(std::move(config)), rate_hz(rate) {
        for (std::uint64_t m = 0; m < array.microphones.size(); ++m) {
            channels.push_back(white_noise<T>(sample_at(duration_s), 100 + m, hiss));
        }
    }

    [[nodiscard]] std::size_t size() const { return channels[0].size(); }
    [[nodiscard]] std::size_t sample_at(double time_s) const {
        return static_cast<std::size_t>(std::lround(time_s * rate_hz));
    }
    [[nodiscard]] std::vector<std::span<const T>> spans() const {
        return {channels.begin(), channels.end()};
    }

    /// A distant source, at the array's elevation and speed of sound.
    ArrayScene& add(const std::vector<T>& sound, double azimuth_deg, double start_s = 0) {
        const double azimuth = azimuth_deg * std::numbers::pi / 180;
        const double elevation = array.elevation_deg * std::numbers::pi / 180;
        for (std::size_t m = 0; m < channels.size(); ++m) {
            const Microphone& at = array.microphones[m];
            const double nearer_m =
                std::cos(elevation) * (at.x_m * std::cos(azimuth) + at.y_m * std::sin(azimuth)) +
                std::sin(elevation) * at.z_m;
            add_delayed(sound, (start_s - nearer_m / array.speed_of_sound_m_s) * rate_hz,
                        channels[m]);
        }
        return *this;
    }

    /// Syllables, at this RMS level, until the end.
    ArrayScene& add_talker(double azimuth_deg, double start_s = 1, double level = 1) {
        return add(scaled(syllables<T>(size(), rate_hz), level), azimuth_deg, start_s);
    }

    /// Steady coloured noise, at about this RMS level.
    ArrayScene& add_fan(double azimuth_deg, double level = 1, std::uint64_t seed = 1) {
        return add(coloured_noise<T>(size(), seed, level / 2), azimuth_deg);
    }

private:
    // By a windowed sinc.
    static void add_delayed(const std::vector<T>& sound, double delay, std::vector<T>& out) {
        constexpr Index reach = 12;
        const auto whole = static_cast<Index>(std::floor(delay));
        for (Index shift = whole - reach + 1; shift <= whole + reach; ++shift) {
            const double x = std::numbers::pi * (static_cast<double>(shift) - delay);
            const auto tap =
                static_cast<T>((x == 0 ? 1 : std::sin(x) / x) * (1 + std::cos(x / reach)) / 2);
            const Index end = (std::min)(std::ssize(out), std::ssize(sound) + shift);
            for (Index i = (std::max<Index>)(shift, 0); i < end; ++i) {
                out[detail::to_size(i)] += tap * sound[detail::to_size(i - shift)];
            }
        }
    }
};

}  // namespace blanch::test
