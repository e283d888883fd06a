#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "arrays.hpp"
#include "compiled.hpp"

namespace blanch::python {

/// Collects an analyzer's frames: their times, and two columns of (frames, channels, bins).
class FrameColumns {
public:
    /// Zero for an axis that the frames lack.
    explicit FrameColumns(std::size_t channels = 0, std::size_t bins = 0)
        : has_channels_(channels > 0),
          frames_(std::max<std::size_t>(channels, 1)),
          bins_(std::max<std::size_t>(bins, 1)) {}

    /// Forgets all frames, and makes room for about so many.
    void start(std::size_t frames) {
        std::ranges::fill(frames_, 0);
        time_s_.clear();
        time_s_.reserve(frames);
        for (std::vector<float>& column : columns_) {
            column.clear();
            column.reserve(frames * frames_.size() * bins_);
        }
    }

    void add(std::size_t channel, const NoiseFrame<float>& frame) {
        add(channel, frame.time_s, {frame.psd.data(), frame.presence.data()});
    }
    void add(std::size_t channel, const DetectionFrame& frame) {
        add(channel, frame.time_s, frame.presence, frame.snr_db);
    }
    void add(std::size_t channel, const PitchFrame& frame) {
        add(channel, frame.time_s, frame.f0_hz, frame.voicing);
    }
    void add(std::size_t channel, const DirectionFrame& frame) {
        // In float, an azimuth just below 360 may round up.
        add(channel, frame.time_s, std::fmod(static_cast<float>(frame.azimuth_deg), 360.0F),
            frame.strength);
    }

    /// The three arrays. Call `start` before adding more.
    nb::tuple take(bool has_channel_axis) {
        const Shape frames = Shape().then(time_s_.size());
        const Shape shape = Shape(frames)
                                .then(frames_.size(), has_channels_ && has_channel_axis)
                                .then(bins_, bins_ > 1);
        return nb::make_tuple(array_taking(time_s_, frames), array_taking(columns_[0], shape),
                              array_taking(columns_[1], shape));
    }

private:
    void add(std::size_t channel, double time_s, double first, double second) {
        const std::array values{static_cast<float>(first), static_cast<float>(second)};
        add(channel, time_s, {values.data(), values.data() + 1});
    }

    void add(std::size_t channel, double time_s, std::array<const float*, 2> values) {
        const std::size_t frame = frames_[channel]++;
        if (frame == time_s_.size()) time_s_.push_back(time_s);
        for (std::size_t i = 0; i < columns_.size(); ++i) {
            columns_[i].resize(time_s_.size() * frames_.size() * bins_);
            std::copy_n(values[i], bins_, &columns_[i][(frame * frames_.size() + channel) * bins_]);
        }
    }

    bool has_channels_;
    std::vector<std::size_t> frames_;  // How many each channel has had
    std::size_t bins_;
    std::vector<double> time_s_;
    std::array<std::vector<float>, 2> columns_;
};

}  // namespace blanch::python
