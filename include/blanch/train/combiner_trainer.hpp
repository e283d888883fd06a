#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "blanch/core/detail/parallel.hpp"
#include "blanch/simd/sanitize.hpp"
#include "blanch/train/detail/combiner_stream.hpp"
#include "blanch/train/detail/network_optimiser.hpp"

namespace blanch {

struct CombinerTrainerConfig {
    /// Each step sees 8 s of fresh mixtures.
    int steps = 40'000;
    std::uint64_t seed = 1;
    /// 0 for one on each core. The result does not depend on it.
    int threads = 0;
    std::function<void()> on_step = {};

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .range("steps", steps, 1, 100'000'000)
            .range("threads", threads, 0, detail::max_threads)
            .problem();
    }
};

struct TrainedCombiner {
    CombinerWeights weights{};
    /// The mean log error on mixtures with the noise recordings that training left out.
    double validation_error_db = 0;
};

/// Learns the combiner's weights from random mixtures of recordings at 16 kHz, which it keeps in
/// memory, and of synthetic noises.
class CombinerTrainer {
public:
    static constexpr double sample_rate_hz = detail::synthetic::rate_hz;

    explicit CombinerTrainer(CombinerTrainerConfig config = {})
        : config_(detail::validated(std::move(config))) {}

    /// Recordings that are silent or shorter than a second are left out.
    void add_speech(std::span<const float> samples) { keep(samples, training_.speech); }

    /// Every tenth recording, from the third, is kept for validation.
    void add_noise(std::span<const float> samples) {
        const bool validates = (training_.noise.size() + held_out_.size()) % 10 == 2;
        keep(samples, validates ? held_out_ : training_.noise);
    }

    /// `model` gives the codebooks and bases that the separators use meanwhile.
    TrainedCombiner train(const Model& model) {
        detail::Checks()
            .that(!training_.speech.empty() && !held_out_.empty(),
                  "too little data for the combiner: it needs speech and three recordings of "
                  "noise, each of a second or more")
            .also(detail::within("model", model.problem()))
            .enforce();
        Random random(config_.seed);
        training_.synthesise(random);
        detail::network::Optimiser optimiser(random);
        Batch batch(training_, model, random, config_.threads);
        for (int step = 0; step < config_.steps; ++step) {
            const double done = static_cast<double>(step) / config_.steps;
            batch.run(optimiser.weights());
            const double schedule = (std::min)({done * 50 + 0.01, 1.0, (1 - done) / 0.7});
            optimiser.step(batch.gradient(), static_cast<float>(peak_rate * schedule));
            if (config_.on_step) config_.on_step();
        }
        const std::span weights = detail::as_span(optimiser.weights());
        return {.weights = {{weights.begin(), weights.end()}},
                .validation_error_db = validate(optimiser.weights(), model)};
    }

private:
    static constexpr double peak_rate = 0.005;

    /// Streams whose gradients make one step. They take turns, since the runs that follow each
    /// other in one scene are too alike to learn from in a row.
    class Batch {
    public:
        Batch(const detail::synthetic::SoundLibrary& library, const Model& model, Random& random,
              int threads)
            : gradients_(detail::network::weight_count, streams_in_step), threads_(threads) {
            for (Index i = 0; i < turns * streams_in_step; ++i) {
                streams_.emplace_back(library, model, random.next());
            }
        }

        /// Returns the mean log error in decibels.
        double run(const Vector<float>& weights) {
            Vector<float> errors_db(streams_in_step);
            const Index first = runs_++ % turns * streams_in_step;
            const Index workers = (std::min)(detail::worker_count(threads_), streams_in_step);
            workspaces_.resize(detail::to_size(workers));
            detail::parallel_for(workers, threads_, [&](Index worker) {
                for (Index i = worker; i < streams_in_step; i += workers) {
                    errors_db[i] = streams_[detail::to_size(first + i)].run(
                        detail::as_span(weights),
                        {&gradients_(0, i), detail::network::weight_count},
                        workspaces_[detail::to_size(worker)]);
                }
            });
            return errors_db.mean();
        }

        [[nodiscard]] Vector<float> gradient() const { return gradients_.rowwise().mean(); }

    private:
        static constexpr Index streams_in_step = 16;
        static constexpr Index turns = 8;

        std::vector<detail::network::TrainingStream> streams_;
        std::vector<detail::network::TrainingStream::Workspace> workspaces_;
        Matrix<float> gradients_;
        Index runs_ = 0;
        int threads_;
    };

    static void keep(std::span<const float> samples,
                     std::vector<detail::synthetic::Recording>& shelf) {
        detail::synthetic::Recording recording(samples.size());
        detail::copy_sanitized(samples, recording.data());
        const bool is_silent = std::ranges::all_of(recording, [](float x) { return x == 0; });
        if (recording.size() < detail::synthetic::samples_in(1) || is_silent) return;
        shelf.push_back(detail::synthetic::normalised(std::move(recording)));
    }

    double validate(const Vector<float>& weights, const Model& model) {
        const int runs = std::clamp(config_.steps / 10, 40, 400);
        std::swap(training_.noise, held_out_);
        Random random(0);
        Batch batch(training_, model, random, config_.threads);
        double total_db = 0;
        for (int run = 0; run < runs; ++run) total_db += batch.run(weights);
        std::swap(training_.noise, held_out_);
        return total_db / runs;
    }

    CombinerTrainerConfig config_;
    detail::synthetic::SoundLibrary training_;
    std::vector<detail::synthetic::Recording> held_out_;
};

}  // namespace blanch
