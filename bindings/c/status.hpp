#pragma once

// From exceptions to statuses.

#include <array>
#include <concepts>
#include <cstdio>
#include <exception>
#include <new>

#include "blanch/blanch.h"
#include "blanch/core/error.hpp"

namespace blanch::c {

/// Of a fixed size, so that it can also tell of a lack of memory.
inline thread_local std::array<char, 1024> last_error{};

inline blanch_status report(blanch_status status, const char* cause) noexcept {
    static_cast<void>(std::snprintf(last_error.data(), last_error.size(), "%s", cause));
    return status;
}

template <std::invocable Work>
blanch_status guarded(const Work& work) noexcept {
    try {
        work();
        return BLANCH_OK;
    } catch (const Error& error) {
        return report(BLANCH_INVALID_ARGUMENT, error.what());
    } catch (const std::bad_alloc&) {
        return report(BLANCH_OUT_OF_MEMORY, "out of memory");
    } catch (const std::exception& error) {
        return report(BLANCH_INTERNAL_ERROR, error.what());
    } catch (...) {
        return report(BLANCH_INTERNAL_ERROR, "a callback threw an exception");
    }
}

template <class T>
T* required(T* pointer, const char* name) {
    if (pointer == nullptr) fail(detail::joined({name, " is null"}));
    return pointer;
}

/// Stores the pointer that `make` returns, or null if it fails.
template <class Handle, std::invocable Make>
blanch_status create(Handle** handle, const Make& make) noexcept {
    return guarded([&] {
        *required(handle, "the place for the result") = nullptr;
        *handle = make();
    });
}

}  // namespace blanch::c
