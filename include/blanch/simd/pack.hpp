#pragma once

#include <cstddef>
#include <cstring>
#include <utility>

#include "blanch/core/detail/float_bits.hpp"
#include "blanch/simd/native.hpp"

namespace blanch::detail {

/// `Lanes` values of `T` in one register; a single lane is a plain scalar. A kernel is written
/// once over packs, and `dispatch.hpp` compiles it for each register width.
template <class T, int Lanes>
struct Pack {
    using Scalar = T;
    using Native = typename native::Register<T, Lanes>::Type;
    using Bits = Pack<BitsOf<T>, Lanes>;
    static constexpr int lanes = Lanes;

    // GCC 12 keeps a const aggregate in memory, unless it has a mutable member.
    mutable Native value;

    Pack() = default;

    // NOLINTNEXTLINE(google-explicit-constructor): scalars mix freely into formulas.
    BLANCH_INLINE Pack(T scalar) noexcept { native::broadcast(value, scalar); }

    BLANCH_INLINE static Pack from(const Native& lanes_value) noexcept {
        Pack pack;
        pack.value = lanes_value;
        return pack;
    }

    /// Memory needs no alignment, though aligned access is faster.
    BLANCH_INLINE static Pack load(const T* source) noexcept {
        Pack pack;
        pack.value =
            *reinterpret_cast<const typename native::Register<T, Lanes>::InMemory*>(source);
        return pack;
    }

    BLANCH_INLINE void store(T* target) const noexcept {
        *reinterpret_cast<typename native::Register<T, Lanes>::InMemory*>(target) = value;
    }

    /// For the end of an array that has `count` values left: lanes beyond them are zero.
    BLANCH_INLINE static Pack load_up_to(const T* source, std::ptrdiff_t count) noexcept {
        if (count >= Lanes) return load(source);
        Pack pack;
        native::load_first(pack.value, source, static_cast<int>(count));
        return pack;
    }

    BLANCH_INLINE void store_up_to(T* target, std::ptrdiff_t count) const noexcept {
        if (count >= Lanes) return store(target);
        native::store_first(value, target, static_cast<int>(count));
    }

    /// Copies of the 16 bytes at `source`.
    BLANCH_INLINE static Pack load_repeated(const T* source) noexcept {
        Pack pack;
        native::load_repeated(pack.value, source);
        return pack;
    }

    /// The same bits as another pack type of equal size.
    template <class Other>
    [[nodiscard]] BLANCH_INLINE Other as() const noexcept {
        Other other;
        std::memcpy(&other.value, &value, sizeof(value));
        return other;
    }

    /// Each lane converted to `U`.
    template <class U>
    [[nodiscard]] BLANCH_INLINE Pack<U, Lanes> to() const noexcept {
        if constexpr (Lanes == 1) {
            return static_cast<U>(value);
        } else {
#if defined(__GNUC__)
            using Target = typename Pack<U, Lanes>::Native;
            return Pack<U, Lanes>::from(__builtin_convertvector(value, Target));
#endif
        }
    }

#define BLANCH_PACK_OPERATOR(op)                                                   \
    BLANCH_INLINE friend Pack operator op(const Pack& a, const Pack& b) noexcept { \
        return from(a.value op b.value);                                           \
    }
    BLANCH_PACK_OPERATOR(+)
    BLANCH_PACK_OPERATOR(-)
    BLANCH_PACK_OPERATOR(*)
    BLANCH_PACK_OPERATOR(/)
    BLANCH_PACK_OPERATOR(&)
    BLANCH_PACK_OPERATOR(|)
#undef BLANCH_PACK_OPERATOR

    BLANCH_INLINE Pack operator-() const noexcept { return from(-value); }
    BLANCH_INLINE Pack operator<<(int count) const noexcept { return from(value << count); }
    BLANCH_INLINE Pack operator>>(int count) const noexcept { return from(value >> count); }

    /// `a * b + c`, fused where the processor can. Clang fuses only within one expression.
    BLANCH_INLINE friend Pack multiply_add(const Pack& a, const Pack& b, const Pack& c) noexcept {
        return from(a.value * b.value + c.value);
    }

    /// `a < b ? yes : no` in each lane.
    BLANCH_INLINE friend Pack select_less(const Pack& a, const Pack& b, const Pack& yes,
                                          const Pack& no) noexcept {
        Pack pack;
        native::select_less(pack.value, a.value, b.value, yes.value, no.value);
        return pack;
    }

