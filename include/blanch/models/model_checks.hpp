#pragma once

#include <string_view>

#include "blanch/core/error.hpp"

namespace blanch::limits {

/// For one codebook or basis. Speech and noise together stay within `max_atoms`.
inline constexpr int max_model_atoms = 500;
inline constexpr int max_codebook_order = 64;
inline constexpr int max_codebook_rates = 8;
/// Bins times atoms of one basis.
inline constexpr int max_basis_values = 1'000'000;

/// Of a noise print's steadiness and succession.
inline constexpr float max_print_value = 1e6F;
inline constexpr double min_quiet_level = -200;
inline constexpr double max_quiet_level = 10;
inline constexpr float max_format_1_weight = 100;

/// Below the lowest stream rate, since an adapted basis ends on a bin of its stream.
inline constexpr double min_basis_rate_hz = 4'000;

}  // namespace blanch::limits

namespace blanch::detail {

/// Says which part of a model has the problem.
BLANCH_OUT_OF_LINE inline Problem within(std::string_view part, const Problem& problem) {
    return problem ? Problem(joined({part, ": ", *problem})) : problem;
}

}  // namespace blanch::detail
