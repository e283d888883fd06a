#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace blanch::detail {

/// A cache line, and the widest vector register.
inline constexpr std::size_t vector_alignment = 64;

/// Eigen aligns only for the instruction set it was compiled for; the kernels choose theirs later.
template <class T>
struct AlignedAllocator {
    using value_type = T;

    AlignedAllocator() = default;
    template <class Other>
    explicit AlignedAllocator(const AlignedAllocator<Other>& /*other*/) noexcept {}

    T* allocate(std::size_t count) {
        return static_cast<T*>(
            ::operator new(count * sizeof(T), std::align_val_t(vector_alignment)));
    }
    void deallocate(T* memory, std::size_t /*count*/) noexcept {
        ::operator delete(memory, std::align_val_t(vector_alignment));
    }
    bool operator==(const AlignedAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

template <class Count>
constexpr Count round_up(Count count, Count step) noexcept {
    return (count + step - 1) / step * step;
}

/// `count` rounded up to a whole number of the widest vectors of `T`.
template <class T, class Count>
constexpr Count padded(Count count) noexcept {
    return round_up(count, static_cast<Count>(vector_alignment / sizeof(T)));
}

}  // namespace blanch::detail
