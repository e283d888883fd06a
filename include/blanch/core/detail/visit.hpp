#pragma once

#include <variant>

namespace blanch::detail {

/// Calls `action` with what the variant holds. Unlike `std::visit`, it has no way to throw.
template <class First, class Second, class Action>
auto visit_either(std::variant<First, Second>& either, const Action& action) noexcept {
    auto* first = std::get_if<First>(&either);
    return first != nullptr ? action(*first) : action(*std::get_if<Second>(&either));
}

}  // namespace blanch::detail
