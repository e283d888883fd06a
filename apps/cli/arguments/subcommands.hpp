#pragma once

#include <CLI/CLI.hpp>

namespace blanch::cli {

/// Those that give a result for each recording.
void add_file_commands(CLI::App& app);

/// Those that learn from many recordings, or score methods on them.
void add_corpus_commands(CLI::App& app);

}  // namespace blanch::cli
