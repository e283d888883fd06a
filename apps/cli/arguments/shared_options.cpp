#include "arguments/shared_options.hpp"

#include "blanch/core/limits.hpp"
#include "blanch/runtime/method.hpp"

namespace blanch::cli {

std::vector<std::string> estimators_and(const std::vector<std::string>& others) {
    std::vector<std::string> names;
    names.reserve(all_methods.size() + others.size());
    for (const MethodTraits& traits : all_methods) names.emplace_back(traits.name);
    names.insert(names.end(), others.begin(), others.end());
    return names;
}

// With a list of unlimited length, the parser would split a name in brackets at its commas.
CLI::Option* add_paths(CLI::App& command, const std::string& name, std::vector<std::string>& paths,
                       const std::string& help) {
    constexpr int most_paths = 10'000'000;
    // A positional list takes arguments only until it has its least number.
    return command.add_option(name, paths, help)
        ->expected(name.starts_with('-') ? 1 : most_paths, most_paths)
        ->allow_extra_args(false)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->option_text("PATH ...");
}

CLI::Option* add_side_output(CLI::App& command, const std::string& name, std::string& path,
                             const std::string& help) {
    CLI::Option* option = command.add_option(name, path, help)->type_name("FILE");
    if (CLI::Option* many = command.get_option_no_throw("--out-dir")) option->excludes(many);
    return option;
}

void add_plot(CLI::App& command, std::string& path) {
    add_side_output(command, "--plot", path, "Also draw the result")->type_name("FILE.png");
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

void add_method(CLI::App& command, MethodOptions& method, const std::vector<std::string>& others) {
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
    add_side_output(command, "--save-model", sample.save_model,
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

}  // namespace blanch::cli
