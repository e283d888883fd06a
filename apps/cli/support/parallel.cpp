#include "support/parallel.hpp"

#include <algorithm>

#include "blanch/core/detail/parallel.hpp"

namespace blanch::cli {
namespace {

int wanted_threads = 0;
thread_local Index threads_for_this_job = 0;  // 0 outside any job

}  // namespace

void set_thread_count(int count) { wanted_threads = count; }

int thread_count() { return wanted_threads; }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job) {
    if (count <= 1) return count == 1 ? job(0) : void();
    const Index threads =
        threads_for_this_job > 0 ? threads_for_this_job : detail::worker_count(wanted_threads);
    struct Restore {
        Index outer = threads_for_this_job;
        ~Restore() { threads_for_this_job = outer; }
    };
    detail::parallel_for(detail::to_index(count), static_cast<int>(threads), [&](Index i) {
        const Restore restore;
        threads_for_this_job = std::max<Index>(threads / detail::to_index(count), 1);
        job(detail::to_size(i));
    });
}

}  // namespace blanch::cli
