#pragma once

// A network as data. All activations are rows of one table, with a value for each band in a row.
// Every band has the same weights, and a step reads and writes runs of adjacent rows.

#include <cmath>
#include <span>
#include <vector>

namespace blanch::detail::network {

/// The number of bands is a multiple of this, and a layer's outputs of half of it.
inline constexpr int band_group = 16;

/// Built-in and trained weights are multiples of this, which lets them run in 16 bits.
inline constexpr float weight_step = 1.0F / 4096;

inline void round_to_steps(std::span<float> weights) noexcept {
    for (float& weight : weights) weight = std::round(weight / weight_step) * weight_step;
}

enum class Operation {
    shift,     ///< Copies rows from the band `offset` away, with zeros beyond the ends
    average,   ///< Fills rows with their mean over the bands that the stream has
    dense,     ///< Weighted sums, plus biases and the rows at `other`, kept within bounds
    mix,       ///< A learned sum over the bands of each row, for a network of one group
    remember,  ///< Gates, then as many candidates, move the memory at `other`
};

struct Step {
    static constexpr int no_row = -1;

    Operation operation;
    int from;
    int inputs;
    int to;
    int outputs;
    int other = no_row;
    int offset = 0;
    float least = 0;
    float most = 0;
    /// Each band has its own biases, which tell it where it lies.
    bool has_band_biases = false;
    /// A run of `outputs` weights for each input, then the biases.
    int first_weight = 0;
};

struct Shape {
    int bands = 0;
    /// Row 0 only pads the reads of neighbours, and the last row is never read from them.
    int rows = 0;
    int features = 0;  ///< The first row of the network's input
    int outputs = 0;   ///< And of its output
    int weight_count = 0;
    std::vector<Step> steps{};

    [[nodiscard]] int matrix_size(const Step& step) const noexcept {
        if (step.operation == Operation::mix) return bands * bands;
        return step.operation == Operation::dense ? step.inputs * step.outputs : 0;
    }

    [[nodiscard]] int bias_count(const Step& step) const noexcept {
        if (step.operation != Operation::dense) return 0;
        return step.outputs * (step.has_band_biases ? bands : 1);
    }

    void add(Step step) {
        step.first_weight = weight_count;
        weight_count += matrix_size(step) + bias_count(step);
        steps.push_back(step);
    }

    void add_shift(int from, int to, int count, int offset) {
        add({Operation::shift, from, count, to, count, Step::no_row, offset});
    }

    void add_dense(int from, int inputs, int to, int count, float least, float most,
                   int added = Step::no_row) {
        add({Operation::dense, from, inputs, to, count, added, 0, least, most});
    }
};

}  // namespace blanch::detail::network
