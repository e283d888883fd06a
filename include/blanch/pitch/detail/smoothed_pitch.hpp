#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>

#include "blanch/pitch/detail/low_band_evidence.hpp"
#include "blanch/pitch/detail/pitch_hmm.hpp"
#include "blanch/pitch/detail/pitch_refinement.hpp"
#include "blanch/pitch/detail/voice_prior.hpp"

namespace blanch::detail {

/// The default method: gather each frame's evidence, weigh it with what the voice has done so far,
/// decide with some hindsight, and refine the pitch on the whole band.
template <Sample T>
class SmoothedPitch {
public:
    explicit SmoothedPitch(const PitchConfig& config)
        : scale_(config),
          frame_size_(pitch_frame_size(config, pitch_rate_hz)),
          evidence_(config, scale_),
          prior_(scale_),
          hmm_(scale_, to_size(delay_frames - evidence_.delay_frames())),
          log_odds_(scale_.size) {}

    /// How many samples `estimate` needs before the moment that it describes, and after.
    [[nodiscard]] int past() const noexcept { return frame_size_ / 2; }
    [[nodiscard]] int future() const noexcept { return delay_frames * pitch_hop; }

    /// The same samples after whitening and before, one hop on from the last call's.
    PitchFrame estimate(std::span<const T> whitened, std::span<const T> plain) noexcept {
        if (evidence_.update(whitened.last(pitch_hop), log_odds_)) {
            prior_.add_to(log_odds_, evidence_.energy());
        }
        // Frames overlap, and each sample should count once.
        Eigen::Map<Spectrum<T>>(log_odds_.data(), std::ssize(log_odds_)) *=
            T(pitch_hop) / static_cast<T>(frame_size_);
        const auto [point, voicing] = hmm_.update(log_odds_);
        prior_.learn(point, voicing);
        if (voicing <= 0.5) return {.voicing = voicing};

        // The whitener notches out a held note, and the notches' movement shakes its pitch: the
        // plain samples serve where harmonics explain them better.
        Fit first = fit(whitened, point);
        Fit second = fit(plain, point);
        Fit& better = second.log_odds > first.log_odds ? second : first;
        const double f0_hz = better.order > 0 ? pitch_rate_hz * better.probes.refine(better.order)
                                              : scale_.hz(point);
        return {.f0_hz = f0_hz, .voicing = voicing};
    }

    void reset() noexcept {
        evidence_.reset();
        prior_.reset();
        hmm_.reset();
    }

private:
    /// With a whitener's 32 ms, the tracker answers within 120 ms.
    static constexpr int delay_frames = 8;

    /// The most probable number of harmonics near a pitch; none for a silent frame.
    struct Fit {
        PitchProbes<T> probes;
        std::size_t order = 0;
        float log_odds = std::numeric_limits<float>::lowest();
    };

    [[nodiscard]] Fit fit(std::span<const T> samples, std::size_t point) const noexcept {
        const std::span<const T> frame = samples.first(to_size(frame_size_));
        const double pitch = scale_.hz(point) / pitch_rate_hz;
        const auto max_order =
            static_cast<std::size_t>(std::clamp<double>(0.49 / pitch, 1, pitch_harmonics));
        Fit best{{frame, pitch, PitchScale::widest_step * pitch, max_order}};
        const double energy = energy_of(frame);
        for (std::size_t order = 1; energy > 0 && order <= max_order; ++order) {
            const auto share =
                static_cast<float>(periodic_share * best.probes.fitted_energy(order) / energy);
            const float log_odds = LogBayesFactor<float, 3>(order, frame.size()).of(share);
            if (log_odds <= best.log_odds) continue;
            best.order = order;
            best.log_odds = log_odds;
        }
        return best;
    }

    PitchScale scale_;
    int frame_size_;
    LowBandEvidence<T> evidence_;
    VoicePrior<T> prior_;
    PitchHmm<T> hmm_;
    AlignedVector<T> log_odds_;
};

}  // namespace blanch::detail
