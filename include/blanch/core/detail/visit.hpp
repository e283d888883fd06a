#pragma once

#include <variant>

namespace blanch::detail {

/// Calls `action` with what the variant holds. Unlike `std::visit`, it has no way to throw.
template <class Either, class Action>
requires(std::variant_size_v<Either> == 2) auto visit_either(Either& either,
                                                             const Action& action) noexcept {
    auto* first = std::get_if<0>(&either);
    return first != nullptr ? action(*first) : action(*std::get_if<1>(&either));
}

}  // namespace blanch::detail
