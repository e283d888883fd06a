#include "support/allocations.hpp"

#include <cerrno>
#include <cstdlib>

#include "support/sanitizers.hpp"

namespace {
thread_local std::size_t allocation_count = 0;
}  // namespace

#if defined(__GLIBC__) && !defined(BLANCH_TEST_SANITIZED)
// NOLINTBEGIN: these names and signatures are glibc's.
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);

void* malloc(std::size_t size) noexcept {
    ++allocation_count;
    return __libc_malloc(size);
}
void* calloc(std::size_t count, std::size_t size) noexcept {
    ++allocation_count;
    return __libc_calloc(count, size);
}
void* realloc(void* memory, std::size_t size) noexcept {
    ++allocation_count;
    return __libc_realloc(memory, size);
}
void* memalign(std::size_t alignment, std::size_t size) noexcept {
    ++allocation_count;
    return __libc_memalign(alignment, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    return memalign(alignment, size);
}
int posix_memalign(void** memory, std::size_t alignment, std::size_t size) noexcept {
    *memory = memalign(alignment, size);
    return *memory == nullptr ? ENOMEM : 0;
}
}
// NOLINTEND
#endif

namespace blanch::test {

std::size_t allocations_during(const std::function<void()>& work) {
    const std::size_t before = allocation_count;
    work();
    return allocation_count - before;
}

bool can_count_allocations() {
    void* (*volatile allocate)(std::size_t) = std::malloc;
    return allocations_during([&] { std::free(allocate(1)); }) == 1;
}

}  // namespace blanch::test
