#pragma once

// Audio of several channels as callers have it. A view owns nothing.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace blanch {

/// Integers have the full scale of their type, and floating-point numbers one of 1.
template <class T>
concept StoredSample = std::floating_point<std::remove_const_t<T>> ||
    std::same_as<std::remove_const_t<T>, std::int16_t> || std::same_as<T, const std::int32_t>;

/// Samples at fixed distances, counted in samples: interleaved audio, or any 2-D array.
template <StoredSample T>
struct StridedAudio {
    T* first;
    std::size_t length;  ///< Of each channel
    std::ptrdiff_t sample_step = 1;
    std::ptrdiff_t channel_step = 1;

    [[nodiscard]] T* at(std::size_t channel, std::size_t sample) const noexcept {
        return first + static_cast<std::ptrdiff_t>(channel) * channel_step +
               static_cast<std::ptrdiff_t>(sample) * sample_step;
    }

    [[nodiscard]] StridedAudio part(std::size_t start, std::size_t count) const noexcept {
        return {count > 0 ? at(0, start) : first, count, sample_step, channel_step};
    }
};

template <StoredSample T>
StridedAudio<T> interleaved(T* samples, std::size_t length, std::size_t channels) noexcept {
    return {samples, length, static_cast<std::ptrdiff_t>(channels), 1};
}

/// A pointer for each channel.
template <StoredSample T>
struct PlanarAudio {
    static constexpr std::ptrdiff_t sample_step = 1;

    T* const* channels;
    std::size_t length;

    [[nodiscard]] T* at(std::size_t channel, std::size_t sample) const noexcept {
        return channels[channel] + sample;
    }
};

template <class View>
using StoredIn = std::remove_pointer_t<decltype(std::declval<const View&>().at(0, 0))>;

template <class View>
concept AudioView = StoredSample<StoredIn<View>> && requires(const View& view) {
    { view.length } -> std::convertible_to<std::size_t>;
    { view.sample_step } -> std::convertible_to<std::ptrdiff_t>;
};

/// A view of const samples.
template <class View>
concept InputView = AudioView<View> && std::is_const_v<StoredIn<View>>;

template <class View>
concept OutputView = AudioView<View> && !InputView<View>;

}  // namespace blanch
