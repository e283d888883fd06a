#pragma once

#include <optional>
#include <span>

#include "blanch/pitch/pitch_tracker.hpp"
#include "blanch/pitch/pitch_whitener.hpp"
#include "methods/any_estimator.hpp"

namespace blanch::cli {

/// A pitch tracker's whitener, or none, behind one type.
class AnyWhitener {
public:
    using Scalar = float;

    AnyWhitener() = default;
    AnyWhitener(AnyEstimator estimator, const WhitenerConfig& config)
        : whitener_(pitch_whitener(std::move(estimator), config)) {}

    void process(std::span<const float> in, std::span<float> out) noexcept {
        whitener_ ? whitener_->process(in, out) : NoWhitening<float>().process(in, out);
    }
    void flush(std::span<float> tail) noexcept {
        if (whitener_) whitener_->flush(tail);
    }
    void reset() noexcept {
        if (whitener_) whitener_->reset();
    }
    [[nodiscard]] std::size_t latency() const noexcept {
        return whitener_ ? whitener_->latency() : 0;
    }

private:
    std::optional<decltype(pitch_whitener(std::declval<AnyEstimator>()))> whitener_;
};

}  // namespace blanch::cli
