#pragma once

#include <cstddef>
#include <functional>

namespace blanch::cli {

/// The value of `--threads`; 0 means one for each core.
void set_thread_count(int count);
int thread_count();

/// Calls `job(i)` for each `i` below `count`, on that many threads. Jobs that write only to their
/// own slot give the same result on any number of threads. A call within a job gets that job's
/// share of the threads.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job);

}  // namespace blanch::cli
