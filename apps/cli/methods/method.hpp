#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "blanch/noise/any_estimator.hpp"
#include "blanch/runtime/method.hpp"
#include "options.hpp"

namespace blanch::cli {

using Estimator = AnyEstimator<float>;

/// The model in a file, or the built-in one for an empty path.
std::shared_ptr<const Model> model_at(const std::string& path);

/// The text of a model's file.
std::string text_of(const Model& model);

/// Refuses `options`, as in "--model needs", unless one of the named methods has the ability.
void require_ability(bool MethodTraits::*ability, const std::vector<std::string>& names,
                     const std::string& options);

/// What the options ask of the named methods, with the model loaded. Refuses a `--model`,
/// `--signal` or `--preset` that all of them would ignore, or that do not go together.
MethodSettings settings_for(const MethodOptions& options, const std::vector<std::string>& names);

/// Refuses an `--order` that is too high for the frames at this rate.
void require_usable_order(std::optional<int> order, int sample_rate_hz);

/// Beside the library's methods, `--method` offers two baselines.
enum class NoiseSource { method, none, oracle };

/// What `--method`, `--preset`, `--model` and `--signal` chose.
struct MethodChoice {
    NoiseSource source = NoiseSource::method;
    MethodSettings settings{};

    /// A method is given only the settings that it has, so that a comparison can share them.
    static MethodChoice named(const std::string& name, MethodSettings settings);
    static MethodChoice from(const MethodOptions& options);

    /// What the estimator will keep; empty if it has no such choice.
    [[nodiscard]] std::optional<Signal> signal() const noexcept;

    /// A new estimator on `Framing::for_rate`; not for a baseline. Any thread may call it.
    [[nodiscard]] Estimator estimator(double sample_rate_hz) const;
};

/// Refuses to enhance for any event: the steady background is all that would go.
void require_signal_to_enhance(const MethodChoice& method);

}  // namespace blanch::cli
