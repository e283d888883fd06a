// `blanch train`: recordings in, a model file out.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "blanch/io/model_file.hpp"
#include "blanch/train/frame_sampler.hpp"
#include "blanch/train/model_trainer.hpp"
#include "blanch/train/noise_print_trainer.hpp"
#include "options.hpp"
#include "support/messages.hpp"
#include "support/output_file.hpp"
#include "support/parallel.hpp"
#include "support/progress.hpp"
#include "support/recordings.hpp"
#include "train/combiner_stage.hpp"
#include "train/corpus.hpp"

namespace blanch::cli {
namespace {

/// The openings of evenly spread recordings, for the noise print.
class Openings {
public:
    Openings(std::size_t files, int rate_hz)
        : stride_(files / max_print_recordings + 1),
          kept_((files + stride_ - 1) / stride_),
          most_(static_cast<std::size_t>(max_print_training_s * rate_hz) /
                std::max<std::size_t>(kept_.size(), 1)) {}

    /// Different threads may add to different files.
    void add(std::size_t file, std::span<const float> block) {
        if (file % stride_ != 0) return;
        std::vector<float>& samples = kept_[file / stride_];
        block = block.first(std::min(block.size(), most_ - samples.size()));
        samples.insert(samples.end(), block.begin(), block.end());
    }

    [[nodiscard]] std::span<const std::vector<float>> all() const noexcept { return kept_; }

private:
    std::size_t stride_;
    std::vector<std::vector<float>> kept_;
    std::size_t most_;
};

std::optional<TrainingFrames> sample_frames(const std::string& source,
                                            const std::vector<std::string>& files, int rate_hz,
                                            bool skip_pauses, Openings* openings = nullptr) {
    if (files.empty()) return std::nullopt;
    FrameSampler sampler(
        {.sample_rate_hz = static_cast<double>(rate_hz), .skip_pauses = skip_pauses});
    Progress progress("Reading " + source, static_cast<double>(files.size()));
    parallel_for(files.size(), [&](std::size_t number) {
        FrameSampler::Recording recording(sampler, number);
        stream_recording(files[number], rate_hz, [&](std::span<const float> block) {
            recording.process(block);
            if (openings != nullptr) openings->add(number, block);
            return true;
        });
        recording.flush();
        progress.advance();
    });
    return sampler.frames();
}

Model train_codebooks_and_bases(const Corpus& corpus) {
    Openings openings(corpus.noise.size(), corpus.rate_hz);
    const TrainingSet set{
        .speech = sample_frames("speech", corpus.speech, corpus.rate_hz, true),
        .noise = sample_frames("noise", corpus.noise, corpus.rate_hz, false, &openings)};
    ModelTrainingConfig config{.basis = {.threads = thread_count()}};
    const int sources = set.speech && set.noise ? 2 : 1;
    Progress progress("Training", sources * config.basis.iterations);
    config.basis.on_iteration = [&] { progress.advance(); };
    Model model = train_model(set, config);
    if (set.noise) model.noise_print = train_noise_print(openings.all(), corpus.rate_hz);
    return model;
}

std::optional<Signal> signal_to_record(const TrainOptions& options) {
    if (options.signal || options.speech.empty()) return options.signal;
    return Signal::speech;
}

}  // namespace

void run_train(const TrainOptions& options) {
    const Corpus corpus = Corpus::from(options);
    std::vector inputs{options.start_path};
    for (const auto* paths : {&corpus.speech, &corpus.noise, &corpus.events}) {
        inputs.insert(inputs.end(), paths->begin(), paths->end());
    }
    require_distinct(inputs, {options.output});
    // `blanch train *.wav` with the output forgotten must not cost a recording.
    require_no_recording(options.output, "a model");
    OutputFile output(options.output);
    std::optional<CombinerStage> combiner;
    if (options.combiner) combiner.emplace(options, output);

    Model model = options.start_path.empty() ? train_codebooks_and_bases(corpus)
                                             : load_model(options.start_path);
    if (combiner) model.combiner = combiner->train(corpus, model);
    model.signal = signal_to_record(options);

    output.write(model_text(model));
    output.commit();
    if (combiner) combiner->finish();
}

}  // namespace blanch::cli
