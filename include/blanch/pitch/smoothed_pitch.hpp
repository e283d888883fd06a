#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>

#include "blanch/pitch/low_band_evidence.hpp"
#include "blanch/pitch/pitch_hmm.hpp"
#include "blanch/pitch/pitch_refinement.hpp"
#include "blanch/pitch/voice_prior.hpp"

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

    /// Each call's samples are one hop on from the last one's.
    PitchFrame estimate(std::span<const T> samples) noexcept {
        if (evidence_.update(samples.last(pitch_hop), log_odds_)) {
            prior_.add_to(log_odds_, evidence_.energy());
        }
        // Frames overlap, and each sample should count once.
        Eigen::Map<Spectrum<T>>(log_odds_.data(), std::ssize(log_odds_)) *=
            T(pitch_hop) / static_cast<T>(frame_size_);
        const auto [point, voicing] = hmm_.update(log_odds_);
        prior_.learn(point, voicing);
        if (voicing <= 0.5) return {.voicing = voicing};
        return {.f0_hz = refined(samples.first(to_size(frame_size_)), scale_.hz(point)),
                .voicing = voicing};
    }

    void reset() noexcept {
        evidence_.reset();
        prior_.reset();
        hmm_.reset();
    }

private:
    /// With a whitener's 32 ms, the tracker answers within 120 ms.
    static constexpr int delay_frames = 8;

    static double refined(std::span<const T> frame, double hz) noexcept {
        const double energy = std::transform_reduce(frame.begin(), frame.end(), 0.0, std::plus(),
                                                    [](double sample) { return sample * sample; });
        if (energy == 0) return hz;
        const double pitch = hz / pitch_rate_hz;
        const double reach = PitchScale::widest_step * pitch;
        const auto max_order =
            static_cast<std::size_t>(std::clamp<double>(0.49 / pitch, 1, pitch_harmonics));
        const auto most_probable_order = [&](const ProbedEnergies& energies) {
            std::array<float, pitch_harmonics> log_odds{};
            for (std::size_t a = 0; a < max_order; ++a) {
                const double share = periodic_share * (std::ranges::max)(energies[a]) / energy;
                const Pack<float, 1> lane = static_cast<float>(share);
                log_odds[a] = log_bayes_factor<3>(lane, a + 1, frame.size()).value;
            }
            const auto tried = std::span(log_odds).first(max_order);
            return 1 + to_size(std::ranges::max_element(tried) - tried.begin());
        };
        return pitch_rate_hz * refine_pitch(frame, pitch, reach, max_order, most_probable_order);
    }

    PitchScale scale_;
    int frame_size_;
    LowBandEvidence<T> evidence_;
    VoicePrior<T> prior_;
    PitchHmm<T> hmm_;
    AlignedVector<T> log_odds_;
};

}  // namespace blanch::detail
