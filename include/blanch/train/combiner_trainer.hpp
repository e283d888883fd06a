#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "blanch/models/builtin_combiner.hpp"
#include "blanch/simd/sanitize.hpp"
#include "blanch/train/detail/network_optimiser.hpp"
#include "blanch/train/detail/training_batch.hpp"
#include "blanch/train/training_state.hpp"

namespace blanch {

/// How well weights do on random mixtures. Lower is better.
struct CombinerScore {
    double loss = 0;          ///< What training lowers
    double log_error_db = 0;  ///< Of the noise PSD
    double residual_db = 0;   ///< The error that the gain leaves, against the mixture's power
};

struct CombinerTrainerConfig {
    /// Each step sees 25 s of fresh mixtures.
    int steps = 4'000;
    std::uint64_t seed = 1;
    /// 0 for one on each core. The result does not depend on it.
    int threads = 0;
    /// Called after each step, with that step's score. Throw to cancel.
    std::function<void(const TrainingState&, const CombinerScore&)> on_step = {};
    Signal signal = Signal::speech;
    /// Whose network is trained: `standard` or `fast`.
    Preset preset = Preset::standard;
    /// Start from random weights. That takes hours to reach the built-in ones.
    bool from_scratch = false;
    /// The greatest rate. Unless set, 0.008 from scratch and otherwise 0.001.
    std::optional<double> learning_rate = std::nullopt;
    /// With `Signal::speech`, the share of mixtures that come with a sample of their noise. Unless
    /// set, 0.8 for a model with a noise print, which will guide it, and otherwise 0.2.
    std::optional<double> sample_share = std::nullopt;

    [[nodiscard]] double peak_rate() const noexcept {
        return learning_rate.value_or(from_scratch ? 0.008 : 0.001);
    }

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .range("steps", steps, 1, 100'000'000)
            .range("threads", threads, 0, detail::max_threads)
            .that(preset != Preset::paper, "the paper preset has no combiner to train")
            .range("learning_rate", peak_rate(), 0, 0.1)
            .range("sample_share", sample_share.value_or(0), 0, 1)
            .that(!sample_share || signal == Signal::speech,
                  "a sample guides only the combiner for speech, so sample_share needs that signal")
            .problem();
    }
};

struct TrainedCombiner {
    CombinerWeights weights{};
    // On mixtures with the stretches of noise that training left out.
    CombinerScore before{};
    CombinerScore after{};
};

/// Learns a combiner's weights from random mixtures of recordings, which it keeps in memory, and of
/// synthetic sounds.
///
/// Each recording comes at 16 kHz and, if it has more than 8 kHz of band, also at 48 kHz. The
/// `add_` functions return false for one that they leave out, as silent or shorter than a second.
template <detail::Lazy>
class BasicCombinerTrainer {
public:
    using Samples = std::span<const float>;
    static constexpr double sample_rate_hz = detail::synthetic::narrow_framing.sample_rate_hz;
    static constexpr double wide_rate_hz = detail::synthetic::wide_framing.sample_rate_hz;

    explicit BasicCombinerTrainer(CombinerTrainerConfig config = {})
        : config_(detail::validated(std::move(config))),
          shape_(detail::shape_of(detail::network_of(config_.preset))) {}

    /// Voices, which either signal keeps.
    bool add_speech(Samples samples, Samples wide = {}) {
        return keep(samples, wide, library_.speech);
    }

    /// Sounds that come and go: wanted with `Signal::anything`, and noise with `Signal::speech`.
    /// A single event of less than a second is taken too, with a pause after it.
    bool add_events(Samples samples, Samples wide = {}) {
        const std::size_t second = detail::synthetic::samples_in(1);
        return keep(samples, wide, library_.events, samples.size() < second ? second : 0);
    }

    /// Backgrounds. The last twentieth of each, and a second at least, is kept for validation if
    /// the recording lasts 5 s.
    bool add_noise(Samples samples, Samples wide = {}) {
        const std::size_t second = detail::synthetic::samples_in(1);
        const std::size_t kept = samples.size() < 5 * second
                                     ? samples.size()
                                     : samples.size() - (std::max)(samples.size() / 20, second);
        const std::size_t wide_kept = (std::min)(3 * kept, wide.size());
        keep(samples.subspan(kept), wide.subspan(wide_kept), held_out_);
        return keep(samples.first(kept), wide.first(wide_kept), library_.noise);
    }

