#include "support/messages.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <new>
#include <set>
#include <system_error>

namespace blanch::cli {

void print_error(std::string_view message) {
    const char* erase_progress = isatty(STDERR_FILENO) != 0 ? "\r\x1b[K" : "";
    const std::string line = fmt::format("{}blanch: {}\n", erase_progress, printable(message));
    static_cast<void>(std::fputs(line.c_str(), stderr));
}

std::string cause_of(const std::exception& error) {
    return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
}

void warn(const std::string& path, std::string_view message) {
    static std::mutex mutex;
    static std::set<std::string> given;
    const std::scoped_lock lock(mutex);
    const auto [line, is_new] = given.insert(fmt::format("warning: {}: {}", path, message));
    if (is_new) print_error(*line);
}

void note(const std::string& path, std::string_view message) {
    print_error(fmt::format("note: {}: {}", path, message));
}

void fail_on(const std::string& path, std::string_view cause) {
    fail(fmt::format("{}: {}", path, cause));
}

void fail_on_errno(const std::string& path, std::string_view action) {
    fail_on(path, fmt::format("{}: {}", action, std::generic_category().message(errno)));
}

std::string printable(std::string_view text) {
    std::string result(text);
    std::ranges::replace_if(
        result, [](unsigned char c) { return c < ' ' || c == '\x7f'; }, '?');
    return result;
}

}  // namespace blanch::cli
