// The `blanch` command: its arguments, and nothing else. The work is behind `options.hpp`.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <exception>
#include <memory>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "blanch/core/limits.hpp"
#include "blanch/runtime/method.hpp"
#include "options.hpp"
#include "support/messages.hpp"
#include "support/parallel.hpp"

namespace blanch::cli {
namespace {

constexpr int usage_error = 2;

std::vector<std::string> estimators_and(const std::vector<std::string>& others) {
    std::vector<std::string> names;
    names.reserve(all_methods.size() + others.size());
    for (const MethodTraits& traits : all_methods) names.emplace_back(traits.name);
    names.insert(names.end(), others.begin(), others.end());
    return names;
}

/// Unlike `CLI::Range`, refuses NaN and prints its bounds without trailing zeros.
CLI::Validator between(double low, double high) {
    const std::string range = detail::to_text(low) + " to " + detail::to_text(high);
    const auto check = [=](const std::string& text) {
        double value = 0;
        const bool valid = CLI::detail::lexical_cast(text, value) && value >= low && value <= high;
        return valid ? std::string() : text + " is not a number from " + range;
    };
    return {check, range};
}

/// Reads the START:END of `--pause`.
TimeSpan pause_from(const std::string& text) {
    const std::vector<std::string> times = CLI::detail::split(text, ':');
    const auto is_time = [](const std::string& time) { return between(0, 1e7)(time).empty(); };
    if (times.size() != 2 || !std::ranges::all_of(times, is_time)) {
        throw UsageError("--pause: " + text + " is not START:END in seconds, such as 2:3.5");
    }
    TimeSpan pause;
    CLI::detail::lexical_cast(times[0], pause.start_s);
    CLI::detail::lexical_cast(times[1], pause.end_s);
    return pause;
}

/// Adds a subcommand that calls `run`, and returns it with the options that it will pass.
template <class Options>
std::pair<CLI::App&, Options&> add_command(CLI::App& app, const std::string& name,
                                           const std::string& summary,
                                           void (*run)(const Options&)) {
    const auto options = std::make_shared<Options>();
    CLI::App& command = *app.add_subcommand(name, summary);
    command.callback([=] { run(*options); });
    command.add_option_function<int>("--threads", set_thread_count, "Default: one for each core")
        ->check(between(1, 1024));
    return {command, *options};
}

void add_plot(CLI::App& command, std::string& path) {
    command.add_option("--plot", path, "Also draw the result")->type_name("FILE.png");
}

void add_files(CLI::App& command, FileOptions& files, const std::string& output_help) {
    command.add_option("IN", files.input, "The recording; - is standard input")->required();
    command.add_option("OUT", files.output, output_help + "; - is standard output")->required();
    add_plot(command, files.plot);
}

void add_audio_files(CLI::App& command, FileOptions& files, std::optional<int>& bits) {
    add_files(command, files, "The result, in the format of its extension");
    command.add_option("--bits", bits, "Write integer samples; WAV is float otherwise")
        ->check(CLI::IsMember({8, 16, 24, 32}));
}

void add_preset_and_model(CLI::App& command, Preset& preset, std::string& model_path) {
    std::vector<std::string> names;
    names.reserve(preset_names.size());
    for (const PresetName& entry : preset_names) names.emplace_back(entry.name);
    command
        .add_option_function<std::string>(
            "--preset", [&preset](const std::string& name) { preset = preset_named(name).value(); },
            "The best form that we know (default, or standard), a faster one, or the published one")
        ->check(CLI::IsMember(names));
    command.add_option("--model", model_path, "A model from `blanch train`; default: built in")
        ->type_name("FILE");
}

void add_signal(CLI::App& command, std::optional<Signal>& signal, const std::string& fallback) {
    command
        .add_option_function<std::string>(
            "--signal", [&signal](const std::string& name) { signal = signal_named(name); },
            "What to keep: a voice, or any event; default: " + fallback)
        ->check(CLI::IsMember({"speech", "anything"}));
}

void add_signal(CLI::App& command, MethodOptions& method) {
    add_signal(command, method.signal,
               "the model's, or else " + std::string(name_of(method.usual_signal)));
}

void add_method(CLI::App& command, MethodOptions& method,
                const std::vector<std::string>& others = {}) {
    command.add_option("--method", method.name, "The noise estimator")
        ->check(CLI::IsMember(estimators_and(others)))
        ->capture_default_str();
    add_preset_and_model(command, method.preset, method.model_path);
}

void add_sample(CLI::App& command, SampleOptions& sample) {
    command.add_option("--noise-sample", sample.path, "A recording of the noise alone")
        ->type_name("FILE");
    command
        .add_option_function<std::string>(
            "--pause", [&sample](const std::string& text) { sample.pause = pause_from(text); },
            "Seconds of the input with noise alone")
        ->type_name("START:END")
        ->excludes("--noise-sample");
    command
        .add_option("--save-model", sample.save_model,
                    "Keep what was learnt of the noise, for --model")
        ->type_name("FILE.json");
}

void add_order(CLI::App& command, std::optional<int>& order) {
    command.add_option("--order", order, "The whitening filter's order; default: by sample rate")
        ->check(between(1, limits::max_order));
}

void add_conventional(CLI::App& command, bool& conventional) {
    command.add_flag("--conventional", conventional, "Enhance by the published OM-LSA gain");
}

/// With a list of unlimited length, the parser would split a name in brackets at its commas.
void add_paths(CLI::App& command, const std::string& name, std::vector<std::string>& paths,
               const std::string& help) {
    constexpr int most_paths = 10'000'000;
    command.add_option(name, paths, help)
        ->expected(1, most_paths)
        ->allow_extra_args(false)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->option_text("PATH ...");
}

void add_corpus(CLI::App& command, std::vector<std::string>& speech,
                std::vector<std::string>& noise, std::optional<int>& rate_hz) {
    add_paths(command, "--speech", speech, "Clean speech: files or folders");
    add_paths(command, "--noise", noise, "Noise alone: files or folders");
    command.add_option("--rate", rate_hz, "Resample everything to this rate, in Hz")
        ->check(between(limits::min_sample_rate_hz, limits::max_sample_rate_hz));
}

void add_whiten(CLI::App& app) {
    auto [command, options] = add_command(app, "whiten", "Make the noise white", run_whiten);
    add_audio_files(command, options.files, options.bits);
    add_method(command, options.method);
    add_signal(command, options.method);
    add_sample(command, options.sample);
    add_order(command, options.order);
    command
        .add_option("--noise-dbfs", options.noise_dbfs,
                    "Hold the whitened noise at this RMS level; default: a monic filter")
        ->check(between(-120, 0));
    command.add_flag("--link", options.link, "Give every channel the first one's filter");
    command.add_flag("--zero-latency", options.zero_latency, "Take the filter from the past only");
}

void add_noise(CLI::App& app) {
    auto [command, options] =
        add_command(app, "noise", "Estimate the noise spectrum of each frame", run_noise);
    add_files(command, options.files, "The spectra, as .csv or .npy");
    add_method(command, options.method);
    add_signal(command, options.method);
    add_sample(command, options.sample);
    command
        .add_option("--presence", options.presence,
                    "Also write the probability that each bin holds the signal")
        ->type_name("FILE");
}

void add_detect(CLI::App& app) {
    auto [command, options] =
        add_command(app, "detect", "Find the voice or any event, and the SNR", run_detect);
    add_files(command, options.files, "Each frame as .csv or .npy, or Audacity labels as .txt");
    add_method(command, options.method);
    add_signal(command, options.method);
    add_sample(command, options.sample);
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
        .add_option("--start", options.start_path,
                    "Keep this model's codebooks and bases, and go on from its combiner")
        ->type_name("FILE")
        ->excludes("--rate");
    command.add_flag("--from-scratch", options.from_scratch, "Start from random weights");
    command.add_flag("--resume", options.resume, "Go on with an interrupted run, from OUT.state");
    command.add_option("--save-every", options.save_every_s, "Seconds between saves of OUT.state")
        ->check(between(0, 1e6))
        ->capture_default_str();
    for (const char* name : {"--events", "--preset", "--combiner-steps", "--combiner-rate",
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

void add_enhance(CLI::App& app) {
    auto [command, options] = add_command(app, "enhance", "Remove the noise", run_enhance);
    add_audio_files(command, options.files, options.bits);
    add_method(command, options.method);
    add_signal(command, options.method);
    add_sample(command, options.sample);
    command.add_option("--max-attenuation-db", options.max_attenuation_db, "Limit the suppression")
        ->check(between(0, 100));
    add_conventional(command, options.conventional);
    command.add_flag("--independent", options.independent,
                     "Treat the channels apart; default: one gain for all");
}

void add_pitch(CLI::App& app) {
    auto [command, options] = add_command(app, "pitch", "Track the pitch every 10 ms", run_pitch);
    add_files(command, options.files, "The track, as .csv or .npy");
    add_method(command, options.method, {"none"});
    command.add_option("--min-hz", options.min_hz, "The lowest pitch, from 25")
        ->capture_default_str();
    command.add_option("--max-hz", options.max_hz, "The highest pitch, up to 2000")
        ->capture_default_str();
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

/// The parser would read 010 as octal and 0x10 as hexadecimal.
void read_integers_as_decimal(CLI::App& command) {
    const auto to_decimal = [](std::string& text) {
        const std::size_t start = text.starts_with('+') || text.starts_with('-') ? 1 : 0;
        if (text.find_first_not_of("0123456789", start) != std::string::npos) {
            return text + " is not a whole number";
        }
        while (text.size() > start + 1 && text[start] == '0') text.erase(start, 1);
        return std::string();
    };
    for (CLI::Option* option : command.get_options()) {
        const std::string type = option->get_type_name();
        if (type.starts_with("INT") || type.starts_with("UINT")) {
            option->transform(CLI::Validator(to_decimal, ""));
        }
    }
}

void add_commands(CLI::App& app) {
    add_whiten(app);
    add_noise(app);
    add_detect(app);
    add_pitch(app);
    add_enhance(app);
    add_train(app);
    add_evaluate(app);
    for (CLI::App* command : app.get_subcommands({})) read_integers_as_decimal(*command);
}

/// The parser would only list every argument as unexpected.
void require_known_command(CLI::App& app, const std::string& first_argument) {
    if (first_argument.starts_with('-')) return;
    std::string names;
    for (const CLI::App* command : app.get_subcommands({})) {
        if (command->check_name(first_argument)) return;
        names += (names.empty() ? "" : ", ") + command->get_name();
    }
    throw UsageError(first_argument + " is not a subcommand; choose from " + names);
}

}  // namespace
}  // namespace blanch::cli

int main(int argc, char** argv) {
    using namespace blanch::cli;
    try {
        CLI::App app("Estimates the noise in a recording, and whitens or removes it.", "blanch");
        app.set_version_flag("--version", "blanch " BLANCH_VERSION_TEXT);
        app.require_subcommand(0, 1);
        add_commands(app);
        if (argc > 1) require_known_command(app, argv[1]);
        try {
            app.parse(argc, argv);
        } catch (const CLI::Success& help_or_version) {
            return app.exit(help_or_version);
        }
        if (!app.get_subcommands().empty()) return 0;
        throw UsageError("name a subcommand; `blanch --help` lists them");
    } catch (const UsageError& error) {
        print_error(error.what());
        return usage_error;
    } catch (const CLI::ParseError& error) {
        print_error(error.what());
        return usage_error;
    } catch (const std::bad_alloc&) {
        print_error("out of memory");
    } catch (const std::exception& error) {
        print_error(error.what());
    }
    return 1;
}
