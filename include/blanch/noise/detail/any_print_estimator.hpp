#pragma once

#include <memory>

#include "blanch/combiner/detail/any_combiner.hpp"

namespace blanch::detail {

/// A noise print at work on a stream.
class AnyPrintEstimator {
public:
    virtual ~AnyPrintEstimator() = default;
    [[nodiscard]] virtual std::unique_ptr<AnyPrintEstimator> clone() const = 0;

    /// For speech it gives only `quick`, as a combiner's guide.
    virtual Combined update(const float* periodogram) noexcept = 0;
    /// The sample's, over the bins.
    [[nodiscard]] virtual float mean_power() const noexcept = 0;
    virtual void reset() noexcept = 0;
};

}  // namespace blanch::detail
