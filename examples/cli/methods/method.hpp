#pragma once

#include <memory>
#include <string>

#include "methods/any_estimator.hpp"
#include "options.hpp"

namespace blanch {
struct Model;
}

namespace blanch::cli {

constexpr Preset preset_of(bool paper) { return paper ? Preset::paper : Preset::standard; }

/// The model in a file, or the built-in one for an empty path.
std::shared_ptr<const Model> model_at(const std::string& path);

/// What `--method`, `--preset` and `--model` chose.
struct Method {
    std::string name;
    Preset preset = Preset::standard;
    std::shared_ptr<const Model> model;

    static Method from(const MethodOptions& options) {
        return {options.name, preset_of(options.paper), model_at(options.model_path)};
    }

    /// A new estimator on `Framing::for_rate`. Any thread may call it.
    [[nodiscard]] AnyEstimator estimator(double sample_rate_hz) const;
};

}  // namespace blanch::cli
