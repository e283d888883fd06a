#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "blanch/core/types.hpp"

namespace blanch::detail {

/// Calls `task(i)` once for each `i` below `count`, on `threads` threads; 0 means one for each
/// core. If a task throws, no more are started and the exception reaches the caller. Results do not
/// depend on the thread count as long as each task writes only its own.
template <class Task>
void parallel_for(Index count, int threads, const Task& task) {
    std::atomic<Index> next = 0;
    struct StopOnExit {
        std::atomic<Index>& next;
        Index count;
        ~StopOnExit() { next = count; }
    };
    const auto work = [&] {
        const StopOnExit stop{next, count};
        for (Index i = next++; i < count; i = next++) task(i);
    };
    const Index wanted = threads > 0 ? Index{threads} : Index{std::thread::hardware_concurrency()};
    std::vector<std::future<void>> helpers;
    for (Index i = 1; i < (std::min)(wanted, count); ++i) {
        helpers.push_back(std::async(std::launch::async, work));
    }
    work();
    for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace blanch::detail
