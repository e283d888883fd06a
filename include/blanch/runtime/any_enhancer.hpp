#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <variant>

#include "blanch/core/detail/visit.hpp"
#include "blanch/enhancer.hpp"
#include "blanch/noise/any_estimator.hpp"
#include "blanch/whitened_enhancer.hpp"

namespace blanch {

/// Either kind of enhancer behind one type. The calls are those of `Enhancer`.
template <Sample T>
class AnyEnhancer {
public:
    using Scalar = T;
    using Input = std::span<const T>;
    using Output = std::span<T>;
    using Direct = Enhancer<AnyEstimator<T>>;
    using Whitened = WhitenedEnhancer<AnyEstimator<T>>;

    explicit AnyEnhancer(Direct enhancer) : held_(std::move(enhancer)) {}
    explicit AnyEnhancer(Whitened enhancer) : held_(std::move(enhancer)) {}

    void process(Input in, Output out) noexcept { process({&in, 1}, {&out, 1}); }
    void process(std::span<const Input> in, std::span<const Output> out) noexcept {
        detail::visit_either(held_, [&](auto& held) { held.process(in, out); });
    }

    void flush(Output tail) noexcept { flush({&tail, 1}); }
    void flush(std::span<const Output> tails) noexcept {
        detail::visit_either(held_, [&](auto& held) { held.flush(tails); });
    }

    void reset() noexcept {
        detail::visit_either(held_, [](auto& held) { held.reset(); });
    }

    void adapt_to(Input sample) {
        std::visit([=](auto& held) { held.adapt_to(sample); }, held_);
    }

    void set_max_attenuation_db(double attenuation_db) noexcept {
        detail::visit_either(held_,
                             [=](auto& held) { held.set_max_attenuation_db(attenuation_db); });
    }

    [[nodiscard]] std::size_t latency() const noexcept {
        return detail::visit_either(held_, [](const auto& held) { return held.latency(); });
    }

    [[nodiscard]] const AnyEstimator<T>& estimator() const noexcept {
        return *detail::visit_either(held_, [](const auto& held) { return &held.estimator(); });
    }

    [[nodiscard]] std::uint64_t invalid_samples() const noexcept {
        return detail::visit_either(held_, [](const auto& held) { return held.invalid_samples(); });
    }

private:
    std::variant<Direct, Whitened> held_;
};

}  // namespace blanch