    // Not `min` and `max`, which <windows.h> defines as macros. Both give `b` if either is NaN.
    BLANCH_INLINE friend Pack smaller(const Pack& a, const Pack& b) noexcept {
        Pack result = a;
        native::keep_smaller(result.value, b.value);
        return result;
    }
    BLANCH_INLINE friend Pack larger(const Pack& a, const Pack& b) noexcept {
        Pack result = a;
        native::keep_larger(result.value, b.value);
        return result;
    }

    BLANCH_INLINE friend Pack sqrt(const Pack& x) noexcept {
        Pack root = x;
        native::sqrt(root.value);
        return root;
    }
};

/// 0, 1, 2 and so on.
template <class P>
BLANCH_INLINE P lane_numbers() noexcept {
    return []<int... Lane>(std::integer_sequence<int, Lane...>) BLANCH_KERNEL {
        return P::from(typename P::Native{static_cast<typename P::Scalar>(Lane)...});
    }
    (std::make_integer_sequence<int, P::lanes>());
}

/// Stops the compiler from loading a pack again for each use, when loads are the bottleneck.
template <class T, int Lanes>
BLANCH_INLINE void keep_in_register(Pack<T, Lanes>& pack) noexcept {
    native::keep_in_register(pack.value);
}

/// Calls `[&]<int I>() BLANCH_KERNEL {...}` for each `I` below `Count`.
template <int Count, class Body>
BLANCH_INLINE void unrolled(const Body& body) noexcept {
    if constexpr (Count > 0) {
        unrolled<Count - 1>(body);
        body.template operator()<Count - 1>();
    }
}

/// The pack whose lane `i` is lane `Pick(i)` of `a` followed by `b`.
template <auto Pick, int OutLanes, class T, int Lanes>
BLANCH_INLINE Pack<T, OutLanes> shuffle(const Pack<T, Lanes>& a, const Pack<T, Lanes>& b) noexcept {
    if constexpr (Lanes == 1) {
        return Pick(0) == 0 ? a : b;
    } else if constexpr (OutLanes == 1) {
        return (Pick(0) < Lanes ? a : b).value[Pick(0) % Lanes];
    } else {
        return [&]<int... Lane>(std::integer_sequence<int, Lane...>) BLANCH_KERNEL {
#if defined(__GNUC__)
            return Pack<T, OutLanes>::from(
                __builtin_shufflevector(a.value, b.value, Pick(Lane)...));
#endif
        }
        (std::make_integer_sequence<int, OutLanes>());
    }
}

/// Picks lanes `First`, `First + Step` and so on, for `shuffle`.
template <int First, int Step>
constexpr int strided(int lane) noexcept {
    return First + Step * lane;
}

/// Swaps adjacent runs of `Run` lanes, a power of two.
template <int Run>
constexpr int partner(int lane) noexcept {
    return lane ^ Run;
}

/// Picks every second run of `Run` lanes, within each `Span` lanes of two packs.
template <int Lanes, int Span, int Run, int Odd>
constexpr int alternate_runs(int lane) noexcept {
    const int within = lane % Span;
    const int source = (within / Run * 2 + Odd) * Run + within % Run;
    return source / Span * Lanes + lane / Span * Span + source % Span;
}

/// Adds up the runs in each span of `Span / Run` packs; run i of the result comes from pack i.
template <int Span, int Run, int Count = Span / Run, class P>
BLANCH_INLINE P add_runs(const P* packs) noexcept {
    if constexpr (Count == 1) {
        return packs[0];
    } else {
        const P a = add_runs<Span, Run, Count / 2>(packs);
        const P b = add_runs<Span, Run, Count / 2>(packs + Count / 2);
        return shuffle<alternate_runs<P::lanes, Span, Run, 0>, P::lanes>(a, b) +
               shuffle<alternate_runs<P::lanes, Span, Run, 1>, P::lanes>(a, b);
    }
}

/// The sum of the lanes.
template <class T, int Lanes>
BLANCH_INLINE T sum(const Pack<T, Lanes>& pack) noexcept {
    if constexpr (Lanes == 1) {
        return pack.value;
    } else {
        constexpr int half = Lanes / 2;
        return sum(shuffle<strided<0, 1>, half>(pack, pack) +
                   shuffle<strided<half, 1>, half>(pack, pack));
    }
}

}  // namespace blanch::detail
