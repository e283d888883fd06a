#pragma once

// How the headers in generated/ hold a model; tools/embed_model.cpp writes them.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "blanch/core/types.hpp"
#include "blanch/models/detail/network_shape.hpp"

namespace blanch::detail {

/// A float that is not negative, in 16 bits: the exponent and 8 bits of mantissa, good to 0.2 %.
constexpr std::uint16_t to_short_float(float value) noexcept {
    return static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(value) + 0x4000U) >> 15U);
}

constexpr float from_short_float(std::uint16_t code) noexcept {
    return std::bit_cast<float>(std::uint32_t{code} << 15U);
}

/// The values of a matrix, column after column.
template <class Value>
struct EmbeddedMatrix {
    Index rows;
    std::span<const Value> values;

    [[nodiscard]] constexpr Index cols() const noexcept { return std::ssize(values) / rows; }
};

struct EmbeddedCodebooks {
    double sample_rate_hz;
    EmbeddedMatrix<double> speech;
    EmbeddedMatrix<double> noise;
};

struct EmbeddedBasis {
    double sample_rate_hz;
    EmbeddedMatrix<std::uint16_t> atoms;
};

inline Matrix<double> expand(const EmbeddedMatrix<double>& embedded) {
    Matrix<double> matrix(embedded.rows, embedded.cols());
    std::ranges::copy(embedded.values, matrix.data());
    return matrix;
}

inline Matrix<float> expand(const EmbeddedMatrix<std::uint16_t>& embedded) {
    Matrix<float> matrix(embedded.rows, embedded.cols());
    std::ranges::transform(embedded.values, matrix.data(), from_short_float);
    return matrix;
}

/// A combiner's weights are embedded as multiples of `network::weight_step`, in 16 bits.
inline constexpr int weight_offset = 1 << 15;

/// Each weight is four of the letters `a` to `p`, highest first. Compilers read text far faster
/// than numbers.
inline std::vector<float> expand(std::span<const char* const> lines) {
    std::vector<float> weights;
    for (const char* line : lines) {
        for (; *line != 0; line += 4) {
            int code = 0;
            for (int i = 0; i < 4; ++i) code = 16 * code + (line[i] - 'a');
            weights.push_back(static_cast<float>(code - weight_offset) * network::weight_step);
        }
    }
    return weights;
}

}  // namespace blanch::detail
