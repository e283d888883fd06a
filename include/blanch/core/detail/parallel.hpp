#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <thread>
#include <vector>

#include "blanch/core/types.hpp"

namespace blanch::detail {

inline constexpr int max_threads = 1'024;

/// `threads`, or for 0 the number of cores.
inline Index worker_count(int threads) noexcept {
    return threads > 0 ? threads : (std::max)(Index{std::thread::hardware_concurrency()}, Index{1});
}

/// Calls `task(i)` once for each `i` below `count`, on `threads` threads; 0 means one for each
/// core. If a task throws, no more are started and the exception reaches the caller. Results do not
/// depend on the thread count as long as each task writes only its own.
inline void parallel_for(Index count, int threads, const std::function<void(Index)>& task) {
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
    std::vector<std::future<void>> helpers;
    for (Index i = 1; i < (std::min)(worker_count(threads), count); ++i) {
        helpers.push_back(std::async(std::launch::async, work));
    }
    work();
    for (std::future<void>& helper : helpers) helper.get();
}

/// Calls `task(first, size)` for slices of `slice_size` that cover `count` items, in parallel.
template <class Task>
void parallel_slices(Index count, Index slice_size, int threads, const Task& task) {
    parallel_for((count + slice_size - 1) / slice_size, threads, [&](Index slice) {
        task(slice * slice_size, (std::min)(slice_size, count - slice * slice_size));
    });
}

}  // namespace blanch::detail
