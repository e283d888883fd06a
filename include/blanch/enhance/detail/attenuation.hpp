#pragma once

#include <cmath>
#include <optional>

#include "blanch/core/error.hpp"
#include "blanch/core/types.hpp"

namespace blanch::detail {

inline constexpr double deepest_attenuation_db = 100;

inline Problem attenuation_problem(const std::optional<double>& max_attenuation_db) {
    return Checks()
        .range("max_attenuation_db", max_attenuation_db.value_or(0), 0, deepest_attenuation_db)
        .problem();
}

/// The amplitude gain that attenuates by this much.
template <Sample T>
T gain_of_attenuation(double attenuation_db) noexcept {
    return static_cast<T>(std::pow(10, -attenuation_db / 20));
}

}  // namespace blanch::detail
