#include "support/parallel.hpp"

#include "blanch/core/detail/parallel.hpp"

namespace blanch::cli {
namespace {

int wanted_threads = 0;

}  // namespace

void set_thread_count(int count) { wanted_threads = count; }

int thread_count() { return wanted_threads; }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job) {
    detail::parallel_for(detail::to_index(count), wanted_threads,
                         [&](Index i) { job(detail::to_size(i)); });
}

}  // namespace blanch::cli
