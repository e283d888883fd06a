#pragma once

// The few vector operations that the compiler's generic vector syntax cannot express well. They
// pass vectors by reference, as the calling convention for values depends on the instruction set.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "blanch/core/instruction_set.hpp"

#if BLANCH_X86_DISPATCH
#include <immintrin.h>
#define BLANCH_AVX2 __attribute__((target("avx2,fma")))
#define BLANCH_AVX512 __attribute__((target("avx512f,avx512dq,avx512vl,avx512vnni,avx2,fma")))
#elif defined(__GNUC__) && defined(__aarch64__)
#include <arm_neon.h>
#endif

// Kernel code must be inlined into an entry point to be compiled for its instruction set.
// BLANCH_INLINE goes before a function, BLANCH_KERNEL after a lambda's parameters.
// An optimising GCC flattens an entry point to any depth by itself. Made to inline at each level,
// it would optimise the same code again at each.
#if defined(__clang__) || (defined(__GNUC__) && defined(__NO_INLINE__))
#define BLANCH_KERNEL __attribute__((always_inline))
#else
#define BLANCH_KERNEL
#endif
#define BLANCH_INLINE BLANCH_KERNEL inline

#if defined(__GNUC__)
#define BLANCH_FLATTEN __attribute__((flatten))
#define BLANCH_UNROLL _Pragma("GCC unroll 32")
#else
#define BLANCH_FLATTEN
#define BLANCH_UNROLL
#endif

