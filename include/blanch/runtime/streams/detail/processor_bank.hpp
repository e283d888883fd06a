#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "blanch/runtime/streams/analyzer.hpp"
#include "blanch/runtime/streams/filter.hpp"

namespace blanch::detail {

/// A `Filter` or an `Analyzer` that has a processor for each channel, or one for all.
template <class Base, class Processor>
class ProcessorBank : public Base {
public:
    void reset() noexcept override {
        if constexpr (is_filter) Base::reset();
        for (Processor& processor : processors) processor.reset();
    }

    [[nodiscard]] std::size_t latency() const noexcept final { return processors[0].latency(); }

    [[nodiscard]] std::uint64_t invalid_samples() const noexcept final {
        std::uint64_t count = 0;
        for (const Processor& processor : processors) count += processor.invalid_samples();
        return count;
    }

protected:
    ProcessorBank(std::vector<Processor> all, int channels)
        : Base(to_size(channels), is_filter ? all[0].latency() : 0),
          processors(std::move(all)),
          inputs_(to_size(channels)) {}

    std::span<const std::span<const float>> as_inputs(typename Base::Channels audio) noexcept {
        std::ranges::copy(audio, inputs_.begin());
        return inputs_;
    }

    std::vector<Processor> processors;

private:
    static constexpr bool is_filter = std::same_as<Base, Filter>;

    [[nodiscard]] typename Base::Estimators estimators() const final {
        typename Base::Estimators all;
        if constexpr (requires { processors[0].estimator(); }) {
            for (const Processor& processor : processors) all.push_back(&processor.estimator());
        }
        return all;
    }

    std::vector<std::span<const float>> inputs_;
};

template <class Processor>
class FilterBank : public ProcessorBank<Filter, Processor> {
protected:
    using Channels = Filter::Channels;

    FilterBank(std::vector<Processor> all, int channels)
        : FilterBank::ProcessorBank(std::move(all), channels) {}

    void rewrite(Channels audio) noexcept override {
        const auto inputs = this->as_inputs(audio);
        for (std::size_t i = 0; i < this->processors.size(); ++i) {
            this->processors[i].process(share(inputs, i), share(audio, i));
        }
    }

    void drain(Channels tails) noexcept override {
        for (std::size_t i = 0; i < this->processors.size(); ++i) {
            this->processors[i].flush(share(tails, i));
        }
    }

private:
    template <class Channel>
    std::span<Channel> share(std::span<Channel> all, std::size_t processor) const noexcept {
        return this->processors.size() == 1 ? all : all.subspan(processor, 1);
    }
};

template <class Processor, class Frame>
class AnalyzerBank : public ProcessorBank<Analyzer, Processor> {
public:
    AnalyzerBank(std::vector<Processor> all, int channels, double hop_s, OnFrame<Frame> on_frame)
        : AnalyzerBank::ProcessorBank(std::move(all), channels),
          hop_s_(hop_s),
          on_frame_(std::move(on_frame)) {}

    void flush() final {
        for (std::size_t i = 0; i < this->processors.size(); ++i) {
            this->processors[i].flush(reporter(i));
        }
    }

    [[nodiscard]] double hop_s() const noexcept final { return hop_s_; }

    [[nodiscard]] std::optional<double> snr_db(
        [[maybe_unused]] std::size_t channel) const noexcept final {
        if constexpr (requires(const Processor& processor) { processor.snr_db(); }) {
            if (channel < this->channels()) return this->processors[channel].snr_db();
        }
        return std::nullopt;
    }

private:
    auto reporter(std::size_t channel) noexcept {
        return [this, channel](const Frame& frame) { on_frame_(channel, frame); };
    }

    void analyze(Analyzer::Channels audio) final {
        if constexpr (requires(const Processor& processor) { processor.channels(); }) {
            this->processors[0].process(this->as_inputs(audio), reporter(0));
        } else {
            for (std::size_t c = 0; c < audio.size(); ++c) {
                this->processors[c].process(audio[c], reporter(c));
            }
        }
    }

    double hop_s_;
    OnFrame<Frame> on_frame_;
};

}  // namespace blanch::detail
