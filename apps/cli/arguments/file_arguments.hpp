#pragma once

// `IN OUT`, or `IN... --out-dir DIR`. Add them before a subcommand's other options.

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "options.hpp"

namespace blanch::cli {

/// `formats` are the extensions for `--format`, with the default first.
void add_table_files(CLI::App& command, FileOptions& files, const std::string& output_help,
                     const std::vector<std::string>& formats = {"csv", "npy"});

void add_audio_files(CLI::App& command, FileOptions& files);

}  // namespace blanch::cli
