#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complex>
#include <concepts>
#include <cstddef>
#include <span>

#include "blanch/core/preset.hpp"
#include "blanch/core/signal.hpp"

namespace blanch {

/// The precisions that every component is built for.
template <class T>
concept Sample = std::same_as<T, float> || std::same_as<T, double>;

using Index = Eigen::Index;

/// One value for each frequency bin, from DC to Nyquist.
template <Sample T>
using Spectrum = Eigen::Array<T, Eigen::Dynamic, 1>;

template <Sample T>
using ComplexSpectrum = Eigen::Array<std::complex<T>, Eigen::Dynamic, 1>;

template <Sample T>
using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;

/// Bins run down the rows; each column is a frame or an atom.
template <Sample T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

namespace detail {

/// Makes a template of code that has one precision, so that only the files that use it compile it.
/// An inline function costs every file that includes it all that it instantiates.
template <class T>
concept Lazy = Sample<T>;

// Eigen counts with signed integers and the standard library with unsigned ones.
constexpr std::size_t to_size(Index count) noexcept { return static_cast<std::size_t>(count); }
constexpr Index to_index(std::size_t count) noexcept { return static_cast<Index>(count); }

/// The storage of an Eigen array, vector or matrix.
template <class Dense>
auto as_span(Dense& values) noexcept {
    return std::span(values.data(), to_size(values.size()));
}

/// Far faster than `std::ranges::copy`, which in GCC 12 copies a span one value at a time.
template <class From, class To>
void copy_span(std::span<From> from, To* to) noexcept {
    std::copy(from.data(), from.data() + from.size(), to);
}

}  // namespace detail
}  // namespace blanch
