#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "blanch/core/detail/float_bits.hpp"
#include "blanch/models/model.hpp"
#include "blanch/runtime/any_enhancer.hpp"
#include "blanch/runtime/method.hpp"
#include "blanch/simd/sums.hpp"

namespace blanch {

/// Notices when enhancing for speech has been given something else, such as music.
class VoiceWatch {
public:
    using Channels = std::span<const std::span<float>>;

    VoiceWatch(double sample_rate_hz, std::size_t channels)
        : step_(static_cast<std::size_t>(sample_rate_hz / looks_per_s)), part_(channels) {}

    /// What to tell the user. `remedy` is the interface's words for a sample and the signal
    /// anything; the advice adds the settings that would refuse those.
    static std::string advice(const MethodSettings& settings, std::string_view remedy) {
        std::string text =
            detail::joined({"found next to no voice, and removed most of the "
                            "recording; to keep music or other sounds, give ",
                            remedy});
        std::string_view link = ", without ";
        const auto leave_out = [&](std::string_view setting) {
            text.append(std::exchange(link, " or ")).append(setting);
        };
        const MethodTraits& traits = traits_of(settings.method);
        if (!traits.adapts) leave_out(detail::joined({"the method ", traits.name}));
        if (settings.preset == Preset::fast) leave_out("the fast preset");
        if (settings.model && !settings.model->combiner.empty()) leave_out("this model");
        return text;
    }

    /// Has `enhance` rewrite the audio, part by part, and looks at the enhancers in between.
    template <std::invocable<Channels> Enhance>
    void process(Channels audio, std::span<const AnyEnhancer<float>> enhancers,
                 const Enhance& enhance) {
        for (std::size_t done = 0, count = 0; done < audio[0].size(); done += count) {
            count = (std::min)(step_ - since_look_, audio[0].size() - done);
            for (std::size_t c = 0; c < part_.size(); ++c) part_[c] = audio[c].subspan(done, count);
            newest_.in += energy_of(part_);
            enhance(part_);
            newest_.out += energy_of(part_);
            since_look_ += count;
            if (since_look_ == step_) look(enhancers);
        }
    }

    void reset() noexcept {
        newest_ = heard_ = {};
        since_look_ = 0;
        looks_ = voiced_ = 0;
        sureness_ = swing_ = 0;
    }

    [[nodiscard]] bool lost_most_without_voice() const noexcept {
        if (looks_ / looks_per_s < 2 || swing_ > swing_of_speech * heard_.out) return false;
        // Much music sounds like a faint voice, so only a greater loss tells it from a song.
        return heard_.out < heard_.in / (voiced_ < looks_ / 20 ? 2 : 4);
    }

private:
    static constexpr int looks_per_s = 8;
    // The log odds of a voice jump with each syllable, however faint or rare the speech is. In
    // music they only drift. This is the least mean step between looks, weighted by what was kept.
    static constexpr double swing_of_speech = 1.4;

    struct Energies {
        double in = 0;
        double out = 0;
    };

    static double energy_of(Channels audio) noexcept {
        double energy = 0;
        for (const std::span<float> channel : audio) energy += detail::energy_of<float>(channel);
        return energy;
    }

    /// The log odds of a voice in any channel, or zero if there is likely none.
    static double sureness_of(std::span<const AnyEnhancer<float>> enhancers) noexcept {
        double voice = 0.5;
        for (const AnyEnhancer<float>& enhancer : enhancers) {
            voice = (std::max<double>)(voice, enhancer.estimator().estimate().activity.value_or(1));
        }
        return std::log(voice / (std::max)(1 - voice, 1e-6));
    }

    void look(std::span<const AnyEnhancer<float>> enhancers) noexcept {
        if (newest_.in > 0 && detail::is_finite(newest_.in)) {
            ++looks_;
            heard_.in += newest_.in;
            heard_.out += newest_.out;
            const double sureness = sureness_of(enhancers);
            if (sureness > 0) ++voiced_;
            swing_ += newest_.out * std::abs(sureness - std::exchange(sureness_, sureness));
        }
        newest_ = {};
        since_look_ = 0;
    }

    std::size_t step_;
    std::vector<std::span<float>> part_;
    Energies newest_{};
    Energies heard_{};
    std::size_t since_look_ = 0;
    std::int64_t looks_ = 0;
    std::int64_t voiced_ = 0;
    double sureness_ = 0;
    double swing_ = 0;
};

}  // namespace blanch
