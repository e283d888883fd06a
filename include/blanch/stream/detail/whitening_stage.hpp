#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "blanch/lpc/whitening_filter.hpp"
#include "blanch/stream/hop_processor.hpp"
#include "blanch/stream/whitener_config.hpp"

namespace blanch::detail {

/// The `HopProcessor` stage of `Whitener`: one AR fit for each frame, and a filter for each
/// channel.
template <Sample T>
class WhiteningStage {
public:
    static constexpr int extra_hops = 0;

    WhiteningStage(const Framing& framing, int /*delay_frames*/, const WhitenerConfig& config)
        : config_(config),
          fitter_(framing, config.fitter(framing.sample_rate_hz)),
          filters_(to_size(config.channels), {model().order(), framing.hop_size}) {}

    void observe(const FrameAnalyzer<T>& /*frame*/) noexcept {}

    void estimate(const NoiseEstimate<T>& noise) noexcept {
        // Fitted to each frame's own noise, the filter would ripple and flatten faint events.
        const ArModel& fitted = fitter_.fit(noise.steady);
        const bool normalise = config_.unit_noise && fitted.variance > 0;
        const double gain = normalise ? 1 / std::sqrt(fitted.variance) : 1;
        for (WhiteningFilter<T>& filter : filters_) filter.fade_to(fitted, gain);
    }

    void rewrite(std::span<T> hop, std::size_t channel) noexcept {
        if (is_immediate()) return;
        WhiteningFilter<T>& filter = filters_[channel];
        if (channel == started_channels_) {
            filter.finish_fade();  // Only the first frame covers the first hop.
            filter.start_before(hop, model());
            ++started_channels_;
        }
        filter.process(hop, hop);
    }

    void pass_at_once(std::span<const T> in, std::span<T> out, std::size_t channel) noexcept {
        filters_[channel].process(in, out);
    }

    void reset() noexcept {
        fitter_.reset();
        for (WhiteningFilter<T>& filter : filters_) filter.reset();
        started_channels_ = 0;
    }

    [[nodiscard]] bool is_immediate() const noexcept { return config_.zero_latency; }
    [[nodiscard]] const ArModel& model() const noexcept { return fitter_.model(); }

    /// Those of the first channel are counted where it is analysed.
    [[nodiscard]] std::uint64_t invalid_in_other_channels() const noexcept {
        std::uint64_t count = 0;
        for (const auto& filter : std::span(filters_).subspan(1)) count += filter.invalid_samples();
        return count;
    }

private:
    WhitenerConfig config_;
    ArFitter<T> fitter_;
    std::vector<WhiteningFilter<T>> filters_;
    std::size_t started_channels_ = 0;
};

}  // namespace blanch::detail
