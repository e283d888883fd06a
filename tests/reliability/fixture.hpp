#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "reliability/processors.hpp"
#include "support/signals.hpp"

namespace blanch::test {

/// The rate of these tests, unless they are about rates.
inline constexpr double test_rate_hz = 16000;

/// Rounded to whole hops, so that a flush pads no frame.
inline std::size_t samples_in(double seconds) {
    return 256 * static_cast<std::size_t>(std::lround(seconds * test_rate_hz / 256));
}

inline Values room_noise(std::size_t count, std::uint64_t seed = 1) {
    return coloured_noise<double>(count, seed, 0.01);
}

/// Its speech starts with the first sample.
inline Values talk(std::size_t count, std::uint64_t seed = 1, double rate_hz = test_rate_hz) {
    return mixed(room_noise(count, seed), syllables<double>(count, rate_hz), 0.05);
}

inline Values joined(std::initializer_list<Values> parts) {
    Values all;
    for (const Values& part : parts) all.insert(all.end(), part.begin(), part.end());
    return all;
}

inline bool all_finite(std::span<const double> values) {
    return std::ranges::all_of(values, detail::is_finite<double>);
}

inline double peak(std::span<const double> values) {
    double largest = 0;
    for (const double value : values) largest = std::max(largest, std::abs(value));
    return largest;
}

/// How far `actual` is from `expected`, relative to the latter's power.
inline double difference_db(const Values& actual, const Values& expected) {
    const double error = mean_power<double>(mixed(actual, expected, -1));
    return decibels(1e-30 + error / mean_power<double>(expected));
}

/// The mean over bins of the ratio of two PSDs.
inline double offset_db(const Spectrum<double>& psd, const Spectrum<double>& reference) {
    double total = 0;
    for (Index k = 0; k < psd.size(); ++k) total += decibels(1e-30 + psd[k] / reference[k]);
    return total / static_cast<double>(psd.size());
}

/// True if the processor's estimate and filter are fit for use: finite, and with a stable inverse.
inline bool is_sound(const Processor& processor) {
    const Spectrum<double> psd = processor.noise_psd();
    if (!all_finite(detail::as_span(psd)) || psd.minCoeff() < 0) return false;
    const ArModel* filter = processor.filter();
    return filter == nullptr ||
           (all_finite(detail::as_span(filter->coefficients)) &&
            detail::is_finite(filter->variance) && filter->variance >= 0 &&
            std::ranges::all_of(detail::as_span(filter->reflections),
                                [](double reflection) { return std::abs(reflection) < 1; }));
}

/// A test that runs once for each subject.
class SubjectTest : public testing::TestWithParam<Subject> {
protected:
    static std::unique_ptr<Processor> fresh(double rate_hz = test_rate_hz) {
        return GetParam().make({.rate_hz = rate_hz});
    }

    static bool gives(Result result) { return GetParam().result == result; }

    /// The estimate after a whole signal.
    static Spectrum<double> estimate_after(const Values& signal) {
        const auto processor = fresh();
        processor->run(signal);
        return processor->noise_psd();
    }

    /// Long enough that even the block method answers before the flush.
    static Values long_enough_talk() { return talk(fresh()->latency() + samples_in(1) + 77); }
};

}  // namespace blanch::test
