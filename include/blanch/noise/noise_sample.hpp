#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "blanch/models/builtin_model.hpp"
#include "blanch/noise/detail/sample_spill.hpp"
#include "blanch/noise/noise_print_learner.hpp"
#include "blanch/noise/pause.hpp"
#include "blanch/spectral/stft.hpp"

namespace blanch {

/// Of a longer sample, only so much is learnt.
inline constexpr double longest_noise_sample_s = 30;

namespace detail {

/// The channels' mean periodograms, without the silent ones.
template <Sample T, Lazy F = float>
Matrix<F> heard_periodograms(std::span<const std::span<const T>> channels, const Framing& framing,
                             double longest_s) {
    auto length = static_cast<Index>(longest_s * framing.sample_rate_hz);
    for (const auto samples : channels) length = (std::min)(length, std::ssize(samples));
    Matrix<F> all = Matrix<F>::Zero(framing.bins(), length / framing.hop_size);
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
        if (PeriodogramFloor<F>::of(column_span(all, column)).is_silent()) continue;
        all.col(kept++) = all.col(column);
    }
    return all.leftCols(kept);
}

/// A sample's frames, which give its print or the reason why it has none.
template <Sample T>
class SampleFrames {
public:
    SampleFrames(std::span<const std::span<const T>> channels, double sample_rate_hz,
                 double longest_s = longest_noise_sample_s)
        : framing_(Framing::for_rate(sample_rate_hz)),
          length_s_(channels.empty() ? 0
                                     : static_cast<double>(channels[0].size()) / sample_rate_hz),
          heard_(heard_periodograms(channels, framing_, longest_s)) {}

    [[nodiscard]] Problem problem() const {
        if (length_s_ < Pause::shortest_s - Pause::rounding_s) {
            return joined({"the noise sample is too short: it lasts ", to_text(length_s_),
                           " s, but must last 0.05 s"});
        }
        return heard_.cols() > 0 ? std::nullopt : Problem("the noise sample is silent");
    }

    /// There must be no problem.
    [[nodiscard]] NoisePrint print() const {
        return learn_noise_print(detail::without_spill(heard_), framing_);
    }

private:
    Framing framing_;
    double length_s_;
    Matrix<float> heard_;
};

}  // namespace detail

/// Why nothing can be learnt from these channels of noise, if so.
template <Sample T>
Problem noise_sample_problem(std::span<const std::span<const T>> channels, double sample_rate_hz) {
    constexpr double usually_enough_s = 0.1;
    if (!detail::SampleFrames(channels, sample_rate_hz, usually_enough_s).problem())
        return std::nullopt;
    return detail::SampleFrames(channels, sample_rate_hz).problem();
}

template <Sample T>
Problem noise_sample_problem(std::span<const T> sample, double sample_rate_hz) {
    return noise_sample_problem<T>(std::span(&sample, 1), sample_rate_hz);
}

/// Learns the noise that these channels have on average. The print serves streams of any rate.
template <Sample T>
NoisePrint learn_noise_print(std::span<const std::span<const T>> channels, double sample_rate_hz) {
    const detail::SampleFrames frames(channels, sample_rate_hz);
    detail::Checks().also(frames.problem()).enforce();
    return frames.print();
}

template <Sample T>
NoisePrint learn_noise_print(std::span<const T> sample, double sample_rate_hz) {
    return learn_noise_print<T>(std::span(&sample, 1), sample_rate_hz);
}

/// A copy of a model, or for null of the built-in one, that knows this noise.
template <detail::Lazy = float>
std::shared_ptr<Model> with_noise_print(const std::shared_ptr<const Model>& model,
                                        NoisePrint print) {
    auto copy = std::make_shared<Model>(*detail::or_builtin(model));
    copy->noise_print = std::move(print);
    return copy;
}

}  // namespace blanch
