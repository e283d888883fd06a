#pragma once

// How the text of a single argument is checked and read.

#include <CLI/CLI.hpp>
#include <string>

#include "options.hpp"

namespace blanch::cli {

/// Unlike `CLI::Range`, refuses NaN and prints its bounds without trailing zeros.
CLI::Validator between(double low, double high);

/// Reads the START:END of `--pause`.
Pause pause_from(const std::string& text);

/// The parser would read 010 as octal and 0x10 as hexadecimal.
void read_integers_as_decimal(CLI::App& command);

}  // namespace blanch::cli