    /// `model` gives the codebooks and bases that the separators use meanwhile. Training starts
    /// from its own combiner if that has the preset's network, and otherwise from the built-in one.
    TrainedCombiner train(const Model& model) {
        detail::Checks().also(detail::within("model", model.problem())).enforce();
        Random random(config_.seed);
        const bool has_own =
            !model.combiner.empty() && model.combiner.network == detail::network_of(config_.preset);
        const Guide guide = sample_share(model) > 0.5 ? Guide::noise_print : Guide::none;
        std::vector<float> weights =
            config_.from_scratch ? detail::network::initial_weights(shape_, random)
            : has_own            ? model.combiner.values
                                 : builtin_combiner(config_.preset, config_.signal, guide).values;
        const std::vector<float> zeros(weights.size());
        return resume(model, {.weights = std::move(weights), .momentum = zeros, .squares = zeros});
    }

    /// Goes on from a state that `on_step` was given, with fresh mixtures, until `steps` in all.
    TrainedCombiner resume(const Model& model, TrainingState state) {
        check(model, state);
        Random random(config_.seed + 1 + static_cast<std::uint64_t>(state.step));
        library_.synthesise((std::min)(config_.steps / 4000.0, 1.0), random);
        const detail::subbands::Lesson lesson{library_, model, shape_, config_.signal,
                                              sample_share(model)};
        const CombinerScore before = validate(lesson, state.weights);
        detail::subbands::Batch<> batch(lesson, random, config_.threads);
        while (state.step < config_.steps) {
            const CombinerScore score = score_of(batch.run(state.weights));
            detail::network::descend(shape_, batch.gradient(), rate_at(state.step), state);
            ++state.step;
            if (config_.on_step) config_.on_step(state, score);
        }
        detail::network::round_to_steps(state.weights);
        const CombinerScore after = validate(lesson, state.weights);
        return {{std::move(state.weights), detail::network_of(config_.preset)}, before, after};
    }

private:
    static bool keep(Samples samples, Samples wide, detail::synthetic::Shelf& shelf,
                     std::size_t pause = 0) {
        const auto sanitized = [](Samples in, std::size_t zeros) {
            std::vector<float> out(in.empty() ? 0 : in.size() + zeros);
            detail::copy_sanitized(in, out.data());
            return out;
        };
        return shelf.add(sanitized(samples, pause), sanitized(wide, 3 * pause));
    }

    [[nodiscard]] double sample_share(const Model& model) const noexcept {
        if (config_.signal != Signal::speech) return 0;
        return config_.sample_share.value_or(model.noise_print ? 0.8 : 0.2);
    }

    static CombinerScore score_of(const detail::subbands::LossTerms& terms) noexcept {
        return {terms.total, terms.log_error_db, terms.error_db};
    }

    void check(const Model& model, const TrainingState& state) const {
        const bool has_events = config_.signal == Signal::anything && !library_.events.empty();
        detail::Checks()
            .that((!library_.speech.empty() || has_events) && !library_.noise.empty(),
                  "too little data for the combiner: it needs a wanted sound and a noise, each of "
                  "a second or more")
            .also(detail::within("model", model.problem()))
            .also(detail::within("the training state",
                                 state.problem(detail::network_of(config_.preset))))
            .enforce();
    }

    /// Rises, holds, and over the last 70 % falls to zero.
    [[nodiscard]] float rate_at(int step) const noexcept {
        const double done = static_cast<double>(step) / config_.steps;
        const double rise = (step + 1) / (std::min)(100.0, 0.1 * config_.steps);
        return static_cast<float>(config_.peak_rate() * (std::min)({rise, 1.0, (1 - done) / 0.7}));
    }

    // The same mixtures each time.
    CombinerScore validate(const detail::subbands::Lesson& lesson, std::span<const float> weights) {
        const int runs = std::clamp(config_.steps / 40, 2, 80);
        const bool has_held_out = !held_out_.empty();
        if (has_held_out) std::swap(library_.noise, held_out_);
        Random random(0);
        detail::subbands::Batch<> batch(lesson, random, config_.threads);
        detail::subbands::LossTerms mean;
        for (int run = 0; run < runs; ++run) mean.add(batch.run(weights), 1.0 / runs);
        if (has_held_out) std::swap(library_.noise, held_out_);
        return score_of(mean);
    }

    CombinerTrainerConfig config_;
    detail::network::Shape shape_;
    detail::synthetic::SoundLibrary library_;
    detail::synthetic::Shelf held_out_;
};

using CombinerTrainer = BasicCombinerTrainer<float>;

}  // namespace blanch
