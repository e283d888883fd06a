#include "engine.hpp"

#include <algorithm>
#include <utility>

#include "blanch/runtime/make_enhancer.hpp"
#include "blanch/runtime/make_estimator.hpp"
#include "blanch/runtime/streams/taught_estimator.hpp"
#include "blanch/whitener.hpp"

namespace blanch::lv2 {
namespace {

/// The enhancer hears all channels with one estimator.
std::size_t estimator_count(const Setup& setup) {
    return setup.job == Job::whiten ? setup.channels : 1;
}

AnyEstimator<float> estimator_for(const Setup& setup, Signal signal, const NoisePrints& prints,
                                  std::size_t index) {
    MethodSettings settings{
        .method = setup.job == Job::whiten ? Method::parnmf : Method::adaptive_nmf,
        .signal = signal};
    if (!prints.empty()) settings.model = with_noise_print(nullptr, prints.at(index));
    return make_estimator<float>(settings, setup.sample_rate_hz);
}

float presence_of(const AnyEstimator<float>& estimator) noexcept {
    return estimator.estimate().activity.value_or(0);
}

class Whitening final : public Engine {
public:
    Whitening(const Setup& setup, Signal signal, const NoisePrints& prints) {
        for (std::size_t c = 0; c < setup.channels; ++c) {
            whiteners_.emplace_back(estimator_for(setup, signal, prints, c));
        }
    }

    void process(Inputs in, Outputs out) noexcept override {
        for (std::size_t c = 0; c < whiteners_.size(); ++c) whiteners_[c].process(in[c], out[c]);
    }

    void reset() noexcept override {
        for (auto& whitener : whiteners_) whitener.reset();
    }

    void set_strength_db(double strength_db) noexcept override {
        for (auto& whitener : whiteners_) whitener.set_floor_db(strength_db);
    }

    [[nodiscard]] float presence() const noexcept override {
        float most = 0;
        for (const auto& one : whiteners_) most = std::max(most, presence_of(one.estimator()));
        return most;
    }

    [[nodiscard]] std::size_t latency() const noexcept override { return whiteners_[0].latency(); }

private:
    std::vector<Whitener<AnyEstimator<float>>> whiteners_;
};

class Denoising final : public Engine {
public:
    Denoising(const Setup& setup, Signal signal, const NoisePrints& prints)
        : enhancer_(make_enhancer(estimator_for(setup, signal, prints, 0),
                                  {.channels = static_cast<int>(setup.channels)})),
          can_tell_noise_(signal == Signal::speech || !prints.empty()) {}

    void process(Inputs in, Outputs out) noexcept override { enhancer_.process(in, out); }
    void reset() noexcept override { enhancer_.reset(); }

    void set_strength_db(double strength_db) noexcept override {
        enhancer_.set_max_attenuation_db(can_tell_noise_ ? strength_db : 0);
    }

    [[nodiscard]] float presence() const noexcept override {
        return presence_of(enhancer_.estimator());
    }

    [[nodiscard]] std::size_t latency() const noexcept override { return enhancer_.latency(); }

private:
    AnyEnhancer<float> enhancer_;
    bool can_tell_noise_;  // Without a sample, sustained music would pass for noise.
};

std::unique_ptr<Engine> make_engine(const Setup& setup, Signal signal, const NoisePrints& prints) {
    if (setup.job == Job::whiten) return std::make_unique<Whitening>(setup, signal, prints);
    return std::make_unique<Denoising>(setup, signal, prints);
}

}  // namespace

NoisePrints learn_prints(const Setup& setup, Inputs sample) {
    NoisePrints prints;
    const double rate_hz = setup.sample_rate_hz;
    for (std::size_t c = 0; c < estimator_count(setup); ++c) {
        const SampleChannel own = setup.job == Job::whiten ? SampleChannel(c) : std::nullopt;
        prints.push_back(learn_noise_print(channels_to_learn(sample, rate_hz, own), rate_hz));
    }
    return prints;
}

Engines::Engines(const Setup& setup, const NoisePrints& prints)
    : speech_(make_engine(setup, Signal::speech, prints)),
      anything_(make_engine(setup, Signal::anything, prints)),
      know_noise_(!prints.empty()),
      usual_(setup.job == Job::whiten || know_noise_ ? Keep::anything : Keep::speech) {}

Engine& Engines::keeping(Keep keep) const noexcept {
    return (keep == Keep::automatic ? usual_ : keep) == Keep::speech ? *speech_ : *anything_;
}

}  // namespace blanch::lv2
