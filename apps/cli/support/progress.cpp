#include "support/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace blanch::cli {

Progress::Progress(std::string label, double total)
    : label_(std::move(label)), total_(total), on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
    if (drawn_) static_cast<void>(std::fputs("\r\x1b[K", stderr));
}

void Progress::advance(double amount) {
    constexpr std::chrono::milliseconds interval(200);
    constexpr int width = 30;
    if (!on_terminal_) return;
    const std::scoped_lock lock(mutex_);
    done_ += amount;
    const auto now = std::chrono::steady_clock::now();
    if (now - last_drawn_ < interval) return;
    last_drawn_ = now;
    drawn_ = true;
    if (total_ > 0) {
        const double share = std::min(done_ / total_, 1.0);
        const std::string bar(static_cast<std::size_t>(share * width), '#');
        fmt::print(stderr, "\r{} [{:<{}}] {:3.0f} %\x1b[K", label_, bar, width, 100 * share);
    } else {
        fmt::print(stderr, "\r{} {:.0f} s\x1b[K", label_, done_);
    }
}

}  // namespace blanch::cli
