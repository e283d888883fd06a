#pragma once

#include <memory>

#include "blanch/models/generated/bases.hpp"
#include "blanch/models/generated/codebooks.hpp"
#include "blanch/models/model.hpp"

namespace blanch {
namespace detail {

inline Basis expand(const EmbeddedBasis& basis) {
    return {basis.sample_rate_hz, expand(basis.atoms)};
}

inline Model expand_builtin_model() {
    Model model;
    for (const EmbeddedCodebooks& pair : generated::codebooks) {
        model.codebooks.push_back(
            {pair.sample_rate_hz, {expand(pair.speech)}, {expand(pair.noise)}});
    }
    model.speech_basis = expand(generated::speech_basis);
    model.noise_basis = expand(generated::noise_basis);
    return model;
}

}  // namespace detail

/// The model that is compiled in, shared by every caller. docs/training.md says what it was trained
/// on and how to regenerate it.
inline std::shared_ptr<const Model> builtin_model() {
    static const auto model = std::make_shared<const Model>(detail::expand_builtin_model());
    return model;
}

namespace detail {

// In a configuration, an empty model stands for the built-in one.

inline std::shared_ptr<const Model> or_builtin(const std::shared_ptr<const Model>& model) {
    return model ? model : builtin_model();
}

inline Problem model_problem(const std::shared_ptr<const Model>& model) {
    return model ? within("model", model->problem()) : std::nullopt;
}

}  // namespace detail
}  // namespace blanch
