#pragma once

#include <array>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "blanch/combiner/adaptive_separator.hpp"
#include "blanch/combiner/detail/combiner.hpp"
#include "blanch/combiner/parametric_separator.hpp"
#include "blanch/noise/noise_print_fit.hpp"
#include "blanch/noise/noise_print_learner.hpp"
#include "blanch/simd/denormals.hpp"
#include "blanch/train/detail/combiner_loss.hpp"
#include "blanch/train/detail/network_gradient.hpp"
#include "blanch/train/detail/scene.hpp"
#include "blanch/train/detail/scene_planner.hpp"

namespace blanch::detail::subbands {

/// What all streams of a training run share.
struct Lesson {
    const synthetic::SoundLibrary& library;
    const Model& model;  ///< For the separators
    const network::Shape& shape;
    Signal signal;
    double sample_share;

    [[nodiscard]] GainWeights gain_weights(float noise_share, bool has_sample) const noexcept {
        constexpr float least_error = 5e-4F;
        if (signal == Signal::anything) return {1, 0.001F, least_error + 0.03F * noise_share};
        // With a sample, the error can be brought far below the noise.
        if (has_sample) return {6, 0.02F, least_error + 0.002F * noise_share};
        return {6, 0.009F, least_error + 0.04F * noise_share};
    }

    [[nodiscard]] LossWeights loss_weights(bool is_background_lively) const noexcept {
        if (signal == Signal::speech) {
            return {.noise_db = 0.026F,
                    .too_low = 0.1F,
                    .too_high = 0.1F,
                    .quick = 0.004F,
                    .presence = 0.03F,
                    .activity = 0.025F,
                    .hindsight = 0.7F};
        }
        // The few background events that are kept set a detector's threshold, so among them a
        // doubtful sound is better flattened. On a calm background there is no such doubt.
        return {.noise_db = 0.025F,
                .too_low = 0.3F,
                .too_high = is_background_lively ? 0.03F : 0.15F,
                .quick = 0.004F,
                .presence = 0.03F,
                .activity = 0.025F,
                .whitened_noise = 0.5F,
                .whitened_signal = is_background_lively ? 0.02F : 0.12F,
                .hindsight = 0.7F};
    }
};

/// A combiner at work on one scene after another, each at a random rate and behind a random
/// separator. It runs the code that users run, and records it for back-propagation.
template <Lazy = float>
class TrainingStream {
public:
    static constexpr int frames_in_run = 64;

    /// Room for one run. Streams on the same thread share one, which keeps it in the cache.
    struct Workspace {
        explicit Workspace(const network::Shape& shape) : backpropagation(shape, frames_in_run) {}

        std::vector<RecordedFrame> tape{frames_in_run};
        std::vector<SplitDft> spectra{frames_in_run};
        network::Backpropagation<> backpropagation;
    };

    TrainingStream(const Lesson& lesson, std::uint64_t seed) : lesson_(&lesson), random_(seed) {}

    /// Plays the next run of frames, and writes the gradient of its loss.
    LossTerms run(std::span<const float> weights, std::span<const float> transposed_weights,
                  std::span<float> gradient, Workspace& workspace) {
        const ScopedFlushDenormals no_denormals;
        if (runs_left_ == 0) start_scene();
        --runs_left_;
        for (int frame = 0; frame < frames_in_run; ++frame) {
            play(weights, workspace.tape[to_size(frame)]);
            workspace.backpropagation.record(frame, combiner_->activations());
        }
        gain_loss_->score(lesson_->gain_weights(scene_.noise_share(), guide_.has_value()),
                          workspace.tape, workspace.spectra);
        Loss<> loss(lesson_->loss_weights(scene_.is_lively()), workspace.tape, combiner_->bins(),
                    *gain_loss_);
        workspace.backpropagation.run(
            transposed_weights, [&](int frame, float* rows) { loss.step(frame, rows); }, gradient);
        return loss.terms();
    }

private:
    void start_scene() {
        runs_left_ =
            static_cast<int>(synthetic::log_uniform(random_, 3, random_.chance(0.9) ? 14 : 40));
        constexpr std::array rare_hops{128, 128, 128, 128, 176,
                                       192, 352, 384, 512, 720};  // 8 to 45 kHz
        const int hop = random_.chance(0.18)   ? rare_hops[random_.below(rare_hops.size())]
                        : random_.chance(0.15) ? synthetic::wide_framing.hop_size
                                               : synthetic::narrow_framing.hop_size;
        const Framing framing{.sample_rate_hz = hop / synthetic::narrow_framing.hop_s(),
                              .frame_size = 2 * hop,
                              .hop_size = hop};
        const double seconds = runs_left_ * frames_in_run * framing.hop_s();
        const bool has_sample = random_.chance(lesson_->sample_share);
        scene_.start(synthetic::ScenePlanner(lesson_->library, lesson_->signal, seconds, random_)
                         .plan(has_sample),
                     hop + 1, random_);
        combiner_.emplace(lesson_->shape, framing.bins());
        gain_loss_.emplace(framing);
        guide_.reset();
        if (has_sample) choose_guide(framing);

        // Some scenes have no separator, so that one unlike these cannot mislead the network far.
        if (random_.chance(0.1)) {
            separator_.emplace<NoSeparator>();
        } else if (random_.chance(0.5)) {
            separator_.emplace<ParametricSeparator>(lesson_->model, framing);
        } else {
            separator_.emplace<AdaptiveSeparator>(lesson_->model, framing, random_.chance(0.9));
        }
    }

    // Users' samples are of any length, and may be at the wrong level or of another noise.
    void choose_guide(const Framing& framing) {
        if (guide_bins_ != framing.bins() || random_.chance(0.94)) {
            const auto frames =
                static_cast<Index>(random_.chance(0.88) ? random_.uniform(80, 250)
                                                        : synthetic::log_uniform(random_, 2, 80));
            const double error_db = (random_.chance(0.9) ? 0.8 : 10) * random_.gaussian();
            last_print_ =
                learn_noise_print(scene_.noise_sample(frames, error_db, random_), framing);
            guide_bins_ = framing.bins();
        }
        guide_.emplace(last_print_, framing);
    }

    void play(std::span<const float> weights, RecordedFrame& record) {
        scene_.next(record.truth, random_);
        const BandFrame& frame = combiner_->observe(record.truth.mixture.data());
        const auto keep = [size = to_size(padded<float>(combiner_->bins()))](const Bins& from,
                                                                             Bins& to) {
            std::copy_n(from.begin(), size, to.begin());
        };
        keep(combiner_->steady_noise(), record.old_noise);
        const float* guide = guide_ ? guide_->update(record.truth.mixture.data()).data() : nullptr;
        const BandSplit* split =
            std::visit([&](auto& separator) { return &separator.separate(frame); }, separator_);
        record.activity = combiner_->combine(*split, weights, guide).activity;
        for (const auto factor : Factors<Bins>::members)
            keep(combiner_->factors().*factor, record.factors.*factor);
    }

    synthetic::Scene<> scene_;
    std::optional<Combiner> combiner_;
    std::optional<GainLoss<>> gain_loss_;
    std::variant<NoSeparator, ParametricSeparator, AdaptiveSeparator> separator_;
    std::optional<NoisePrintFit> guide_;
    NoisePrint last_print_;
    const Lesson* lesson_;
    Random random_;
    Index guide_bins_ = 0;  // Of `last_print_`
    int runs_left_ = 0;
};

}  // namespace blanch::detail::subbands
