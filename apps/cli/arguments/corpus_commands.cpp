#include "arguments/shared_options.hpp"
#include "arguments/subcommands.hpp"
#include "blanch/core/limits.hpp"

namespace blanch::cli {
namespace {

void add_corpus(CLI::App& command, std::vector<std::string>& speech,
                std::vector<std::string>& noise, std::optional<int>& rate_hz) {
    add_paths(command, "--speech", speech, "Clean speech: files or folders");
    add_paths(command, "--noise", noise, "Noise alone: files or folders");
    command.add_option("--rate", rate_hz, "Resample everything to this rate, in Hz")
        ->check(between(limits::min_sample_rate_hz, limits::max_sample_rate_hz));
}

void add_combiner_training(CLI::App& command, TrainOptions& options) {
    auto* combiner = command.add_flag("--combiner", options.combiner,
                                      "Also train the learned combiner, which takes minutes");
    add_paths(command, "--events", options.events,
              "Sounds that come and go: wanted with --signal anything, and otherwise noise");
    command
        .add_option_function<std::string>(
            "--preset",
            [&preset = options.preset](const std::string& name) {
                preset = preset_named(name).value();
            },
            "Whose network to train")
        ->check(CLI::IsMember({"default", "standard", "fast"}));
    command.add_option("--combiner-steps", options.combiner_steps, "How long; default: 4000")
        ->check(between(1, 1e8));
    command.add_option("--combiner-rate", options.combiner_rate, "The peak learning rate")
        ->check(between(1e-6, 0.1));
    command
        .add_option("--sample-share", options.sample_share,
                    "The share of mixtures that come with a noise sample")
        ->check(between(0, 1));
    command
        .add_option("--start", options.start_path,
                    "Keep this model's codebooks and bases, and go on from its combiner")
        ->type_name("FILE")
        ->excludes("--rate");
    command.add_flag("--from-scratch", options.from_scratch, "Start from random weights");
    command.add_flag("--resume", options.resume, "Go on with an interrupted run, from OUT.state");
    command.add_option("--save-every", options.save_every_s, "Seconds between saves of OUT.state")
        ->check(between(0, 1e6))
        ->capture_default_str();
    for (const char* name :
         {"--events", "--preset", "--combiner-steps", "--combiner-rate", "--sample-share",
          "--start", "--from-scratch", "--resume", "--save-every"}) {
        command.get_option(name)->needs(combiner);
    }
}

void add_train(CLI::App& app) {
    auto [command, options] =
        add_command(app, "train", "Learn a model from your own recordings", run_train);
    command.add_option("OUT", options.output, "The model, as JSON; - is standard output")
        ->required();
    add_corpus(command, options.speech, options.noise, options.rate_hz);
    add_signal(command, options.signal, "speech if there is --speech, and otherwise either");
    add_combiner_training(command, options);
    command.footer(
        "The default rate is the lowest among the recordings, and 16000 Hz at most. Given only\n"
        "speech or only noise, the model keeps the built-in one for the other.");
}

void add_evaluate(CLI::App& app) {
    auto [command, options] = add_command(
        app, "evaluate", "Compare methods on mixtures of speech and noise", run_evaluate);
    command.add_option("TASK", options.task, "What to score")
        ->required()
        ->check(CLI::IsMember({"whiten", "noise", "pitch", "enhance"}));
    add_corpus(command, options.speech, options.noise, options.rate_hz);
    command.add_option("--snr", options.snrs_db, "In dB; default: by task")
        ->check(between(-60, 60));
    command.add_option("--method", options.methods, "The methods to compare; default: by task")
        ->check(CLI::IsMember(estimators_and({"none", "oracle"})));
    add_preset_and_model(command, options.preset, options.model_path);
    add_signal(command, options.signal, "that of the task's subcommand");
    add_order(command, options.order);
    add_conventional(command, options.conventional);
    command.add_option("--csv", options.csv, "Also write each mixture's scores")->type_name("FILE");
    add_plot(command, options.plot);
    auto* clean =
        command.add_option("--clean", options.clean, "Score pairs: the clean folder or file");
    auto* noisy =
        command.add_option("--noisy", options.noisy, "The noisy one, with the same names");
    clean->type_name("PATH")->needs(noisy)->excludes("--speech", "--noise", "--snr", "--plot");
    noisy->type_name("PATH")->needs(clean);
}

}  // namespace

void add_corpus_commands(CLI::App& app) {
    add_train(app);
    add_evaluate(app);
}

}  // namespace blanch::cli
