#pragma once

#include <nanobind/stl/string.h>

#include <cstdint>
#include <string>

#include "arrays.hpp"
#include "blanch/core/error.hpp"
#include "blanch/core/limits.hpp"
#include "blanch/runtime/streams/audio_view.hpp"

namespace blanch::python {

/// Anything that NumPy can read, as (samples,) or (samples, channels). An array of float32,
/// float64, int16 or int32 is read where it lies, whatever its strides.
class AudioArray {
public:
    AudioArray(nb::handle source, const char* name) : array_(readable(source, name)), name_(name) {
        PyArrayObject* array = raw(array_);
        const int axes = PyArray_NDIM(array);
        if (axes != 1 && axes != 2) refuse("it must be (samples,) or (samples, channels)");
        has_channel_axis_ = axes == 2;
        first_ = PyArray_DATA(array);
        type_ = PyArray_TYPE(array);
        length_ = static_cast<std::size_t>(PyArray_DIM(array, 0));
        sample_bytes_ = PyArray_STRIDE(array, 0);
        if (!has_channel_axis_) return;
        channels_ = static_cast<std::size_t>(PyArray_DIM(array, 1));
        channel_bytes_ = PyArray_STRIDE(array, 1);
    }

    /// For a whole signal, whose channels are not known beforehand.
    void require_samples_first() const {
        if (length_ > 0 && length_ < channels_) refuse(swapped);
        if (channels_ < 1 || channels_ > limits::max_channels) {
            refuse("it must have 1 to " + std::to_string(limits::max_channels) + " channels");
        }
    }

    void require_channels(std::size_t channels) const {
        if (channels_ == channels) return;
        if (has_channel_axis_ && length_ == channels) refuse(swapped);
        refuse("the stream takes (samples, " + std::to_string(channels) + "); see its `channels`");
    }

    /// Calls `use(StridedAudio<const T>)`, which needs no GIL.
    template <class Use>
    decltype(auto) visit(const Use& use) const {
        switch (type_) {
            case NPY_FLOAT64: return use(view<double>());
            case NPY_INT16: return use(view<std::int16_t>());
            case NPY_INT32: return use(view<std::int32_t>());
            default: return use(view<float>());
        }
    }

    [[nodiscard]] const nb::object& array() const noexcept { return array_; }
    [[nodiscard]] std::size_t length() const noexcept { return length_; }
    [[nodiscard]] std::size_t channels() const noexcept { return channels_; }
    [[nodiscard]] bool has_channel_axis() const noexcept { return has_channel_axis_; }
    [[nodiscard]] bool is_double() const noexcept { return type_ == NPY_FLOAT64; }

private:
    static constexpr const char* swapped =
        "its axes look swapped: blanch takes (samples, channels), so pass its transpose, .T";

    static std::string attribute_text(nb::handle array, const char* attribute) {
        return nb::cast<std::string>(owned(PyObject_Str(nb::getattr(array, attribute).ptr())));
    }

    static bool is_read_in_place(int type) noexcept {
        return type == NPY_FLOAT32 || type == NPY_FLOAT64 || type == NPY_INT16 || type == NPY_INT32;
    }

    static nb::object readable(nb::handle source, const char* name) {
        nb::object array =
            PyArray_Check(source.ptr()) ? nb::borrow(source) : owned(PyArray_FROM_O(source.ptr()));
        int type = PyArray_TYPE(raw(array));
        if (is_read_in_place(type) && PyArray_ISBEHAVED_RO(raw(array))) return array;
        if (type == NPY_HALF) type = NPY_FLOAT32;
        if (type == NPY_LONGDOUBLE) type = NPY_FLOAT64;
        if (!is_read_in_place(type)) refuse_type(source, array, name);
        return owned(PyArray_FROM_OTF(array.ptr(), type, NPY_ARRAY_ALIGNED | NPY_ARRAY_FORCECAST));
    }

    [[noreturn]] static void refuse_type(nb::handle source, nb::handle array, const char* name) {
        if (PyArray_NDIM(raw(array)) == 0) {
            fail(detail::joined(
                {name, " must be an array of samples, not ", nb::inst_name(source).c_str()}));
        }
        const bool is_integer = PyArray_ISINTEGER(raw(array));
        fail(detail::joined({name, " is of ", attribute_text(array, "dtype"),
                             is_integer ? ", whose full scale is not known" : "",
                             "; give float32, float64, int16 or int32"}));
    }

    [[noreturn]] void refuse(const std::string& reason) const {
        fail(detail::joined(
            {name_, " has the shape ", attribute_text(array_, "shape"), ", but ", reason}));
    }

    template <class T>
    [[nodiscard]] StridedAudio<const T> view() const noexcept {
        constexpr std::ptrdiff_t size = sizeof(T);
        return {static_cast<const T*>(first_), length_, sample_bytes_ / size,
                channel_bytes_ / size};
    }

    nb::object array_;
    const char* name_;
    const void* first_ = nullptr;
    int type_ = NPY_FLOAT32;
    bool has_channel_axis_ = false;
    std::size_t length_ = 0;
    std::size_t channels_ = 1;
    std::ptrdiff_t sample_bytes_ = 0;
    std::ptrdiff_t channel_bytes_ = 0;
};

}  // namespace blanch::python
