#pragma once

// Filters and analyzers that take and give arrays, and work without the GIL.

#include <algorithm>
#include <atomic>
#include <memory>
#include <stdexcept>
#include <utility>

#include "audio_array.hpp"
#include "compiled.hpp"
#include "frame_columns.hpp"

namespace blanch::python {

/// Holds a stream for one call. A second thread gets an error, where it would otherwise corrupt it.
template <class Held>
class Turn {
public:
    Turn(Held& held, std::atomic_flag& taken) : held_(&held), taken_(&taken) {
        if (taken.test_and_set(std::memory_order_acquire)) {
            throw std::runtime_error("the stream is in use by another thread");
        }
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { taken_->clear(std::memory_order_release); }

    Held* operator->() const noexcept { return held_; }

private:
    Held* held_;
    std::atomic_flag* taken_;
};

class ArrayStream {
public:
    template <class Held = Stream>
    Turn<Held> turn() {
        return {static_cast<Held&>(*stream_), taken_};
    }

protected:
    explicit ArrayStream(std::unique_ptr<Stream> stream)
        : channels(stream->channels()), stream_(std::move(stream)) {}

    void accept(const AudioArray& block) {
        block.require_channels(channels);
        has_channel_axis = block.has_channel_axis();
    }

    /// Calls `work(part, start)` without the GIL for each part of a block. In between, Ctrl-C can
    /// stop a long one.
    template <class Work>
    void for_parts(const AudioArray& block, const Work& work) const {
        constexpr std::size_t samples_in_part = 1 << 20;
        const std::size_t part = samples_in_part / channels;
        for (std::size_t done = 0; done < block.length(); done += part) {
            if (done > 0 && PyErr_CheckSignals() != 0) throw nb::python_error();
            const nb::gil_scoped_release unlocked;
            block.visit([&](const auto& audio) {
                work(audio.part(done, std::min(part, audio.length - done)), done);
            });
        }
    }

    std::size_t channels;
    bool has_channel_axis = channels > 1;  // Results have the form of the last block

private:
    std::unique_ptr<Stream> stream_;
    std::atomic_flag taken_;
};

class ArrayFilter : public ArrayStream {
public:
    explicit ArrayFilter(std::unique_ptr<Filter> filter) : ArrayStream(std::move(filter)) {}

    /// With `last`, the stream's tail follows in the same array.
    nb::object process(nb::handle source, bool last) {
        const AudioArray block(source, "the audio");
        const auto filter = turn<Filter>();
        accept(block);
        gives_double_ = block.is_double();
        const std::size_t tail = last ? filter->latency() : 0;
        return output(block.length() + tail, [&](const auto& out) {
            for_parts(block, [&](const auto& in, std::size_t start) {
                filter->process(in, out.part(start, in.length));
            });
            if (!last) return;
            const nb::gil_scoped_release unlocked;
            filter->flush(out.part(block.length(), tail));
        });
    }

    nb::object flush() {
        const auto filter = turn<Filter>();
        return output(filter->latency(), [&](const auto& out) {
            const nb::gil_scoped_release unlocked;
            filter->flush(out);
        });
    }

private:
    template <class Fill>
    nb::object output(std::size_t length, const Fill& fill) const {
        const auto filled = [&]<class T>(T /*type*/) {
            nb::object array = new_array<T>(Shape().then(length).then(channels, has_channel_axis));
            fill(interleaved(static_cast<T*>(PyArray_DATA(raw(array))), length, channels));
            return array;
        };
        return gives_double_ ? filled(double{}) : filled(float{});
    }

    bool gives_double_ = false;
};

class ArrayAnalyzer : public ArrayStream {
public:
    template <class Frame, class Job>
    static std::unique_ptr<ArrayAnalyzer> make(const StreamSettings& settings, const Job& job) {
        const auto columns = std::make_shared<FrameColumns>();
        auto analyzer = compiled::analyzer<Frame>(
            settings, job,
            [columns](std::size_t channel, const Frame& frame) { columns->add(channel, frame); });
        const Framing framing = Framing::for_rate(settings.sample_rate_hz);
        const Index bins = std::same_as<Frame, NoiseFrame<float>> ? framing.bins() : 0;
        const std::size_t apart = std::same_as<Frame, DirectionFrame> ? 0 : analyzer->channels();
        *columns = FrameColumns(apart, detail::to_size(bins));
        return std::make_unique<ArrayAnalyzer>(std::move(analyzer), columns,
                                               framing.sample_rate_hz);
    }

    ArrayAnalyzer(std::unique_ptr<Analyzer> analyzer, std::shared_ptr<FrameColumns> columns,
                  double sample_rate_hz)
        : ArrayStream(std::move(analyzer)),
          columns_(std::move(columns)),
          sample_rate_hz_(sample_rate_hz) {}

    /// The frames that the block completes, or with `last` all that are left.
    nb::tuple process(nb::handle source, bool last) {
        const AudioArray block(source, "the audio");
        const auto analyzer = turn<Analyzer>();
        accept(block);
        const auto samples = static_cast<double>(block.length() + analyzer->latency());
        columns_->start(static_cast<std::size_t>(samples / sample_rate_hz_ / analyzer->hop_s()) +
                        2);
        for_parts(block, [&](const auto& in, std::size_t /*start*/) { analyzer->process(in); });
        return last ? rest(analyzer) : columns_->take(has_channel_axis);
    }

    nb::tuple flush() {
        const auto analyzer = turn<Analyzer>();
        columns_->start(0);
        return rest(analyzer);
    }

private:
    nb::tuple rest(const Turn<Analyzer>& analyzer) {
        {
            const nb::gil_scoped_release unlocked;
            analyzer->flush();
        }
        return columns_->take(has_channel_axis);
    }

    std::shared_ptr<FrameColumns> columns_;
    double sample_rate_hz_;
};

}  // namespace blanch::python
