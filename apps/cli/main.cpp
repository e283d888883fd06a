// The `blanch` command: from its arguments to its exit status. The work is behind `options.hpp`.

#include <CLI/CLI.hpp>
#include <exception>
#include <string>

#include "arguments/subcommands.hpp"
#include "arguments/values.hpp"
#include "support/messages.hpp"

namespace blanch::cli {
namespace {

constexpr int usage_error = 2;

void add_commands(CLI::App& app) {
    add_file_commands(app);
    add_corpus_commands(app);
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
    } catch (const std::exception& error) {
        print_error(cause_of(error));
    }
    return 1;
}
