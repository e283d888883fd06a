#pragma once

#include <cmath>
#include <cstdint>

#include "blanch/core/error.hpp"
#include "blanch/core/limits.hpp"
#include "blanch/core/types.hpp"

namespace blanch {

/// How a stream is cut into frames. Frame `t` starts at sample `t * hop_size`.
struct Framing {
    double sample_rate_hz = 0;
    int frame_size = 0;
    int hop_size = 0;

    /// The pipelines' framing: the even size nearest 32 ms with no prime factor above 5, at 50 %
    /// overlap. Bins are then about 31 Hz wide at any rate. With the Hann window, this is part of
    /// the model format.
    static Framing for_rate(double sample_rate_hz) {
        detail::Checks().also(rate_problem(sample_rate_hz)).enforce();
        constexpr double ideal_hop_s = 0.016;
        const double ideal_hop = ideal_hop_s * sample_rate_hz;
        int best = 1;
        for (int hop = 2; hop < 2 * ideal_hop; ++hop) {
            if (std::abs(hop - ideal_hop) < std::abs(best - ideal_hop) && is_fft_friendly(hop)) {
                best = hop;
            }
        }
        return {.sample_rate_hz = sample_rate_hz, .frame_size = 2 * best, .hop_size = best};
    }

    static constexpr bool is_fft_friendly(int size) noexcept {
        for (const int factor : {2, 3, 5}) {
            while (size > 1 && size % factor == 0) size /= factor;
        }
        return size == 1;
    }

    static Problem rate_problem(double sample_rate_hz) {
        return detail::Checks()
            .range("sample_rate_hz", sample_rate_hz, limits::min_sample_rate_hz,
                   limits::max_sample_rate_hz)
            .problem();
    }

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .also(rate_problem(sample_rate_hz))
            .range("frame_size", frame_size, limits::min_frame_size, limits::max_frame_size)
            .that(frame_size % 2 == 0,
                  "frame_size is " + std::to_string(frame_size) + ", but must be even")
            .range("hop_size", hop_size, 1, frame_size)
            .problem();
    }

    [[nodiscard]] Index bins() const noexcept { return frame_size / 2 + 1; }
    [[nodiscard]] double bin_width_hz() const noexcept { return sample_rate_hz / frame_size; }
    [[nodiscard]] double hop_s() const noexcept { return hop_size / sample_rate_hz; }

    [[nodiscard]] double frequency_hz(Index bin) const noexcept {
        return static_cast<double>(bin) * bin_width_hz();
    }

    /// The bin nearest a frequency, Nyquist at most.
    [[nodiscard]] Index nearest_bin(double hz) const noexcept {
        const auto bin = static_cast<Index>(std::llround(hz / bin_width_hz()));
        return bin < bins() ? bin : bins() - 1;
    }

    /// The time of a frame's centre.
    [[nodiscard]] double time_s(std::int64_t frame) const noexcept {
        return (static_cast<double>(frame) * hop_size + 0.5 * frame_size) / sample_rate_hz;
    }

    /// The factor for each hop that gives a recursive average this time constant.
    [[nodiscard]] double decay(double time_constant_s) const noexcept {
        return std::exp(-hop_s() / time_constant_s);
    }

    bool operator==(const Framing&) const = default;
};

}  // namespace blanch
