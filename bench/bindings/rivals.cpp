// What cost.py compares Python with: each job through its class, and through the C library. A call
// makes the stream, runs it in blocks of `block` samples, and ends it.

#include <blanch/blanch.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/detector.hpp"
#include "blanch/enhancer.hpp"
#include "blanch/par_nmf_prewhitener.hpp"
#include "blanch/pitch/par_nmf_pitch_tracker.hpp"
#include "blanch/spatial/direction_finder.hpp"

#define BLANCH_BENCH_ENTRY extern "C" __attribute__((visibility("default")))

namespace blanch::bench {

/// As in cost.py.
enum class Job { whiten, enhance, noise, detect, pitch, direction };

struct Task {
    Job job;
    int channels;
    double rate_hz;
    std::size_t length;
    std::size_t block;
    const float* planar;
    const float* interleaved;
    const std::int16_t* integers;  ///< Interleaved
    const blanch_microphone* microphones;
};

namespace {

volatile double last_time_s;

template <class Step>
void for_blocks(const Task& task, const Step& step) {
    for (std::size_t done = 0; done < task.length; done += task.block) {
        step(done, std::min(task.block, task.length - done));
    }
}

/// Calls `step` with a span for each channel.
template <class Step>
void for_planar_blocks(const Task& task, const Step& step) {
    std::vector<std::span<const float>> in(detail::to_size(task.channels));
    for_blocks(task, [&](std::size_t start, std::size_t count) {
        for (std::size_t c = 0; c < in.size(); ++c) {
            in[c] = {task.planar + c * task.length + start, count};
        }
        step(std::span(std::as_const(in)));
    });
}

template <class Processor>
void filter(const Task& task, Processor processor) {
    const std::size_t room = std::max(task.block, processor.latency());
    std::vector<float> samples(detail::to_size(task.channels) * room);
    std::vector<std::span<float>> out;
    for (std::size_t i = 0; i < samples.size(); i += room) out.emplace_back(&samples[i], room);
    for_planar_blocks(task, [&](auto in) { processor.process(in, out); });
    processor.flush(out);
}

/// A whole signal takes the one-call form, which keeps its frames as Python must.
template <class Processor, class Pick>
void analyze(const Task& task, Processor processor, const Pick& pick, bool keeps_frames) {
    const auto use = [](const auto& frame) { last_time_s = frame.time_s; };
    for_planar_blocks(task, [&](auto in) {
        if (keeps_frames) {
            processor.run(pick(in));
        } else {
            processor.process(pick(in), use);
        }
    });
    processor.flush(use);
}

template <class T>
void run_c(const Task& task, const T* in,
           blanch_status (*filter_block)(blanch_filter*, const T*, T*, std::size_t),
           blanch_status (*flush)(blanch_filter*, T*, std::size_t),
           blanch_status (*analyze_block)(blanch_analyzer*, const T*, std::size_t)) {
    const auto channels = detail::to_size(task.channels);
    const blanch_config config{task.rate_hz, task.channels, {}, {}, {}, nullptr, {}};
    const blanch_direction_options array{task.microphones, channels, 0, 0, false};
    const auto use = [](const auto* frame, void* /*context*/) { last_time_s = frame->time_s; };
    blanch_filter* f = nullptr;
    blanch_analyzer* a = nullptr;
    switch (task.job) {
        case Job::whiten: blanch_whitener_create(&f, &config, nullptr); break;
        case Job::enhance: blanch_enhancer_create(&f, &config, nullptr); break;
        case Job::noise: blanch_noise_estimator_create(&a, &config, use, nullptr); break;
        case Job::detect: blanch_detector_create(&a, &config, use, nullptr); break;
        case Job::pitch: blanch_pitch_tracker_create(&a, &config, nullptr, use, nullptr); break;
        case Job::direction: blanch_direction_finder_create(&a, &config, &array, use, nullptr);
    }
    if (f != nullptr) {
        const std::size_t room = std::max(task.block, blanch_filter_latency(f));
        std::vector<T> out(channels * room);
        for_blocks(task, [&](std::size_t start, std::size_t count) {
            filter_block(f, in + channels * start, out.data(), count);
        });
        flush(f, out.data(), room);
    } else {
        for_blocks(task, [&](std::size_t start, std::size_t count) {
            analyze_block(a, in + channels * start, count);
        });
        if (blanch_analyzer_flush(a) != BLANCH_OK) fail(blanch_last_error());
    }
    blanch_filter_destroy(f);
    blanch_analyzer_destroy(a);
}

void run_class(const Task& task, bool keeps_frames) {
    const auto first = [](auto in) { return in[0]; };
    const auto adaptive = [&] {
        return AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = task.rate_hz});
    };
    switch (task.job) {
        case Job::whiten:
            return filter(task, ParNmfPrewhitener<float>({.sample_rate_hz = task.rate_hz}));
        case Job::enhance: return filter(task, Enhancer(adaptive(), {.channels = task.channels}));
        case Job::noise: return analyze(task, adaptive(), first, keeps_frames);
        case Job::detect: return analyze(task, Detector(adaptive()), first, keeps_frames);
        case Job::pitch:
            return analyze(task, ParNmfPitchTracker<float>({task.rate_hz}), first, keeps_frames);
        case Job::direction: break;
    }
    DirectionConfig config;
    for (const auto& at : std::span(task.microphones, detail::to_size(task.channels))) {
        config.microphones.push_back({at.x_m, at.y_m, at.z_m});
    }
    ParNmfEstimator<float> estimator({.sample_rate_hz = task.rate_hz, .signal = Signal::anything});
    analyze(task, DirectionFinder(std::move(estimator), config), std::identity(), keeps_frames);
}

}  // namespace

BLANCH_BENCH_ENTRY void through_class(const Task* task) { run_class(*task, false); }

BLANCH_BENCH_ENTRY void through_class_keeping_frames(const Task* task) { run_class(*task, true); }

BLANCH_BENCH_ENTRY void through_c_f32(const Task* task) {
    run_c(*task, task->interleaved, blanch_filter_process_f32, blanch_filter_flush_f32,
          blanch_analyzer_process_f32);
}

BLANCH_BENCH_ENTRY void through_c_s16(const Task* task) {
    run_c(*task, task->integers, blanch_filter_process_s16, blanch_filter_flush_s16,
          blanch_analyzer_process_s16);
}

}  // namespace blanch::bench
