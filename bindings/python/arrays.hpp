#pragma once

// NumPy arrays in and out. Its own C interface is used, since the general one of nanobind would add
// a third to the cost of a short block.

#include <nanobind/nanobind.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <array>
#include <concepts>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace blanch::python {

namespace nb = nanobind;

template <std::floating_point T>
inline constexpr int numpy_type = std::same_as<T, float> ? NPY_FLOAT32 : NPY_FLOAT64;

/// Takes over a new reference, or raises Python's error for null.
inline nb::object owned(PyObject* object) {
    if (object == nullptr) throw nb::python_error();
    return nb::steal(object);
}

inline PyArrayObject* raw(nb::handle array) noexcept {
    return reinterpret_cast<PyArrayObject*>(array.ptr());
}

class Shape {
public:
    /// With one more axis, if `wanted`.
    Shape& then(std::size_t size, bool wanted = true) noexcept {
        if (wanted) sizes_[count_++] = static_cast<npy_intp>(size);
        return *this;
    }

    [[nodiscard]] int axes() const noexcept { return static_cast<int>(count_); }
    [[nodiscard]] const npy_intp* sizes() const noexcept { return sizes_.data(); }

private:
    std::array<npy_intp, 3> sizes_{};
    std::size_t count_ = 0;
};

template <std::floating_point T>
nb::object new_array(const Shape& shape) {
    return owned(PyArray_SimpleNew(shape.axes(), shape.sizes(), numpy_type<T>));
}

/// An array on the storage of a vector or matrix, which it keeps alive.
template <class Values>
nb::object array_owning(Values values, const Shape& shape) {
    auto kept = std::make_unique<Values>(std::move(values));
    constexpr int type = numpy_type<typename Values::value_type>;
    nb::object array =
        owned(PyArray_SimpleNewFromData(shape.axes(), shape.sizes(), type, kept->data()));
    nb::capsule owner(kept.get(), [](void* old) noexcept { delete static_cast<Values*>(old); });
    static_cast<void>(kept.release());
    if (PyArray_SetBaseObject(raw(array), owner.release().ptr()) != 0) throw nb::python_error();
    return array;
}

/// Empties a vector into an array. Few values are copied, which keeps the vector's memory.
template <std::floating_point T>
nb::object array_taking(std::vector<T>& values, const Shape& shape) {
    constexpr std::size_t few = 16'384;
    if (values.size() > few) return array_owning(std::exchange(values, {}), shape);
    nb::object array = new_array<T>(shape);
    std::ranges::copy(values, static_cast<T*>(PyArray_DATA(raw(array))));
    values.clear();
    return array;
}

}  // namespace blanch::python
