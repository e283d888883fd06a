#pragma once

// Including this compiles every method, so do it in one source file.

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "blanch/runtime/make_enhancer.hpp"
#include "blanch/runtime/streams/detail/processor_bank.hpp"
#include "blanch/runtime/streams/detail/stream_method.hpp"
#include "blanch/runtime/streams/voice_watch.hpp"
#include "blanch/whitener.hpp"

namespace blanch {
namespace detail {

class WhiteningBank final : public FilterBank<Whitener<AnyEstimator<float>>> {
public:
    WhiteningBank(std::vector<Whitener<AnyEstimator<float>>> all, int channels, double gain_db)
        : FilterBank(std::move(all), channels), gain_(gain_of_attenuation<float>(-gain_db)) {}

    void reset() noexcept override {
        FilterBank::reset();
        has_audio_ = first_is_heard_ = false;
    }

    [[nodiscard]] std::vector<std::string> warnings() const override {
        std::vector<std::string> found = FilterBank::warnings();
        if (processors.size() < channels() && has_audio_ && !first_is_heard_) {
            found.emplace_back("the first channel is silent, so link left the others unwhitened");
        }
        return found;
    }

private:
    void rewrite(Channels audio) noexcept override {
        has_audio_ = has_audio_ || !audio[0].empty();
        first_is_heard_ =
            first_is_heard_ || std::ranges::any_of(audio[0], [](float x) { return x != 0; });
        FilterBank::rewrite(audio);
        amplify(audio);
    }

    void drain(Channels tails) noexcept override {
        FilterBank::drain(tails);
        amplify(tails);
    }

    void amplify(Channels audio) const noexcept {
        if (gain_ == 1) return;
        for (const std::span<float> channel : audio) {
            Eigen::Map<Vector<float>>(channel.data(), std::ssize(channel)) *= gain_;
        }
    }

    float gain_;
    bool has_audio_ = false;
    bool first_is_heard_ = false;
};

class EnhancingBank final : public FilterBank<AnyEnhancer<float>> {
public:
    EnhancingBank(std::vector<AnyEnhancer<float>> all, int channels,
                  std::optional<VoiceWatch> watch, std::string advice)
        : FilterBank(std::move(all), channels),
          watch_(std::move(watch)),
          advice_(std::move(advice)) {}

    void reset() noexcept override {
        FilterBank::reset();
        if (watch_) watch_->reset();
    }

    void set_max_attenuation_db(double attenuation_db) override {
        Checks().also(attenuation_problem(attenuation_db)).enforce();
        for (auto& enhancer : processors) enhancer.set_max_attenuation_db(attenuation_db);
    }

    [[nodiscard]] std::vector<std::string> warnings() const override {
        std::vector<std::string> found = FilterBank::warnings();
        if (watch_ && watch_->lost_most_without_voice()) found.push_back(advice_);
        return found;
    }

private:
    void rewrite(Channels audio) noexcept override {
        if (!watch_) return FilterBank::rewrite(audio);
        watch_->process(audio, processors, [this](Channels part) { FilterBank::rewrite(part); });
    }

    std::optional<VoiceWatch> watch_;
    std::string advice_;
};

}  // namespace detail

/// What `blanch whiten` runs.
inline std::unique_ptr<Filter> make_filter(const StreamSettings& stream, const WhitenJob& job) {
    const MethodSettings method = detail::method_of(stream, Method::parnmf, Signal::anything);
    detail::Checks().range("noise_dbfs", job.noise_dbfs.value_or(0), -120, 0).enforce();
    const WhitenerConfig config{.preset = stream.preset,
                                .order = job.order,
                                .channels = job.link ? stream.channels : 1,
                                .zero_latency = job.zero_latency,
                                .unit_noise = job.noise_dbfs.has_value()};
    const Hearing hearing = job.link ? Hearing::first_channel : Hearing::own_channel;
    auto whiteners = detail::processors_on(
        detail::estimators_for(stream, method, hearing),
        [&](AnyEstimator<float> estimator) { return Whitener(std::move(estimator), config); });
    return std::make_unique<detail::WhiteningBank>(std::move(whiteners), stream.channels,
                                                   job.noise_dbfs.value_or(0));
}

/// What `blanch enhance` runs.
inline std::unique_ptr<Filter> make_filter(const StreamSettings& stream, const EnhanceJob& job) {
    const Signal usual_signal = stream.noise_sample.is_given() ? Signal::anything : Signal::speech;
    const MethodSettings method = detail::method_of(stream, Method::adaptive_nmf, usual_signal);
    if (signal_of(method) == Signal::anything && !detail::knows_noise(stream)) {
        fail("enhancing with the signal anything needs a noise sample");
    }
    const EnhancementSettings settings{.preset = stream.preset,
                                       .conventional = job.conventional,
                                       .max_attenuation_db = job.max_attenuation_db,
                                       .channels = job.independent ? 1 : stream.channels};
    const Hearing hearing = job.independent ? Hearing::own_channel : Hearing::all_channels;
    auto enhancers = detail::processors_on(detail::estimators_for(stream, method, hearing),
                                           [&](AnyEstimator<float> estimator) {
                                               return make_enhancer(std::move(estimator), settings);
                                           });
    std::optional<VoiceWatch> watch;
    if (signal_of(method) == Signal::speech && !stream.signal) {
        watch.emplace(stream.sample_rate_hz, detail::to_size(stream.channels));
    }
    return std::make_unique<detail::EnhancingBank>(
        std::move(enhancers), stream.channels, std::move(watch),
        VoiceWatch::advice(method, "a noise sample and the signal anything"));
}

}  // namespace blanch
