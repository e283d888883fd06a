#include "train/combiner_stage.hpp"

#include <fmt/core.h>

#include <chrono>
#include <utility>

#include "support/messages.hpp"
#include "support/parallel.hpp"
#include "train/combiner_sounds.hpp"

namespace blanch::cli {
namespace {

class Stopwatch {
public:
    [[nodiscard]] double seconds() const noexcept {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Lines rather than a bar, since long runs go to a log, and the loss is read as a trend.
class LossReport {
public:
    LossReport(std::string name, int steps) : name_(std::move(name)), steps_(steps) {}

    void add(int step, double loss) {
        constexpr double interval_s = 15;
        loss_sum_ += loss;
        ++count_;
        if (!since_line_) since_line_.emplace();
        const double seconds = since_line_->seconds();
        if (seconds < interval_s && step < steps_) return;
        const double left_min = std::ceil(seconds / count_ * (steps_ - step) / 60);
        note(name_, fmt::format("step {} of {}, loss {:.4f}", step, steps_, loss_sum_ / count_) +
                        (step < steps_ ? fmt::format(", {:.0f} min left", left_min) : ""));
        since_line_.emplace();
        loss_sum_ = 0;
        count_ = 0;
    }

private:
    std::string name_;
    int steps_;
    std::optional<Stopwatch> since_line_;
    double loss_sum_ = 0;
    int count_ = 0;
};

CombinerTrainerConfig config_of(const TrainOptions& options) {
    return {.steps = options.combiner_steps.value_or(CombinerTrainerConfig().steps),
            .threads = thread_count(),
            .signal = options.signal.value_or(Signal::speech),
            .preset = options.preset,
            .from_scratch = options.from_scratch,
            .learning_rate = options.combiner_rate,
            .sample_share = options.sample_share};
}

std::string as_options(const CombinerTrainerConfig& config) {
    return fmt::format("--signal {} --preset {} --combiner-steps {} --combiner-rate {}",
                       name_of(config.signal), name_of(config.preset), config.steps,
                       config.peak_rate()) +
           (config.sample_share ? fmt::format(" --sample-share {}", *config.sample_share) : "");
}

void add_sounds(const Corpus& corpus, CombinerTrainer& trainer) {
    using Kind = CombinerSound::Kind;
    for (CombinerSound& loaded : load_combiner_sounds(corpus)) {
        // The trainer makes its own copy, so this one goes at once.
        const auto [kind, path, narrow, wide] = std::move(loaded);
        const bool is_used = kind == Kind::speech   ? trainer.add_speech(narrow, wide)
                             : kind == Kind::events ? trainer.add_events(narrow, wide)
                                                    : trainer.add_noise(narrow, wide);
        if (!is_used) warn(path, "silent or shorter than a second, so the combiner leaves it out");
    }
}

std::string as_text(const CombinerScore& score) {
    return fmt::format("loss {:.4f}, log error {:.2f} dB, residual {:.2f} dB", score.loss,
                       score.log_error_db, score.residual_db);
}

}  // namespace

CombinerStage::CombinerStage(const TrainOptions& options, const OutputFile& output)
    : config_(config_of(options)),
      output_name_(output.name()),
      save_every_s_(options.save_every_s) {
    detail::Checks().also(config_.problem()).enforce();
    if (output.is_stream()) {
        if (options.resume) throw UsageError("--resume needs a file as the output");
        return;
    }
    checkpoint_.emplace(options.output, as_options(config_));
    if (options.resume) {
        resumed_ = checkpoint_->load(detail::network_of(config_.preset));
    } else {
        checkpoint_->require_none();
    }
}

CombinerWeights CombinerStage::train(const Corpus& corpus, const Model& model) const {
    LossReport report(output_name_, config_.steps);
    Stopwatch since_save;
    CombinerTrainerConfig config = config_;
    config.on_step = [&](const TrainingState& state, const CombinerScore& score) {
        report.add(state.step, score.loss);
        if (!checkpoint_ || since_save.seconds() < save_every_s_) return;
        checkpoint_->save(state);
        since_save = {};
    };
    CombinerTrainer trainer(config);
    add_sounds(corpus, trainer);
    const TrainedCombiner trained =
        resumed_ ? trainer.resume(model, *resumed_) : trainer.train(model);

    note(output_name_, fmt::format("held out, before step {}: {}",
                                   (resumed_ ? resumed_->step : 0) + 1, as_text(trained.before)));
    note(output_name_,
         fmt::format("held out, after step {}: {}", config.steps, as_text(trained.after)));
    if (trained.after.loss > trained.before.loss) {
        warn(output_name_,
             "training raised the held-out loss; try more steps or a lower --combiner-rate");
    }
    return trained.weights;
}

void CombinerStage::finish() const {
    if (checkpoint_) checkpoint_->remove();
}

}  // namespace blanch::cli
