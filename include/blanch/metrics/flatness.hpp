#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "blanch/metrics/scored_band.hpp"
#include "blanch/noise/periodogram_guard.hpp"
#include "blanch/simd/pack_math.hpp"
#include "blanch/spectral/stft.hpp"

namespace blanch {

/// The mean over time of spectral flatness: the geometric over the arithmetic mean of the scored
/// band. A periodogram is random, so white noise scores about 0.56; averaging the spectra first
/// brings that close to one. Silence is left out.
template <Sample T>
class FlatnessMeter {
public:
    /// Scores the average of each `average_s` seconds; 0 scores every frame alone.
    explicit FlatnessMeter(const Framing& framing, double average_s = 0)
        : guard_(detail::validated(framing).bins()), total_(Spectrum<T>::Zero(framing.bins())) {
        detail::Checks().range("average_s", average_s, 0, 3600).enforce();
        frames_per_average_ = (std::max)(std::lround(average_s / framing.hop_s()), 1L);
    }

    void add(const Spectrum<T>& periodogram) noexcept {
        if (frames_per_average_ == 1) return score(periodogram);
        total_ += periodogram;
        if (++frames_ % frames_per_average_ != 0) return;
        score(total_);
        total_.setZero();
    }

    /// Zero until a spectrum has been scored.
    [[nodiscard]] double mean() const noexcept {
        return scored_ > 0 ? sum_ / static_cast<double>(scored_) : 0;
    }

private:
    void score(const Spectrum<T>& spectrum) noexcept {
        if (!guard_.admit(spectrum)) return;
        const T* power = scored_band(guard_.floored()).data();
        const Index bins = std::ssize(scored_band(spectrum));
        const T total = detail::sum_over_packs<T>(
            bins, [=]<class P>(Index k) BLANCH_KERNEL { return P::load(power + k); });
        const T scale = static_cast<T>(bins) / total;
        const T log_total = detail::sum_over_packs<T>(bins, [=]<class P>(Index k) BLANCH_KERNEL {
            return detail::log2(P::load(power + k) * scale);
        });
        sum_ += std::exp2(static_cast<double>(log_total) / static_cast<double>(bins));
        ++scored_;
    }

    PeriodogramGuard<T> guard_;
    Spectrum<T> total_;
    std::int64_t frames_per_average_ = 1;
    std::int64_t frames_ = 0;
    std::int64_t scored_ = 0;
    double sum_ = 0;
};

/// The flatness of a whole signal, on the pipelines' frames.
template <Sample T>
double flatness(std::span<const T> signal, double sample_rate_hz, double average_s = 0) {
    const Framing framing = Framing::for_rate(sample_rate_hz);
    FlatnessMeter<T> meter(framing, average_s);
    Stft<T>(framing).process(
        signal, [&](const FrameAnalyzer<T>& frame) { meter.add(frame.periodogram()); });
    return meter.mean();
}

}  // namespace blanch
