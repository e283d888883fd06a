#pragma once

#include <memory>

#include "blanch/models/model.hpp"

namespace blanch {

/// A flat model, until the trained one is embedded.
inline std::shared_ptr<const Model> builtin_model() {
    const Codebook flat{Vector<double>::LinSpaced(14, 0.21, 2.93)};
    const Basis basis{16000, Matrix<float>::Ones(257, 40)};
    return std::make_shared<const Model>(
        Model{{{8000, flat, flat}, {16000, flat, flat}}, basis, basis});
}

}  // namespace blanch
