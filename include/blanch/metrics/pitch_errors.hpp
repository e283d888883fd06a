#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

namespace blanch {

/// Compares estimated pitches with reference ones. Each rate is in percent, and empty while it has
/// no frames. Read them together: a tracker lowers its gross errors by calling hard frames
/// unvoiced.
class PitchErrorMeter {
public:
    /// Whether the voicing differs, or the pitch by more than a tenth.
    static bool is_wrong(double estimate_hz, double reference_hz) noexcept {
        return std::abs(estimate_hz - reference_hz) > 0.1 * reference_hz;
    }

    /// Zero means unvoiced. A frame with a negative reference is left out.
    void add(double estimate_hz, double reference_hz) noexcept {
        if (reference_hz < 0) return;
        const bool wrong = is_wrong(estimate_hz, reference_hz);
        all_.add(wrong);
        if (reference_hz > 0) voiced_.add(wrong);
        if (reference_hz > 0 && estimate_hz > 0) both_voiced_.add(wrong);
    }

    /// Of the frames voiced in both, those with the wrong pitch.
    [[nodiscard]] std::optional<double> gross_errors() const noexcept {
        return both_voiced_.percent();
    }

    /// Of the reference's voiced frames, those called unvoiced or given the wrong pitch.
    [[nodiscard]] std::optional<double> voiced_errors() const noexcept { return voiced_.percent(); }

    /// Of all frames, those with the wrong voicing or the wrong pitch.
    [[nodiscard]] std::optional<double> frame_errors() const noexcept { return all_.percent(); }

private:
    struct Tally {
        std::int64_t frames = 0;
        std::int64_t errors = 0;

        void add(bool wrong) noexcept {
            ++frames;
            errors += wrong ? 1 : 0;
        }

        [[nodiscard]] std::optional<double> percent() const noexcept {
            if (frames == 0) return std::nullopt;
            return 100 * static_cast<double>(errors) / static_cast<double>(frames);
        }
    };

    Tally all_;
    Tally voiced_;
    Tally both_voiced_;
};

}  // namespace blanch
