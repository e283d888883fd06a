#pragma once

// Options that several subcommands take.

#include <CLI/CLI.hpp>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "arguments/values.hpp"
#include "options.hpp"
#include "support/parallel.hpp"

namespace blanch::cli {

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

/// The names of the library's methods, and then these.
std::vector<std::string> estimators_and(const std::vector<std::string>& others);

/// A list of any length, whose names are taken as they are.
CLI::Option* add_paths(CLI::App& command, const std::string& name, std::vector<std::string>& paths,
                       const std::string& help);

/// A further result, which one name cannot serve for many inputs.
CLI::Option* add_side_output(CLI::App& command, const std::string& name, std::string& path,
                             const std::string& help);

void add_plot(CLI::App& command, std::string& path);
void add_preset_and_model(CLI::App& command, Preset& preset, std::string& model_path);
void add_signal(CLI::App& command, std::optional<Signal>& signal, const std::string& fallback);
void add_signal(CLI::App& command, MethodOptions& method);
void add_method(CLI::App& command, MethodOptions& method,
                const std::vector<std::string>& others = {});
void add_sample(CLI::App& command, SampleOptions& sample);
void add_order(CLI::App& command, std::optional<int>& order);
void add_conventional(CLI::App& command, bool& conventional);

}  // namespace blanch::cli
