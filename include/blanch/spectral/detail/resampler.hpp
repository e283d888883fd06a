#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>

#include "blanch/simd/aligned.hpp"
#include "blanch/simd/denormals.hpp"
#include "blanch/simd/sanitize.hpp"

namespace blanch::detail {

/// Converts a stream between any two rates with a windowed sinc, for analysis rather than
/// listening. It is flat to 0.41 of the lower rate, and at least 50 dB down from 0.59 of it.
/// Output sample `n` is the input at time `n / to_hz`; invalid samples become zero.
template <Sample T>
class Resampler {
public:
    Resampler(double from_hz, double to_hz)
        : from_(std::llround(from_hz * rate_units_per_hz)),
          to_(std::llround(to_hz * rate_units_per_hz)),
          lookahead_s_(from_ == to_ ? 0 : zero_crossings / (std::min)(from_hz, to_hz)),
          reach_(static_cast<std::size_t>(std::ceil(lookahead_s_ * from_hz - 1e-9))),
          taps_(padded<T>(2 * reach_)),
          phases_(from_ % to_ == 0 ? 1 : phases_per_output * to_ / from_ + 2),
          input_(2 * taps_ + chunk) {
        const double band = (std::min)(1.0, to_hz / from_hz);
        for (std::int64_t phase = 0; phase < phases_; ++phase) {
            const double fraction =
                phases_ == 1 ? 0
                             : (static_cast<double>(phase) + 0.5) / static_cast<double>(phases_);
            for (std::size_t i = 0; i < taps_; ++i) {
                const double offset = static_cast<double>(i + 1) - static_cast<double>(reach_);
                kernels_.push_back(
                    static_cast<T>(band * windowed_sinc(band * (offset - fraction))));
            }
        }
        reset();
    }

    /// Calls `on_block(std::span<const T>)` with the output that `in` completes.
    template <class OnBlock>
    void process(std::span<const T> in, OnBlock&& on_block) {
        while (!in.empty()) {
            const std::size_t count = (std::min)(in.size(), chunk);
            if (filled_ + count + taps_ > input_.size()) drop_used_input();
            invalid_samples_ += copy_sanitized(in.first(count), &input_[filled_]);
            in = in.subspan(count);
            if (from_ == to_) {
                on_block(std::span<const T>(input_).first(count));
                continue;
            }
            filled_ += count;
            while (start_ + 2 * reach_ <= filled_) on_block(convert());
        }
    }

    /// A whole signal, from a fresh start: the same stretch of time at the new rate.
    std::vector<T> run(std::span<const T> signal) {
        std::vector<T> out;
        const auto keep = [&](std::span<const T> block) {
            out.insert(out.end(), block.begin(), block.end());
        };
        reset();
        process(signal, keep);
        process(std::vector<T>(reach_ + 1), keep);
        const double ratio = static_cast<double>(to_) / static_cast<double>(from_);
        out.resize(to_size(std::llround(ratio * static_cast<double>(signal.size()))));
        return out;
    }

    void reset() noexcept {
        std::ranges::fill(input_, T(0));
        filled_ = reach_ > 0 ? reach_ - 1 : 0;
        start_ = 0;
        remainder_ = 0;
        invalid_samples_ = 0;
    }

    /// How far past an output sample's time the input must have come.
    [[nodiscard]] double lookahead_s() const noexcept { return lookahead_s_; }

    [[nodiscard]] std::uint64_t invalid_samples() const noexcept { return invalid_samples_; }

private:
    static constexpr double zero_crossings = 10;
    /// Taking the nearest of this many kernels leaves timing errors 55 dB below the signal.
    static constexpr std::int64_t phases_per_output = 512;
    /// Whole numbers keep the position exact over any length of stream.
    static constexpr double rate_units_per_hz = 1e6;
    static constexpr std::size_t chunk = 1024;

    static double windowed_sinc(double x) noexcept {
        if (std::abs(x) >= zero_crossings) return 0;
        const double angle = std::numbers::pi * x;
        const double hamming = 0.54 + 0.46 * std::cos(angle / zero_crossings);
        return std::abs(x) < 1e-9 ? 1 : hamming * std::sin(angle) / angle;
    }

    void drop_used_input() noexcept {
        std::copy(&input_[start_], &input_[filled_], input_.data());
        filled_ -= start_;
        start_ = 0;
    }

    std::span<const T> convert() noexcept {
        const ScopedFlushDenormals no_denormals;
        const auto stride = static_cast<std::size_t>(from_ / to_);
        const std::int64_t excess = from_ % to_;
        const double phases_per_unit = static_cast<double>(phases_) / static_cast<double>(to_);
        std::size_t count = 0;
        vectorised<T>([&]<class P>() BLANCH_KERNEL {
            for (; count < output_.size() && start_ + 2 * reach_ <= filled_; ++count) {
                const auto phase =
                    static_cast<Index>(static_cast<double>(remainder_) * phases_per_unit);
                const T* kernel = &kernels_[to_size(phase) * taps_];
                P total = T(0);
                for (std::size_t i = 0; i < taps_; i += P::lanes) {
                    total = multiply_add(P::load(kernel + i), P::load(&input_[start_ + i]), total);
                }
                output_[count] = sum(total);
                remainder_ += excess;
                const bool carry = remainder_ >= to_;
                remainder_ -= carry ? to_ : 0;
                start_ += stride + (carry ? 1 : 0);
            }
        });
        return std::span(output_).first(count);
    }

    std::int64_t from_;
    std::int64_t to_;
    double lookahead_s_;
    std::size_t reach_;  // input samples on each side of an output sample
    std::size_t taps_;   // twice that, padded with zeros to whole packs
    std::int64_t phases_;
    AlignedVector<T> kernels_;
    AlignedVector<T> input_;
    std::array<T, 256> output_{};
    std::size_t filled_ = 0;
    std::size_t start_ = 0;       // the next output's first input sample,
    std::int64_t remainder_ = 0;  // and the fraction beyond it, in parts of `to_`
    std::uint64_t invalid_samples_ = 0;
};

}  // namespace blanch::detail
