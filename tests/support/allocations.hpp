#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>

#define SKIP_UNLESS_COUNTING_ALLOCATIONS()                       \
    if (!blanch::test::can_count_allocations()) {                \
        GTEST_SKIP() << "malloc cannot be hooked in this build"; \
    }

namespace blanch::test {

/// False under a sanitizer, which owns `malloc`, and without glibc.
bool can_count_allocations();

/// How often this thread reaches `malloc` or one of its relatives while `work` runs. Counting
/// `operator new` would miss Eigen and FFTW.
std::size_t allocations_during(const std::function<void()>& work);

}  // namespace blanch::test
