#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "blanch/core/preset.hpp"
#include "blanch/core/signal.hpp"

namespace blanch {

struct Model;

/// The noise estimators that can be chosen at run time.
enum class Method { parnmf, adaptive_nmf, fixed_nmf, mmse, minstat, imcra };

/// What a method is called, and what it can do.
struct MethodTraits {
    Method method;
    std::string_view name;
    bool uses_model = false;  ///< It also has the choice of signal, and the fast preset.
    bool adapts = false;      ///< It learns from `adapt_to`, and can save what it has learnt.
};

/// In the order of `Method`.
inline constexpr std::array all_methods{
    MethodTraits{.method = Method::parnmf, .name = "parnmf", .uses_model = true, .adapts = true},
    MethodTraits{
        .method = Method::adaptive_nmf, .name = "adaptive-nmf", .uses_model = true, .adapts = true},
    MethodTraits{.method = Method::fixed_nmf, .name = "fixed-nmf", .uses_model = true},
    MethodTraits{.method = Method::mmse, .name = "mmse"},
    MethodTraits{.method = Method::minstat, .name = "minstat"},
    MethodTraits{.method = Method::imcra, .name = "imcra"},
};

constexpr const MethodTraits& traits_of(Method method) noexcept {
    return all_methods[static_cast<std::size_t>(method)];
}

constexpr std::optional<Method> method_named(std::string_view name) noexcept {
    for (const MethodTraits& traits : all_methods) {
        if (traits.name == name) return traits.method;
    }
    return std::nullopt;
}

/// All that `make_estimator` needs but the sample rate.
struct MethodSettings {
    Method method = Method::parnmf;
    Preset preset = Preset::standard;
    /// Empty for the built-in model.
    std::shared_ptr<const Model> model{};
    /// What to keep. Unless set, what the model was made for, or else `usual_signal`.
    std::optional<Signal> signal = std::nullopt;
    /// What suits the estimator's use: `Signal::anything` for a whitener. No method refuses it.
    Signal usual_signal = Signal::speech;
    /// The stream's length, if it is known, so that a short one takes less memory. It changes no
    /// estimate, and no method refuses it.
    std::optional<double> length_s = std::nullopt;
};

}  // namespace blanch
