#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "blanch/models/builtin_model.hpp"
#include "blanch/noise/noise_print_learner.hpp"
#include "blanch/spectral/stft.hpp"

namespace blanch {

/// Of a longer sample, only so much is learnt.
inline constexpr double longest_noise_sample_s = 30;

namespace detail {

/// The channels' mean periodograms, without the silent ones.
template <Sample T>
Matrix<float> heard_periodograms(std::span<const std::span<const T>> channels,
                                 const Framing& framing, double longest_s) {
    auto length = static_cast<Index>(longest_s * framing.sample_rate_hz);
    for (const auto samples : channels) length = (std::min)(length, std::ssize(samples));
    Matrix<float> all = Matrix<float>::Zero(framing.bins(), length / framing.hop_size);
    const T share = 1 / static_cast<T>((std::max<std::size_t>)(channels.size(), 1));
    for (const auto samples : channels) {
        Index column = 0;
        Stft<T>(framing).process(
            samples.first(to_size(length)), [&](const FrameAnalyzer<T>& frame) {
                all.col(column++).array() += (share * frame.periodogram()).template cast<float>();
            });
    }
    Index kept = 0;
    for (Index column = 0; column < all.cols(); ++column) {
        if (PeriodogramFloor<float>::of(column_span(all, column)).is_silent()) continue;
        all.col(kept++) = all.col(column);
    }
    return all.leftCols(kept);
}

}  // namespace detail

/// Why nothing can be learnt from these channels of noise, if so.
template <Sample T>
Problem noise_sample_problem(std::span<const std::span<const T>> channels, double sample_rate_hz) {
    // A shorter one may not hold a whole frame.
    constexpr double shortest_s = 0.049;
    const Framing framing = Framing::for_rate(sample_rate_hz);
    const double length_s =
        channels.empty() ? 0 : static_cast<double>(channels[0].size()) / sample_rate_hz;
    if (length_s < shortest_s) {
        return "the noise sample is too short: it lasts " + detail::to_text(length_s) +
               " s, but must last 0.05 s";
    }
    const auto is_heard = [&](double within_s) {
        return detail::heard_periodograms(channels, framing, within_s).cols() > 0;
    };
    if (is_heard(2 * shortest_s) || is_heard(longest_noise_sample_s)) return std::nullopt;
    return "the noise sample is silent";
}

template <Sample T>
Problem noise_sample_problem(std::span<const T> sample, double sample_rate_hz) {
    return noise_sample_problem<T>(std::span(&sample, 1), sample_rate_hz);
}

/// Learns the noise that these channels have on average. The print serves streams of any rate.
template <Sample T>
NoisePrint learn_noise_print(std::span<const std::span<const T>> channels, double sample_rate_hz) {
    detail::Checks().also(noise_sample_problem(channels, sample_rate_hz)).enforce();
    const Framing framing = Framing::for_rate(sample_rate_hz);
    return learn_noise_print(detail::heard_periodograms(channels, framing, longest_noise_sample_s),
                             framing);
}

template <Sample T>
NoisePrint learn_noise_print(std::span<const T> sample, double sample_rate_hz) {
    return learn_noise_print<T>(std::span(&sample, 1), sample_rate_hz);
}

/// A copy of a model, or for null of the built-in one, that knows this noise.
inline std::shared_ptr<Model> with_noise_print(const std::shared_ptr<const Model>& model,
                                               NoisePrint print) {
    auto copy = std::make_shared<Model>(*detail::or_builtin(model));
    copy->noise_print = std::move(print);
    return copy;
}

}  // namespace blanch