namespace blanch::detail::native {

template <class T, int Lanes>
struct Register;

template <class T>
struct Register<T, 1> {
    using Type = T;
    using InMemory = T;
};

#if defined(__GNUC__)
template <class T, int Lanes>
struct Register {
    static constexpr std::size_t bytes = sizeof(T) * std::size_t{Lanes};
    // NOLINTBEGIN(modernize-use-using): GCC drops these attributes from a dependent alias.
    typedef T Type __attribute__((vector_size(bytes)));
    typedef T InMemory __attribute__((vector_size(bytes), aligned(sizeof(T))));
    // NOLINTEND(modernize-use-using)
};
#endif

template <class V, class T>
BLANCH_INLINE void broadcast(V& out, T value) noexcept {
    out = value - V{};
}

template <class Key, class V>
BLANCH_INLINE void select_less(V& out, const Key& a, const Key& b, const V& yes,
                               const V& no) noexcept {
    out = a < b ? yes : no;
}

/// Fills a register with copies of the 16 bytes at `source`.
template <class V, class T>
BLANCH_INLINE void load_repeated(V& out, const T* source) noexcept {
    std::memcpy(&out, source, sizeof(V));
}

/// Reads only the first `count` lanes, and clears the others.
template <class V, class T>
BLANCH_INLINE void load_first(V& out, const T* source, int count) noexcept {
    out = V{};
    std::memcpy(&out, source, sizeof(T) * static_cast<std::size_t>(count));
}

template <class V, class T>
BLANCH_INLINE void store_first(const V& in, T* target, int count) noexcept {
    std::memcpy(target, &in, sizeof(T) * static_cast<std::size_t>(count));
}

template <class V>
BLANCH_INLINE void keep_in_register(V& /*value*/) noexcept {}

BLANCH_INLINE void prefetch([[maybe_unused]] const void* address) noexcept {
#if defined(__GNUC__)
    __builtin_prefetch(address);
#endif
}

inline void sqrt(float& x) noexcept { x = std::sqrt(x); }
inline void sqrt(double& x) noexcept { x = std::sqrt(x); }

/// Whether there is an `add_pair_products`, at twice the rate of products of floats.
inline constexpr bool has_pair_products = BLANCH_X86_DISPATCH != 0;

#if BLANCH_X86_DISPATCH
/// Each lane of `a` and `b` holds two 16-bit integers. Adds both their products to that of `sum`.
template <class V>
requires(sizeof(V) == 16) inline void add_pair_products(V& sum, const V& a, const V& b) noexcept {
    sum += reinterpret_cast<V>(
        _mm_madd_epi16(reinterpret_cast<__m128i>(a), reinterpret_cast<__m128i>(b)));
}

template <class V>
requires(sizeof(V) == 32)
    BLANCH_AVX2 inline void add_pair_products(V& sum, const V& a, const V& b) noexcept {
    sum += reinterpret_cast<V>(
        _mm256_madd_epi16(reinterpret_cast<__m256i>(a), reinterpret_cast<__m256i>(b)));
}

template <class V>
requires(sizeof(V) == 64)
    BLANCH_AVX512 inline void add_pair_products(V& sum, const V& a, const V& b) noexcept {
    sum = reinterpret_cast<V>(_mm512_dpwssd_epi32(reinterpret_cast<__m512i>(sum),
                                                  reinterpret_cast<__m512i>(a),
                                                  reinterpret_cast<__m512i>(b)));
}
#else
template <class V>
void add_pair_products(V& sum, const V& a, const V& b) = delete;
#endif

#if BLANCH_X86_DISPATCH
// GCC builds a wide broadcast or comparison lane by lane unless the function that spells it out
// already has the instruction set.
template <class V, class T>
requires(sizeof(V) == 32) BLANCH_AVX2 inline void broadcast(V& out, T value) noexcept {
    out = value - V{};
}

template <class V, class T>
requires(sizeof(V) == 64) BLANCH_AVX512 inline void broadcast(V& out, T value) noexcept {
    out = value - V{};
}

template <class Key, class V>
requires(sizeof(V) == 64)
    BLANCH_AVX512 inline void select_less(V& out, const Key& a, const Key& b, const V& yes,
                                          const V& no) noexcept {
    out = a < b ? yes : no;
}

template <class V, class T>
requires(sizeof(V) == 32) BLANCH_AVX2 inline void load_repeated(V& out, const T* source) noexcept {
    out = reinterpret_cast<V>(_mm256_broadcast_ps(reinterpret_cast<const __m128*>(source)));
}

template <class V, class T>
requires(sizeof(V) == 64)
    BLANCH_AVX512 inline void load_repeated(V& out, const T* source) noexcept {
    const __m128 part = _mm_loadu_ps(reinterpret_cast<const float*>(source));
    out = reinterpret_cast<V>(_mm512_maskz_broadcast_f32x4(0xffff, part));
}

template <class V>
requires(sizeof(V) == 32) BLANCH_AVX2 inline void keep_in_register(V& value) noexcept {
    asm("" : "+x"(value));
}

template <class V>
requires(sizeof(V) == 64) BLANCH_AVX512 inline void keep_in_register(V& value) noexcept {
    asm("" : "+v"(value));
}

// Masks count 32-bit words, so that one form serves both precisions.
template <class T>
BLANCH_AVX2 inline __m256i first_words_256(int count) noexcept {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(count * int{sizeof(T) / 4}),
                              _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

template <class T>
constexpr __mmask16 first_words_512(int count) noexcept {
    return static_cast<__mmask16>((1 << (count * int{sizeof(T) / 4})) - 1);
}

template <class V, class T>
requires(sizeof(V) == 32)
    BLANCH_AVX2 inline void load_first(V& out, const T* source, int count) noexcept {
    out = reinterpret_cast<V>(
        _mm256_maskload_ps(reinterpret_cast<const float*>(source), first_words_256<T>(count)));
}

template <class V, class T>
requires(sizeof(V) == 64)
    BLANCH_AVX512 inline void load_first(V& out, const T* source, int count) noexcept {
    out = reinterpret_cast<V>(_mm512_maskz_loadu_ps(first_words_512<T>(count), source));
}

template <class V, class T>
requires(sizeof(V) == 64)
    BLANCH_AVX512 inline void store_first(const V& in, T* target, int count) noexcept {
    _mm512_mask_storeu_ps(target, first_words_512<T>(count), reinterpret_cast<__m512>(in));
}

// The masked forms avoid a false warning about an uninitialised operand in GCC 12.
inline void sqrt(Register<float, 4>::Type& x) noexcept { x = _mm_sqrt_ps(x); }
inline void sqrt(Register<double, 2>::Type& x) noexcept { x = _mm_sqrt_pd(x); }
BLANCH_AVX2 inline void sqrt(Register<float, 8>::Type& x) noexcept { x = _mm256_sqrt_ps(x); }
BLANCH_AVX2 inline void sqrt(Register<double, 4>::Type& x) noexcept { x = _mm256_sqrt_pd(x); }
BLANCH_AVX512 inline void sqrt(Register<float, 16>::Type& x) noexcept {
    x = _mm512_maskz_sqrt_ps(0xffff, x);
}
BLANCH_AVX512 inline void sqrt(Register<double, 8>::Type& x) noexcept {
    x = _mm512_maskz_sqrt_pd(0xff, x);
}
#elif defined(__GNUC__) && defined(__aarch64__)
inline void sqrt(Register<float, 4>::Type& x) noexcept { x = vsqrtq_f32(x); }
inline void sqrt(Register<double, 2>::Type& x) noexcept { x = vsqrtq_f64(x); }
#endif

template <class V>
BLANCH_INLINE void keep_smaller(V& a, const V& b) noexcept {
    select_less(a, a, b, a, b);
}

template <class V>
BLANCH_INLINE void keep_larger(V& a, const V& b) noexcept {
    select_less(a, b, a, a, b);
}

#if BLANCH_X86_DISPATCH
// One instruction, where GCC 12 would compare and then blend.
#define BLANCH_X86_BOUNDS(target, T, lanes, least, most, ...)                     \
    target inline void keep_smaller(Register<T, lanes>::Type& a,                  \
                                    const Register<T, lanes>::Type& b) noexcept { \
        a = least(__VA_ARGS__);                                                   \
    }                                                                             \
    target inline void keep_larger(Register<T, lanes>::Type& a,                   \
                                   const Register<T, lanes>::Type& b) noexcept {  \
        a = most(__VA_ARGS__);                                                    \
    }
BLANCH_X86_BOUNDS(, float, 4, _mm_min_ps, _mm_max_ps, a, b)
BLANCH_X86_BOUNDS(, double, 2, _mm_min_pd, _mm_max_pd, a, b)
BLANCH_X86_BOUNDS(BLANCH_AVX2, float, 8, _mm256_min_ps, _mm256_max_ps, a, b)
BLANCH_X86_BOUNDS(BLANCH_AVX2, double, 4, _mm256_min_pd, _mm256_max_pd, a, b)
BLANCH_X86_BOUNDS(BLANCH_AVX512, float, 16, _mm512_maskz_min_ps, _mm512_maskz_max_ps, 0xffff, a, b)
BLANCH_X86_BOUNDS(BLANCH_AVX512, double, 8, _mm512_maskz_min_pd, _mm512_maskz_max_pd, 0xff, a, b)
#undef BLANCH_X86_BOUNDS
#endif

}  // namespace blanch::detail::native
