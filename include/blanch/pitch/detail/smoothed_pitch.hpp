#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "blanch/models/generated/pitch_scorer.hpp"
#include "blanch/models/noise_print.hpp"
#include "blanch/pitch/detail/pitch_scorer.hpp"
#include "blanch/pitch/detail/refined_pitch.hpp"
#include "blanch/pitch/detail/sub_bass_pitch.hpp"

namespace blanch::detail {

/// The default method: score each frame's evidence, decide with some hindsight, and refine the
/// pitch on the whole band. It computes in float for either `T`.
template <Sample T>
class SmoothedPitch {
public:
    explicit SmoothedPitch(const PitchConfig& config)
        : min_hz_(config.min_hz),
          max_hz_(config.max_hz),
          first_point_(static_cast<int>(pitch_scale::point_of(min_hz_))),
          last_point_(static_cast<int>(pitch_scale::point_of(max_hz_)) + 1) {
        if (min_hz_ < SubBassPitch<T>::highest_hz) sub_bass_.emplace(min_hz_);
    }

    /// How many samples `estimate` needs before the moment that it describes, and after.
    [[nodiscard]] static constexpr int past() noexcept { return refinement_reach; }
    [[nodiscard]] static constexpr int future() noexcept { return delay_frames * pitch_hop; }

    /// The same samples after whitening and before, one hop on from the last call's.
    PitchFrame estimate(std::span<const T> whitened, std::span<const T> plain) noexcept {
        scorer_.update(newest(whitened, narrowed_[0]), newest(plain, narrowed_[1]), weights_,
                       layers_);
        const PitchBelief belief = smoother_.update(scorer_.likelihood(), scorer_.filtered());
        const auto [point, probability] = decide(belief, first_point_, last_point_);
        const double voicing = calibrated(probability, belief[no_pitch]);
        if (sub_bass_) {
            const PitchFrame note = sub_bass_->estimate(plain, past());
            if (note.f0_hz > 0) return is_in_range(note.f0_hz) ? note : PitchFrame();
        }
        if (voicing <= 0.5) return {.voicing = voicing};

        const double f0_hz = refined_pitch_hz(pitch_scale::hz_at(point), whitened, plain);
        if (!is_in_range(f0_hz)) return {};
        return {.f0_hz = f0_hz, .voicing = voicing};
    }

    void reset() noexcept {
        scorer_.reset();
        smoother_.reset();
        if (sub_bass_) sub_bass_->reset();
    }

    void set_noise_sample(const NoisePrint& print) {
        const Spectrum<float> psd = print.spectra.atoms.rowwise().sum();
        scorer_.features().set_noise_sample(
            ScaleSpectrum::levels_of(as_span(psd), print.spectra.sample_rate_hz));
    }

private:
    /// With a whitener's 32 ms, the tracker answers within 135 ms.
    static constexpr int delay_frames = 10;
    /// A pitch right on a bound is not lost to the error of its estimate.
    static constexpr double tolerance = 1.01;

    using Narrowed = std::array<float, std::same_as<T, float> ? 0 : PitchFeatures::span>;

    /// The probability that the chosen pitch is right. Against a laryngograph, the Markov model is
    /// too ready to call a frame unvoiced, too sure of its choice of pitch, and too sure overall.
    static double calibrated(double chosen, double unvoiced) noexcept {
        constexpr double unvoiced_weight = 0.7;
        constexpr double rival_weight = 4.5;
        constexpr double trust = 0.87;
        if (chosen <= 0) return 0;
        const double rivals = (std::max)(1 - chosen - unvoiced, 0.0);
        const double odds_against = (unvoiced_weight * unvoiced + rival_weight * rivals) / chosen;
        return 1 / (1 + std::pow(odds_against, trust));
    }

    [[nodiscard]] bool is_in_range(double f0_hz) const noexcept {
        return f0_hz * tolerance >= min_hz_ && f0_hz <= tolerance * max_hz_;
    }

    static PitchScorer::Samples newest(std::span<const T> samples,
                                       [[maybe_unused]] Narrowed& room) noexcept {
        if constexpr (std::same_as<T, float>) {
            return samples.template last<PitchFeatures::span>();
        } else {
            std::ranges::transform(samples.last(room.size()), room.begin(),
                                   [](T sample) { return static_cast<float>(sample); });
            return room;
        }
    }

    double min_hz_;
    double max_hz_;
    int first_point_;
    int last_point_;
    std::vector<float> weights_ = expand(generated::pitch_scorer);
    std::vector<network::ShortLayer> layers_ =
        network::short_layers(PitchScorer::shape(), weights_);
    PitchScorer scorer_{PitchScorer::Corrections{
        .sharpness = 1.3F, .bias = -0.1F, .lone_tone = 3, .sampled_tone = 3}};
    PitchSmoother smoother_{delay_frames - PitchFeatures::delay_frames};
    std::optional<SubBassPitch<T>> sub_bass_;
    std::array<Narrowed, 2> narrowed_{};
};

}  // namespace blanch::detail
