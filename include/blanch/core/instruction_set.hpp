#pragma once

#include <atomic>
#include <string_view>

#if defined(__GNUC__) && defined(__x86_64__)
#define BLANCH_X86_DISPATCH 1
#else
#define BLANCH_X86_DISPATCH 0
#endif

namespace blanch {

/// The vector units that the kernels can run on, narrowest first.
enum class InstructionSet {
    baseline,  ///< What every processor of the architecture has: SSE2 or NEON.
    avx2,
    avx512,  ///< With VNNI: Cascade Lake, Zen 4 and later.
};

constexpr std::string_view name_of(InstructionSet set) noexcept {
    if (set == InstructionSet::avx512) return "avx512";
    if (set == InstructionSet::avx2) return "avx2";
#if BLANCH_X86_DISPATCH
    return "sse2";
#elif defined(__GNUC__) && defined(__aarch64__)
    return "neon";
#else
    return "portable";
#endif
}

/// The widest set that this processor and its operating system support.
inline InstructionSet widest_instruction_set() noexcept {
#if BLANCH_X86_DISPATCH
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
        return InstructionSet::baseline;
    }
    const bool has_avx512 =
        __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni");
    return has_avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
#else
    return InstructionSet::baseline;
#endif
}

namespace detail {

// Negative until first asked for. A function-local static would take a lock on the audio thread.
inline constinit std::atomic<int> chosen_instruction_set{-1};

}  // namespace detail

/// The set that the kernels use: the widest, unless `limit_instruction_set` has lowered it.
inline InstructionSet active_instruction_set() noexcept {
    int chosen = detail::chosen_instruction_set.load(std::memory_order_relaxed);
    if (chosen < 0) [[unlikely]] {
        chosen = static_cast<int>(widest_instruction_set());
        detail::chosen_instruction_set.store(chosen, std::memory_order_relaxed);
    }
    return static_cast<InstructionSet>(chosen);
}

/// Keeps every kernel in the process at or below `widest`, for tests and benchmarks. No
/// other thread may be processing meanwhile.
inline void limit_instruction_set(InstructionSet widest) noexcept {
    const InstructionSet supported = widest_instruction_set();
    detail::chosen_instruction_set.store(static_cast<int>(widest < supported ? widest : supported),
                                         std::memory_order_relaxed);
}

}  // namespace blanch
