#pragma once

#include <cmath>
#include <limits>

#include "blanch/core/error.hpp"
#include "blanch/core/types.hpp"

namespace blanch {

/// How a factorisation measures the misfit of a model value `m` to a data value `v`.
enum class Divergence {
    itakura_saito,     ///< v/m - ln(v/m) - 1, for power spectra: quiet bins count as much as loud.
    kullback_leibler,  ///< v ln(v/m) - v + m, for magnitude spectra.
};

/// The misfit of one value. Zeros count as the least normal float, so the result is finite.
inline double divergence(Divergence kind, double data, double model) noexcept {
    constexpr double least = (std::numeric_limits<float>::min)();
    const double v = data > 0 ? data : least;
    const double m = model > 0 ? model : least;
    const double log_ratio = std::log(v / m);
    return kind == Divergence::itakura_saito ? v / m - log_ratio - 1 : v * log_ratio - v + m;
}

/// The misfit summed over two Eigen arrays or matrices of one shape.
template <class Data, class Model>
double divergence(Divergence kind, const Eigen::DenseBase<Data>& data,
                  const Eigen::DenseBase<Model>& model) {
    if (data.rows() != model.rows() || data.cols() != model.cols()) {
        fail("the data and the model of a divergence differ in shape");
    }
    const auto& data_values = data.eval();
    const auto& model_values = model.eval();
    double total = 0;
    for (Index column = 0; column < data.cols(); ++column) {
        for (Index row = 0; row < data.rows(); ++row) {
            total += divergence(kind, data_values(row, column), model_values(row, column));
        }
    }
    return total;
}

}  // namespace blanch
