#pragma once

#include <nanobind/ndarray.h>

#include <chrono>
#include <utility>

#include "arrays.hpp"
#include "blanch/runtime/factorise.hpp"

namespace blanch::python {

template <Sample T>
using MatrixArray = nb::ndarray<const T, nb::ndim<2>, nb::f_contig, nb::device::cpu>;

/// Lets Ctrl-C stop the work. It looks seldom, since taking the GIL may mean a wait.
inline auto stop_on_signal() {
    using Clock = std::chrono::steady_clock;
    return [last = Clock::now()](const NmfProgress& /*progress*/) mutable {
        if (Clock::now() - last < std::chrono::milliseconds(200)) return true;
        const nb::gil_scoped_acquire locked;
        last = Clock::now();
        return PyErr_CheckSignals() == 0;
    };
}

/// The basis and the activations.
template <Sample T>
nb::tuple nmf(Divergence kind, const MatrixArray<T>& data, Index rank, const MatrixArray<T>& known,
              NmfOptions options) {
    const auto matrix = [](const MatrixArray<T>& array) {
        return Eigen::Map<const Matrix<T>>(array.data(), detail::to_index(array.shape(0)),
                                           detail::to_index(array.shape(1)));
    };
    const auto array = [](Matrix<T>& factor) -> nb::object {
        const Shape shape =
            Shape().then(detail::to_size(factor.cols())).then(detail::to_size(factor.rows()));
        return array_owning(std::move(factor), shape).attr("T");
    };
    options.progress = stop_on_signal();
    Factors<T> factors = [&] {
        const nb::gil_scoped_release unlocked;
        return factorise<T>(kind, matrix(data), rank, matrix(known), options);
    }();
    if (factors.progress.cancelled) throw nb::python_error();
    return nb::make_tuple(array(factors.basis), array(factors.activations));
}

}  // namespace blanch::python
