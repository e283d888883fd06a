#pragma once

#include <chrono>
#include <mutex>
#include <string>

namespace blanch::cli {

/// A progress bar on standard error. It appears only on a terminal and only for work that lasts,
/// and erases itself at the end.
class Progress {
public:
    /// `total` is in any unit. If it is unknown, pass 0 and advance in seconds of audio.
    Progress(std::string label, double total);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    /// Any thread may call it.
    void advance(double amount = 1);

private:
    std::string label_;
    double total_;
    double done_ = 0;
    bool on_terminal_;
    bool drawn_ = false;
    std::chrono::steady_clock::time_point last_drawn_ = std::chrono::steady_clock::now();
    std::mutex mutex_;
};

}  // namespace blanch::cli
