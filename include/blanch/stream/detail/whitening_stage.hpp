#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "blanch/lpc/whitening_filter.hpp"
#include "blanch/stream/detail/burst_guard.hpp"
#include "blanch/stream/hop_processor.hpp"
#include "blanch/stream/whitener_config.hpp"

namespace blanch::detail {

/// The `HopProcessor` stage of `Whitener`: one AR fit for each frame, and a filter for each
/// channel.
template <Sample T>
class WhiteningStage {
public:
    static constexpr int extra_hops = 0;

    WhiteningStage(const Framing& framing, int delay_frames, const WhitenerConfig& config)
        : config_(config),
          fitter_(framing, config.fitter(framing.sample_rate_hz)),
          filters_(to_size(config.channels), {model().order(), framing.hop_size}),
          calm_(Spectrum<T>::Zero(framing.bins())) {
        if (config.unit_noise) guard_.emplace(framing, delay_frames);
    }

    void observe(const FrameAnalyzer<T>& frame) noexcept {
        if (guard_) guard_->observe(frame.periodogram());
    }

    void estimate(const NoiseEstimate<T>& noise) noexcept {
        const ScopedFlushDenormals no_denormals;
        const Spectrum<T>& psd = psd_to_fit(noise);
        const ArModel& fitted = fitter_.fit(guard_ ? guard_->guarded(psd) : psd);
        const bool normalise = config_.unit_noise && fitted.variance > 0;
        const double gain = normalise ? 1 / std::sqrt(fitted.variance) : 1;
        for (WhiteningFilter<T>& filter : filters_) {
            filter.fade_to(fitted, gain);
            if (guard_ && guard_->sound_is_new()) filter.finish_fade();
        }
    }

    void rewrite(std::span<T> hop, std::size_t channel) noexcept {
        if (is_immediate()) return;
        if (guard_ && channel == 0) guard_->hear(hop);
        WhiteningFilter<T>& filter = filters_[channel];
        if (channel == started_channels_) {
            filter.finish_fade();  // Only the first frame covers the first hop.
            filter.start_before(hop, model());
            ++started_channels_;
        }
        filter.process(hop, hop);
    }

    void pass_at_once(std::span<const T> in, std::span<T> out, std::size_t channel) noexcept {
        if (guard_ && channel == 0) guard_->hear(in);
        filters_[channel].process(in, out);
        if (!guard_ || !guard_->expects_sound()) return;
        // No frame has seen these samples, which may be the end of a near-silence.
        for (T& sample : out) sample = std::clamp(sample, -unseen_limit, unseen_limit);
    }

    void set_floor_db(double floor_db) noexcept { fitter_.set_floor_db(floor_db); }

    void reset() noexcept {
        fitter_.reset();
        for (WhiteningFilter<T>& filter : filters_) filter.reset();
        started_channels_ = 0;
        calm_.setZero();
        if (guard_) guard_->reset();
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
    static constexpr T unseen_limit = 5;  // In deviations of the noise
    static constexpr T calm_renewal = T(0.2);
    static constexpr T calm_reach = T(1.5);

    // A filter that follows a frame's own noise ripples at the hop rate, and flattens faint events.
    // So the PSD's small changes are smoothed further, and only its large ones pass at once. The
    // published estimators, which have no quick PSD, are taken as they are.
    const Spectrum<T>& psd_to_fit(const NoiseEstimate<T>& noise) noexcept {
        if (config_.quick || &noise.quick == &noise.steady) return noise.quick;
        for_each_pack<T>(calm_.size(), [steady = noise.steady.data(),
                                        calm = calm_.data()]<class P>(Index k) BLANCH_KERNEL {
            const P now = P::load(steady + k);
            const P smoothed = P::load(calm + k) + calm_renewal * (now - P::load(calm + k));
            smaller(larger(smoothed, now * (1 / calm_reach)), now * calm_reach).store(calm + k);
        });
        return calm_;
    }

    WhitenerConfig config_;
    ArFitter<T> fitter_;
    std::vector<WhiteningFilter<T>> filters_;
    Spectrum<T> calm_;
    std::optional<BurstGuard<T>> guard_;
    std::size_t started_channels_ = 0;
};

}  // namespace blanch::detail
