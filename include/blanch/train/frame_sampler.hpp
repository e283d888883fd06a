#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "blanch/core/random.hpp"
#include "blanch/noise/periodogram_guard.hpp"
#include "blanch/spectral/stft.hpp"
#include "blanch/train/training_frames.hpp"

namespace blanch {

struct FrameSamplerConfig {
    double sample_rate_hz = 16'000;
    /// For speech: frames 20 dB below their recording's mean power hold the room, not the talker.
    bool skip_pauses = false;
    /// The most frames kept. Fewer are, if they would take more than 64 MiB.
    int max_frames = 16'384;
    std::uint64_t seed = 1;

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .also(Framing::rate_problem(sample_rate_hz))
            .range("max_frames", max_frames, 1, 1'000'000)
            .problem();
    }
};

/// Draws a uniform sample of frames from recordings of any length, in bounded memory. Every frame
/// gets a seeded key and the lowest keys are kept, so the order of arrival does not matter and
/// recordings may be read on several threads at once.
class FrameSampler {
public:
    /// One recording on its way into a sampler, which must outlive it. Give each its own `number`.
    class Recording {
    public:
        Recording(FrameSampler& sampler, std::uint64_t number)
            : sampler_(sampler),
              stft_(sampler.framing_),
              guard_(sampler.framing_.bins()),
              keys_(Random(sampler.config_.seed).next() ^ Random(~number).next()) {}

        /// Takes the next samples, in blocks of any length.
        void process(std::span<const float> samples) {
            stft_.process(samples, [&](const FrameAnalyzer<float>& frame) {
                if (guard_.admit(frame.periodogram())) hold_admitted_frame();
            });
        }

        /// Call this after the last samples.
        void flush() {
            const double threshold = sampler_.config_.skip_pauses ? pause_level * mean_power_ : 0;
            for (HeldFrame& frame : held_) {
                if (frame.power >= threshold) sampler_.offer(frame.key, std::move(frame.shape));
            }
            held_.clear();
        }

    private:
        static constexpr double pause_level = 0.01;
        // About eight seconds: a frame waits until the level around it is known.
        static constexpr std::size_t max_held = 512;

        struct HeldFrame {
            std::uint64_t key;
            double power;
            Spectrum<float> shape;
        };

        void hold_admitted_frame() {
            const double power = guard_.mean();
            mean_power_ += (power - mean_power_) / static_cast<double>(++frames_);
            held_.push_back({keys_.next(), power, guard_.floored() / guard_.mean()});
            if (held_.size() == max_held) flush();
        }

        FrameSampler& sampler_;
        Stft<float> stft_;
        PeriodogramGuard<float> guard_;
        Random keys_;
        std::vector<HeldFrame> held_;
        double mean_power_ = 0;
        std::uint64_t frames_ = 0;
    };

    explicit FrameSampler(const FrameSamplerConfig& config)
        : config_(detail::validated(config)),
          framing_(Framing::for_rate(config.sample_rate_hz)),
          capacity_((std::min)(Index{config.max_frames}, max_values / framing_.bins())) {}

    /// Adds a whole recording. Give each its own `number`.
    void add(std::span<const float> samples, std::uint64_t number) {
        Recording recording(*this, number);
        recording.process(samples);
        recording.flush();
    }

    /// The sample so far, in shuffled order.
    [[nodiscard]] TrainingFrames frames() const {
        const std::lock_guard lock(mutex_);
        TrainingFrames sample{framing_, Matrix<float>(framing_.bins(), std::ssize(kept_))};
        float* next = sample.periodograms.data();
        for (const auto& [key, shape] : kept_) next = std::copy_n(shape.data(), shape.size(), next);
        return sample;
    }

private:
    static constexpr Index max_values = Index{1} << 24;

    void offer(std::uint64_t key, Spectrum<float> shape) {
        const std::lock_guard lock(mutex_);
        kept_.emplace(key, std::move(shape));
        if (std::ssize(kept_) > capacity_) kept_.erase(std::prev(kept_.end()));
    }

    FrameSamplerConfig config_;
    Framing framing_;
    Index capacity_;
    mutable std::mutex mutex_;
    std::map<std::uint64_t, Spectrum<float>> kept_;
};

}  // namespace blanch
