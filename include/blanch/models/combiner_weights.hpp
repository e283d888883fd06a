#pragma once

#include <algorithm>
#include <vector>

#include "blanch/core/error.hpp"

namespace blanch {

/// The weights of the learned combiner, in the order in which it reads them.
struct CombinerWeights {
    std::vector<float> values{};

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .that(std::ranges::all_of(values, detail::is_finite<float>),
                  "a weight is not a finite number")
            .problem();
    }
};

}  // namespace blanch
