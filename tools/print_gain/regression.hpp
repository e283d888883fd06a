#pragma once

// Fits the weights of `PrintGain` to examples, by Adam (D. Kingma and J. Ba, 2015).

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "examples.hpp"

namespace blanch::tools {

class Regression {
public:
    Regression(std::vector<Example> examples, Random& random) : examples_(std::move(examples)) {
        for (std::size_t i = examples_.size(); i > 1; --i) {
            std::swap(examples_[i - 1], examples_[random.below(i)]);
        }
        whiten_measures();
        for (float& weight : weights_) weight = static_cast<float>(0.2 * random.gaussian());
    }

    /// The rate falls to zero over the steps.
    void descend(int steps) {
        constexpr float peak_rate = 0.015F;
        constexpr float most_surprise = 10;
        constexpr float decay = 0.01F;
        Vector<float> momentum = Vector<float>::Zero(weights_.size());
        Vector<float> squares = momentum;
        float usual_norm = 0;
        const std::size_t batches = examples_.size() / batch_size;
        for (int step = 0; step < steps; ++step) {
            find_gradient(&examples_[detail::to_size(step) % batches * batch_size]);
            // A loud bin that goes wrong must not throw the weights off.
            const float norm = gradient_.norm();
            usual_norm =
                step == 0 ? norm
                          : 0.99F * usual_norm + 0.01F * std::min(norm, most_surprise * usual_norm);
            gradient_ *= std::min(most_surprise * usual_norm / norm, 1.0F);
            momentum += 0.1F * (gradient_ - momentum);
            squares += std::max(0.002F, 1 / static_cast<float>(step + 1)) *
                       (gradient_.cwiseAbs2() - squares);
            const float rate =
                peak_rate * (1 - static_cast<float>(step) / static_cast<float>(steps));
            weights_.array() -= rate * (momentum.array() / (squares.array().sqrt() + 1e-20F) +
                                        decay * weights_.array());
        }
    }

    /// For the measures as they come.
    [[nodiscard]] Vector<float> weights() const {
        Vector<float> result = weights_;
        auto first = first_of(result);
        first.leftCols(inputs) *= whitening_;
        first.col(inputs) -= first.leftCols(inputs) * means_;
        return result;
    }

private:
    static constexpr Index inputs = detail::print_gain::inputs;
    static constexpr Index units = detail::print_gain::units;
    static constexpr Index batch_size = 512;

    using Layer = Eigen::Map<Matrix<float>>;

    static Layer first_of(Vector<float>& all) noexcept {
        return {&all[detail::print_gain::first_layer], units, inputs + 1};
    }
    static Layer second_of(Vector<float>& all) noexcept {
        return {&all[detail::print_gain::second_layer], units, units + 1};
    }
    static Layer last_of(Vector<float>& all) noexcept {
        return {&all[detail::print_gain::last_layer], 1, units + 1};
    }

    // The measures are much alike, and most of what they tell lies in their differences.
    void whiten_measures() {
        constexpr float least_variance = 0.01F;
        const auto measures_of = [this](Index i) {
            return Vector<float>::Map(examples_[detail::to_size(i)].measures.data(), inputs);
        };
        Matrix<float> some(inputs, std::min<Index>(std::ssize(examples_), 50'000));
        for (Index i = 0; i < some.cols(); ++i) some.col(i) = measures_of(i);
        means_ = some.rowwise().mean();
        some.colwise() -= means_;
        const Matrix<float> identity = Matrix<float>::Identity(inputs, inputs);
        const Matrix<float> covariance =
            some * some.transpose() / static_cast<float>(some.cols()) + least_variance * identity;
        whitening_ = covariance.llt().matrixL().solve(identity);
        Vector<float> centred;
        for (Index i = 0; i < std::ssize(examples_); ++i) {
            centred = measures_of(i) - means_;
            measures_of(i).noalias() = whitening_ * centred;
        }
    }

    // Each example is a row, and each layer's input ends in a column of ones for its biases.
    void find_gradient(const Example* batch) {
        for (Index i = 0; i < batch_size; ++i) {
            measures_.row(i).head(inputs) = Vector<float>::Map(batch[i].measures.data(), inputs);
        }
        first_.leftCols(units) = (measures_ * first_of(weights_).transpose()).cwiseMax(0);
        second_.leftCols(units) = (first_ * second_of(weights_).transpose()).cwiseMax(0);
        Vector<float> slopes = (second_ * last_of(weights_).row(0).transpose()).array().logistic();
        for (Index i = 0; i < batch_size; ++i) slopes[i] = slope_of(batch[i], slopes[i]);

        last_of(gradient_).noalias() = slopes.transpose() * second_;
        Matrix<float> back = slopes * last_of(weights_).leftCols(units);
        mask(back, second_);
        second_of(gradient_).noalias() = back.transpose() * first_;
        back = back * second_of(weights_).leftCols(units);
        mask(back, first_);
        first_of(gradient_).noalias() = back.transpose() * measures_;
    }

    /// No slope passes a unit that is off.
    static void mask(Matrix<float>& slopes, const Matrix<float>& outputs) noexcept {
        slopes.array() *= (1e30F * outputs.leftCols(units).array()).min(1);
    }

    /// Of the loss against the log SNR.
    static float slope_of(const Example& example, float wiener) noexcept {
        const float gain = detail::print_gain::gated(wiener);
        if (example.is_noise_alone && gain < 0) return 0;
        return example.weight * (gain - example.target) * wiener * (1 - wiener);
    }

    std::vector<Example> examples_;
    Vector<float> means_;
    Matrix<float> whitening_;
    Vector<float> weights_{detail::print_gain::weight_count};
    Vector<float> gradient_{detail::print_gain::weight_count};
    Matrix<float> measures_ = Matrix<float>::Ones(batch_size, inputs + 1);
    Matrix<float> first_ = Matrix<float>::Ones(batch_size, units + 1);
    Matrix<float> second_ = first_;
};

}  // namespace blanch::tools
