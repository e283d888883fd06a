#pragma once

// Between a caller's audio and planes of floats.

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <type_traits>

#include "blanch/core/types.hpp"
#include "blanch/runtime/streams/audio_view.hpp"
#include "blanch/simd/pack_math.hpp"

namespace blanch::detail {

using Planes = std::span<const std::span<float>>;

template <class Stored>
inline constexpr float full_scale = std::integral<Stored>
                                        ? -static_cast<float>(std::numeric_limits<Stored>::lowest())
                                        : 1;

template <class Stored>
Stored narrowed(float value) noexcept {
    if constexpr (std::integral<Stored>) {
        return static_cast<Stored>(std::bit_cast<std::int32_t>(value + rounding_offset<float>));
    } else {
        return value;
    }
}

/// Moves `length` samples of `width` adjacent channels: from the caller's if those are const, and
/// otherwise to them. Fixed sizes and local copies let the compiler vectorise it.
template <std::size_t width, std::size_t length, class Stored>
void move_run(Stored* stored, Planes planes, std::size_t start) noexcept {
    using Value = std::remove_const_t<Stored>;
    std::array<Value, width * length> frames;
    std::array<std::array<float, length>, width> apart;
    if constexpr (std::is_const_v<Stored>) {
        constexpr float step = 1 / full_scale<Value>;
        std::memcpy(frames.data(), stored, sizeof frames);
        for (std::size_t i = 0; i < length; ++i) {
            for (std::size_t c = 0; c < width; ++c) {
                apart[c][i] = step * static_cast<float>(frames[i * width + c]);
            }
        }
        for (std::size_t c = 0; c < width; ++c) {
            std::memcpy(&planes[c][start], apart[c].data(), sizeof apart[c]);
        }
    } else {
        for (std::size_t c = 0; c < width; ++c) {
            std::memcpy(apart[c].data(), &planes[c][start], sizeof apart[c]);
        }
        for (std::size_t i = 0; i < length; ++i) {
            for (std::size_t c = 0; c < width; ++c) {
                frames[i * width + c] = narrowed<Value>(apart[c][i]);
            }
        }
        std::memcpy(stored, frames.data(), sizeof frames);
    }
}

template <std::size_t width, class Stored>
void move_channels(Stored* stored, std::ptrdiff_t step, Planes planes) noexcept {
    constexpr std::size_t run = 16 / width;
    const std::size_t length = planes[0].size();
    if (width == 1 && step == 1) {
        if constexpr (std::same_as<Stored, const float>) {
            std::copy_n(stored, length, planes[0].data());
            return;
        } else if constexpr (std::same_as<Stored, float>) {
            std::copy_n(planes[0].data(), length, stored);
            return;
        }
    }
    std::size_t i = 0;
    if (step == width) {
        for (; i + run <= length; i += run) move_run<width, run>(stored + i * width, planes, i);
    }
    for (; i < length; ++i) move_run<width, 1>(stored + to_index(i) * step, planes, i);
}

template <AudioView View>
void move_samples(const View& audio, std::size_t start, Planes planes) noexcept {
    if (planes[0].empty()) return;
    if (planes.size() == 2 && audio.at(1, start) == audio.at(0, start) + 1) {
        return move_channels<2>(audio.at(0, start), audio.sample_step, planes);
    }
    for (std::size_t c = 0; c < planes.size(); ++c) {
        move_channels<1>(audio.at(c, start), audio.sample_step, planes.subspan(c, 1));
    }
}

/// Fills the planes from this sample on.
template <InputView View>
void read_samples(const View& audio, std::size_t start, Planes planes) noexcept {
    move_samples(audio, start, planes);
}

/// Integers are rounded and clipped, which spoils the planes. Returns how many were clipped.
template <OutputView View>
std::size_t write_samples(Planes planes, const View& audio, std::size_t start) noexcept {
    Index clipped = 0;
    if constexpr (std::integral<StoredIn<View>>) {
        constexpr float scale = full_scale<StoredIn<View>>;
        for (const std::span<float> plane : planes) {
            Eigen::Map<Eigen::ArrayXf> samples(plane.data(), std::ssize(plane));
            samples *= scale;
            if (plane.empty() || samples.abs().maxCoeff() <= scale - 1) continue;
            clipped += (samples < -scale || samples > scale - 1).count();
            samples = samples.cwiseMax(-scale).cwiseMin(scale - 1);
        }
    }
    move_samples(audio, start, planes);
    return to_size(clipped);
}

}  // namespace blanch::detail
