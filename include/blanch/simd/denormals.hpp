#pragma once

#include <cstdint>

#if defined(__SSE2__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace blanch::detail {

/// Treats denormal numbers as zero while it lives, so that a fading signal costs no extra time,
/// then restores the caller's mode. Writing the mode is slow: hold one for a frame, not a sample.
class ScopedFlushDenormals {
public:
    ScopedFlushDenormals() noexcept : saved_(read()) {
        if (changes_mode()) write(saved_ | flush_bits);
    }
    ~ScopedFlushDenormals() {
        if (changes_mode()) write(saved_);
    }
    ScopedFlushDenormals(const ScopedFlushDenormals&) = delete;
    ScopedFlushDenormals& operator=(const ScopedFlushDenormals&) = delete;

private:
#if defined(__SSE2__) || defined(_M_X64)
    using Mode = unsigned;
    static constexpr Mode flush_bits = 0x8040;  // MXCSR: flush to zero, denormals are zero
    static Mode read() noexcept { return _mm_getcsr(); }
    static void write(Mode mode) noexcept { _mm_setcsr(mode); }
#elif defined(__GNUC__) && defined(__aarch64__)
    using Mode = std::uint64_t;
    static constexpr Mode flush_bits = Mode{1} << 24;  // FPCR.FZ
    static Mode read() noexcept {
        Mode mode = 0;
        asm volatile("mrs %0, fpcr" : "=r"(mode));
        return mode;
    }
    static void write(Mode mode) noexcept { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#else
    using Mode = unsigned;
    static constexpr Mode flush_bits = 0;
    static Mode read() noexcept { return 0; }
    static void write(Mode /*mode*/) noexcept {}
#endif

    [[nodiscard]] bool changes_mode() const noexcept { return (saved_ & flush_bits) != flush_bits; }

    Mode saved_;
};

}  // namespace blanch::detail
