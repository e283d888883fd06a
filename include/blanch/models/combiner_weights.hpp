#pragma once

#include <algorithm>
#include <vector>

#include "blanch/core/error.hpp"
#include "blanch/models/detail/network_layout.hpp"

namespace blanch {

/// The weights of the learned combiner, in the order in which it reads them.
struct CombinerWeights {
    std::vector<float> values{};

    [[nodiscard]] Problem problem() const {
        // The bound keeps the sums of every layer finite.
        const auto is_weight = [](float value) {
            return detail::is_finite(value) && value >= -100 && value <= 100;
        };
        return detail::Checks()
            .that(std::ssize(values) == detail::network::weight_count,
                  "it has " + std::to_string(values.size()) + " weights, but must have " +
                      std::to_string(detail::network::weight_count))
            .that(std::ranges::all_of(values, is_weight),
                  "every weight must be a number from -100 to 100")
            .problem();
    }
};

}  // namespace blanch
