#pragma once

// Everything that goes to standard error. Each message is one line.

#include <exception>
#include <string>
#include <string_view>

#include "blanch/core/error.hpp"

namespace blanch::cli {

/// A fault in the arguments themselves, which has its own exit status.
class UsageError : public Error {
public:
    using Error::Error;
};

void print_error(std::string_view message);

/// What to tell the user of an exception.
std::string cause_of(const std::exception& error);

/// Prints "blanch: warning: PATH: message", once however often a file is read. Any thread may call
/// it.
void warn(const std::string& path, std::string_view message);

/// Prints "blanch: note: PATH: message", for what is worth knowing though nothing is wrong.
void note(const std::string& path, std::string_view message);

/// Throws the `Error` "PATH: cause".
[[noreturn]] void fail_on(const std::string& path, std::string_view cause);

/// As `fail_on`, with the text of `errno` after the failed action.
[[noreturn]] void fail_on_errno(const std::string& path, std::string_view action);

/// The text with `?` for each control character, so that a file name cannot break a line.
std::string printable(std::string_view text);

}  // namespace blanch::cli
