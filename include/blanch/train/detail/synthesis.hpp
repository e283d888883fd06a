#pragma once

// What the made-up sounds of training are built from. They are at 16 kHz.

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include "blanch/core/random.hpp"
#include "blanch/core/types.hpp"
#include "blanch/simd/sums.hpp"

namespace blanch::detail::synthetic {

inline constexpr double rate_hz = 16'000;
inline constexpr double turn = 2 * std::numbers::pi;

using Samples = std::vector<float>;

/// Of each made-up recording.
inline constexpr std::size_t length = 12 * static_cast<std::size_t>(rate_hz);

inline double amplitude_of(double decibels) noexcept { return std::exp2(decibels / 6.0206); }

/// Uniform on a logarithmic scale.
inline double log_uniform(Random& random, double low, double high) noexcept {
    return low * std::pow(high / low, random.uniform());
}

/// `value` with this probability, and otherwise zero.
inline double sometimes(Random& random, double probability, double value) noexcept {
    return random.chance(probability) ? value : 0;
}

inline std::size_t samples_in(double seconds) noexcept {
    return static_cast<std::size_t>(seconds * rate_hz);
}

/// Scales to a mean power of one, unless the sound is silent.
inline Samples normalised(Samples samples) {
    const double energy = energy_of<float>(samples);
    if (energy == 0) return samples;
    const double gain = std::sqrt(static_cast<double>(samples.size()) / energy);
    for (float& sample : samples) sample = static_cast<float>(gain * sample);
    return samples;
}

/// Adds as much of `sound` as fits, from sample `at`.
inline void add_at(Samples& out, std::size_t at, const Samples& sound, double gain) noexcept {
    for (std::size_t i = 0; i < sound.size() && at + i < out.size(); ++i) {
        out[at + i] += static_cast<float>(gain) * sound[i];
    }
}

/// Of unit variance, and close enough to Gaussian: the sum of four 16-bit numbers.
inline float quick_gaussian(Random& random) noexcept {
    const std::uint64_t bits = random.next();
    const std::uint64_t total =
        (bits & 0xffffU) + (bits >> 16U & 0xffffU) + (bits >> 32U & 0xffffU) + (bits >> 48U);
    return (static_cast<float>(static_cast<int>(total)) - 131'070) * (1 / 37'837.0F);
}

inline Samples white_noise(std::size_t count, Random& random, double amplitude = 1) {
    Samples samples(count);
    for (float& sample : samples) sample = static_cast<float>(amplitude) * quick_gaussian(random);
    return samples;
}

/// Adds a sinusoid that falls by `decay_per_s` nepers each second.
inline void add_partial(std::span<float> out, double hz, double amplitude, double decay_per_s,
                        Random& random) noexcept {
    if (hz >= 0.5 * rate_hz) return;
    const std::complex<double> pole = std::exp(std::complex(-decay_per_s, turn * hz) / rate_hz);
    const std::complex<double> start = std::polar(amplitude, turn * random.uniform());
    double now = start.imag();
    double next = (start * pole).imag();
    for (float& sample : out) {
        sample += static_cast<float>(now);
        now = std::exchange(next, 2 * pole.real() * next - std::norm(pole) * now);
    }
}

/// Filters by a pair of poles.
inline void resonate(Samples& samples, double hz, double width_hz) noexcept {
    const double radius = std::exp(-std::numbers::pi * width_hz / rate_hz);
    const double pull = 2 * radius * std::cos(turn * hz / rate_hz);
    double last = 0;
    double before = 0;
    for (float& sample : samples) {
        before =
            std::exchange(last, (1 - radius) * sample + pull * last - radius * radius * before);
        sample = static_cast<float>(last);
    }
}

enum class Keep { below, above };

/// A Butterworth filter of second order.
inline void cut_off(Samples& samples, double hz, Keep keep) noexcept {
    const double cosine = std::cos(turn * hz / rate_hz);
    const double damping = std::sin(turn * hz / rate_hz) / std::numbers::sqrt2;
    const double sign = keep == Keep::below ? 1 : -1;
    const double gain = (1 - sign * cosine) / (2 + 2 * damping);
    double last = 0;
    double before = 0;
    for (float& sample : samples) {
        const double now = sample + (2 * cosine * last - (1 - damping) * before) / (1 + damping);
        sample = static_cast<float>(gain * (now + 2 * sign * last + before));
        before = std::exchange(last, now);
    }
}

/// Fades in and out by half a Hann window each.
inline void taper(Samples& samples, std::size_t rise, std::size_t fall) noexcept {
    const auto weight = [](std::size_t i, std::size_t count) {
        const float sine = std::sin(1.5708F * static_cast<float>(i) / static_cast<float>(count));
        return sine * sine;
    };
    for (std::size_t i = 0; i < (std::min)(rise, samples.size()); ++i)
        samples[i] *= weight(i, rise);
    for (std::size_t i = 0; i < (std::min)(fall, samples.size()); ++i) {
        samples[samples.size() - 1 - i] *= weight(i, fall);
    }
}

inline void decay(Samples& samples, double nepers) noexcept {
    const double step = std::exp(-nepers / static_cast<double>(samples.size()));
    double gain = 1;
    for (float& sample : samples) sample *= static_cast<float>(gain *= step);
}

/// A line through random points of unit variance, read at times that never go back.
class Drift {
public:
    Drift(double points_per_s, Random& random) noexcept
        : random_(random.next()), points_per_s_(points_per_s), next_(random_.gaussian()) {}

