#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "blanch/core/error.hpp"

namespace blanch::detail {

/// Tells when a noise sample cannot be part of a stream, being far louder than all of it.
class SampleLevelCheck {
public:
    /// Powers are means over the bins, of frames that are not silent.
    void add(double power) noexcept {
        total_ += power;
        recent_ += (power - recent_) / static_cast<double>((std::min)(++frames_, recent_frames));
        loudest_ = (std::max)(loudest_, recent_);
    }

    [[nodiscard]] Problem problem(double sample_power) const {
        if (frames_ < recent_frames) return std::nullopt;
        const double excess_db =
            10 * std::log10(sample_power * static_cast<double>(frames_) / total_);
        if (excess_db < 10 || sample_power < 2 * loudest_) return std::nullopt;
        return "the noise sample is " + to_text(std::round(excess_db)) +
               " dB louder than the whole input, so it is not this recording's noise";
    }

private:
    static constexpr std::int64_t recent_frames = 16;

    double total_ = 0;
    double recent_ = 0;
    double loudest_ = 0;
    std::int64_t frames_ = 0;
};

}  // namespace blanch::detail
