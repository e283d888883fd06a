#pragma once

// BLANCH_TEST_SANITIZED is defined under the sanitizers that take over malloc and reserve
// terabytes of address space.

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define BLANCH_TEST_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define BLANCH_TEST_SANITIZED
#endif
#endif
