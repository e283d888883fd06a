#pragma once

#include "blanch/core/error.hpp"

namespace blanch {

/// A stretch of a signal with noise alone.
struct Pause {
    static constexpr double shortest_s = 0.05;  ///< A shorter one may not hold a whole frame
    static constexpr double rounding_s = 0.001;

    double start_s = 0;
    double end_s = 0.5;

    [[nodiscard]] Problem problem() const {
        constexpr double latest_s = 1e7;
        return detail::Checks()
            .range("pause.start_s", start_s, 0, latest_s)
            .range("pause.end_s", end_s, 0, latest_s)
            .that(end_s - start_s >= shortest_s - rounding_s,
                  "the pause from " + detail::to_text(start_s) + " to " + detail::to_text(end_s) +
                      " s must last at least 0.05 s")
            .problem();
    }
};

}  // namespace blanch
