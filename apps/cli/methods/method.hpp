#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "methods/any_estimator.hpp"
#include "options.hpp"

namespace blanch {
struct Model;
}

namespace blanch::cli {

constexpr Preset preset_of(bool paper) { return paper ? Preset::paper : Preset::standard; }

/// The model in a file, or the built-in one for an empty path.
std::shared_ptr<const Model> model_at(const std::string& path);

/// Refuses a `--model` that none of the methods would read.
void require_use_of_model(const std::string& model_path, const std::vector<std::string>& methods);

/// Refuses an `--order` that is too high for the frames at this rate.
void require_usable_order(std::optional<int> order, int sample_rate_hz);

/// What `--method`, `--preset` and `--model` chose.
struct Method {
    std::string name;
    Preset preset = Preset::standard;
    std::shared_ptr<const Model> model;

    static Method from(const MethodOptions& options) {
        require_use_of_model(options.model_path, {options.name});
        return {options.name, preset_of(options.paper), model_at(options.model_path)};
    }

    /// A new estimator on `Framing::for_rate`. Any thread may call it.
    [[nodiscard]] AnyEstimator estimator(double sample_rate_hz) const;
};

}  // namespace blanch::cli
