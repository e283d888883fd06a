#pragma once

#include <array>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "blanch/core/detail/float_bits.hpp"

// For the code of messages, which would otherwise be compiled again at each check.
#if defined(__GNUC__)
#define BLANCH_OUT_OF_LINE __attribute__((noinline))
#else
#define BLANCH_OUT_OF_LINE
#endif

namespace blanch {

/// The one exception that the library throws: a bad configuration, model or training set.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// What is wrong, if anything. Each configuration has a `problem()` that returns one, for callers
/// who cannot catch the constructor's exception.
using Problem = std::optional<std::string>;

/// Throws `Error`. Without exceptions, prints the message to standard error and aborts.
[[noreturn]] BLANCH_OUT_OF_LINE inline void fail(const std::string& message) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    throw Error(message);
#else
    static_cast<void>(std::fprintf(stderr, "blanch: %s\n", message.c_str()));
    std::abort();
#endif
}

namespace detail {

BLANCH_OUT_OF_LINE inline std::string to_text(double value) {
    std::array<char, 32> text{};
    static_cast<void>(std::snprintf(text.data(), text.size(), "%.10g", value));
    return text.data();
}

/// Compiles to far less than a chain of `+`, each link of which is inlined.
BLANCH_OUT_OF_LINE inline std::string joined(std::initializer_list<std::string_view> parts) {
    std::string text;
    for (const std::string_view part : parts) text += part;
    return text;
}

/// Keeps the first problem of a chain: `return Checks().range(...).that(...).problem();`
class Checks {
public:
    BLANCH_OUT_OF_LINE Checks& also(const Problem& problem) {
        if (!problem_) problem_ = problem;
        return *this;
    }

    BLANCH_OUT_OF_LINE Checks& that(bool holds, std::string_view otherwise) {
        return holds ? *this : also(std::string(otherwise));
    }

    template <class Value, class Low, class High>
    Checks& range(std::string_view field, Value value, Low low, High high) {
        return between(field, static_cast<double>(value), static_cast<double>(low),
                       static_cast<double>(high));
    }

    [[nodiscard]] BLANCH_OUT_OF_LINE Problem problem() const { return problem_; }

    void enforce() const {
        if (problem_) fail(*problem_);
    }

private:
    // No template, so that the message's code is compiled once.
    BLANCH_OUT_OF_LINE Checks& between(std::string_view field, double value, double low,
                                       double high) {
        if (is_finite(value) && value >= low && value <= high) return *this;
        return also(joined({field, " is ", to_text(value), ", but must be from ", to_text(low),
                            " to ", to_text(high)}));
    }

    Problem problem_;
};

/// Lets a constructor validate in its first initialiser, before anything is allocated.
template <class Config>
Config validated(Config config) {
    Checks().also(config.problem()).enforce();
    return config;
}

}  // namespace detail
}  // namespace blanch