    double at(double time_s) noexcept {
        const double place = time_s * points_per_s_;
        for (; passed_ <= place; ++passed_) last_ = std::exchange(next_, random_.gaussian());
        return next_ + (passed_ - place) * (last_ - next_);
    }

private:
    Random random_;
    double points_per_s_;
    double next_;
    double last_ = 0;
    double passed_ = 0;
};

/// A tone with these amplitudes of harmonics. `pitch_hz(time_s)` and `level(time_s)` are read in
/// order, each millisecond.
template <class Pitch, class Level, Lazy F = float>
Samples harmonic_tone(std::size_t count, std::span<const float> amplitudes, Pitch pitch_hz,
                      Level level) {
    using Block = Eigen::Array<F, 16, 1>;
    constexpr std::size_t block = Block::SizeAtCompileTime;
    const Block ramp = Block::LinSpaced(0, block - 1);
    Samples samples(count + block);
    double phase = 0;
    for (std::size_t first = 0; first < count; first += block) {
        const double time_s = static_cast<double>(first) / rate_hz;
        const double hz = pitch_hz(time_s);
        const Block angles =
            static_cast<float>(phase) + static_cast<float>(turn * hz / rate_hz) * ramp;
        const Block twice_cosine = 2 * angles.cos();
        Block sine = angles.sin();
        Block lower = Block::Zero();
        Block total = Block::Zero();
        const auto audible = static_cast<std::size_t>(0.495 * rate_hz / hz);
        for (const float amplitude : amplitudes.first((std::min)(audible, amplitudes.size()))) {
            total += amplitude * sine;
            lower = std::exchange(sine, Block(twice_cosine * sine - lower));
        }
        Block::Map(&samples[first]) = static_cast<float>(level(time_s)) * total;
        phase = std::fmod(phase + turn * hz * block / rate_hz, turn);
    }
    samples.resize(count);
    return samples;
}

/// Amplitudes that fall as a power of the harmonic's number, and scatter about that.
inline std::vector<float> harmonic_amplitudes(int count, double slope, double scatter_db,
                                              Random& random) {
    std::vector<float> amplitudes;
    for (int number = 1; number <= count; ++number) {
        amplitudes.push_back(static_cast<float>(std::pow(number, -slope) *
                                                amplitude_of(scatter_db * random.gaussian())));
    }
    return amplitudes;
}

}  // namespace blanch::detail::synthetic
