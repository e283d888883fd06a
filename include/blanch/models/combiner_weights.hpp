#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "blanch/core/error.hpp"
#include "blanch/core/types.hpp"
#include "blanch/models/detail/format_1_network.hpp"
#include "blanch/models/detail/subband_network.hpp"
#include "blanch/models/model_checks.hpp"

namespace blanch {

/// The combiner's architectures, by their numbers in a model file.
enum class Network {
    format_1 = 1,  ///< Release 0.1's, which can be run but no longer trained
    standard = 2,
    fast = 3,
};

namespace detail {

constexpr Network network_of(Preset preset) noexcept {
    return preset == Preset::fast ? Network::fast : Network::standard;
}

inline network::Shape shape_of(Network network) {
    if (network == Network::format_1) return format_1::shape();
    return subbands::shape(network == Network::fast ? subbands::fast_size
                                                    : subbands::standard_size);
}

}  // namespace detail

/// The weights of a learned combiner, in the order in which it reads them.
struct CombinerWeights {
    /// Empty for the built-in ones, which follow the preset and the signal.
    std::vector<float> values{};
    Network network = Network::standard;

    [[nodiscard]] bool empty() const noexcept { return values.empty(); }

    [[nodiscard]] Problem problem() const {
        if (empty()) return std::nullopt;
        // The bound keeps the sums of every layer finite.
        const float limit = network == Network::format_1 ? limits::max_format_1_weight
                                                         : detail::subbands::weight_limit;
        const auto is_weight = [limit](float value) {
            return detail::is_finite(value) && value >= -limit && value <= limit;
        };
        const int count = detail::shape_of(network).weight_count;
        return detail::Checks()
            .that(std::ssize(values) == count,
                  detail::joined({"it has ", std::to_string(values.size()),
                                  " weights, but must have ", std::to_string(count)}))
            .that(std::ranges::all_of(values, is_weight),
                  detail::joined({"every weight must be a number from ", detail::to_text(-limit),
                                  " to ", detail::to_text(limit)}))
            .problem();
    }
};

}  // namespace blanch
