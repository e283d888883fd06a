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

/// Refuses a `--model` that none of the methods would read.
void require_use_of_model(const std::string& model_path, const std::vector<std::string>& names);

/// Refuses an `--order` that is too high for the frames at this rate.
void require_usable_order(std::optional<int> order, int sample_rate_hz);

/// Beside the library's methods, `--method` offers two baselines.
enum class NoiseSource { method, none, oracle };

/// What `--method`, `--preset` and `--model` chose.
struct MethodChoice {
    NoiseSource source = NoiseSource::method;
    MethodSettings settings{};

    static MethodChoice named(const std::string& name, MethodSettings settings);
    static MethodChoice from(const MethodOptions& options);

    /// A new estimator on `Framing::for_rate`; not for a baseline. Any thread may call it.
    [[nodiscard]] Estimator estimator(double sample_rate_hz) const;
};

}  // namespace blanch::cli
