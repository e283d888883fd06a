// A noise estimator of your own. With these five members it also drives Enhancer and NoiseStream.

#include <blanch/metrics/flatness.hpp>
#include <blanch/whitener.hpp>
#include <cstdio>
#include <vector>

#include "made_signal.hpp"

namespace {

/// Follows the median of each bin, which speech rarely moves, by small steps up or down.
class MedianTracker {
public:
    using Scalar = float;

    explicit MedianTracker(const blanch::Framing& framing)
        : framing_(framing), psd_(blanch::Spectrum<float>::Zero(framing.bins())) {}

    // This runs on the audio thread: it must not allocate or throw.
    void update(const blanch::Spectrum<float>& periodogram) noexcept {
        for (blanch::Index k = 0; k < psd_.size(); ++k) {
            if (periodogram[k] == 0) continue;  // A muted input says nothing about the room.
            if (psd_[k] == 0) psd_[k] = periodogram[k];
            psd_[k] *= periodogram[k] > psd_[k] ? step : 1 / step;
        }
    }

    void reset() noexcept { psd_.setZero(); }

    [[nodiscard]] const blanch::Spectrum<float>& noise_psd() const noexcept { return psd_; }
    [[nodiscard]] blanch::Framing framing() const noexcept { return framing_; }

private:
    static constexpr float step = 1.1F;

    blanch::Framing framing_;
    blanch::Spectrum<float> psd_;
};

static_assert(blanch::NoiseEstimator<MedianTracker>);

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): the settings are fixed, and valid.
    constexpr double rate_hz = 16000;
    blanch::Whitener whitener(MedianTracker(blanch::Framing::for_rate(rate_hz)));
    const std::vector<float> white = blanch::run_aligned(whitener, voice_in_rumble(rate_hz));
    std::printf("Flatness: %.2f\n", blanch::flatness<float>(white, rate_hz));
}
