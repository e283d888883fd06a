#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace blanch {

/// SplitMix64 (Steele, Lea and Flood, 2014), with its own distributions: those of `<random>`
/// differ between standard libraries.
class Random {
public:
    explicit constexpr Random(std::uint64_t seed) noexcept : state_(seed) {}

    constexpr std::uint64_t next() noexcept {
        std::uint64_t bits = state_ += 0x9e3779b97f4a7c15U;
        bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
        bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
        return bits ^ (bits >> 31U);
    }

    /// Uniform on (0, 1]. Never zero, which a multiplicative update could not leave.
    constexpr double uniform() noexcept {
        return static_cast<double>(static_cast<std::int64_t>(next() >> 11U) + 1) * 0x1p-53;
    }

    constexpr double uniform(double low, double high) noexcept {
        return low + (high - low) * uniform();
    }

    /// Uniform on 0 to `count` - 1.
    template <class Count>
    constexpr Count below(Count count) noexcept {
        return static_cast<Count>(next() % static_cast<std::uint64_t>(count));
    }

    constexpr bool chance(double probability) noexcept { return uniform() <= probability; }

    /// Zero mean and unit variance.
    double gaussian() noexcept {
        const double radius = std::sqrt(-2 * std::log(uniform()));
        return radius * std::cos(2 * std::numbers::pi * uniform());
    }

private:
    std::uint64_t state_;
};

}  // namespace blanch
