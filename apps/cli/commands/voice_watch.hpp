#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "blanch/core/detail/float_bits.hpp"
#include "blanch/runtime/any_enhancer.hpp"
#include "commands/filter_file.hpp"

namespace blanch::cli {

/// Notices when enhancing for speech has been given something else, such as music.
class VoiceWatch {
public:
    VoiceWatch(std::span<const AnyEnhancer<float>> enhancers, int sample_rate_hz)
        : enhancers_(enhancers), step_(static_cast<std::size_t>(sample_rate_hz / looks_per_s)) {}

    /// The enhancers' filter, with a look at them after each step. It refers to this object.
    ChannelFilter watching(ChannelFilter filter) {
        filter.process = [this, enhance = std::move(filter.process)](Channels audio) {
            std::vector<std::span<float>> part(audio.size());
            for (std::size_t done = 0; done < audio[0].size(); done += step_) {
                const std::size_t count = std::min(step_, audio[0].size() - done);
                for (std::size_t c = 0; c < part.size(); ++c)
                    part[c] = audio[c].subspan(done, count);
                const double energy = energy_of(part);
                enhance(part);
                if (energy > 0 && detail::is_finite(energy)) look(energy, energy_of(part));
            }
        };
        return filter;
    }

    [[nodiscard]] bool lost_most_without_voice() const noexcept {
        return looks_ >= 2 * looks_per_s && voiced_ < looks_ / 20 && energy_out_ < energy_in_ / 2;
    }

private:
    static constexpr int looks_per_s = 8;

    static double energy_of(Channels audio) noexcept {
        double energy = 0;
        for (const std::span<float> channel : audio) {
            energy +=
                Eigen::Map<const Vector<float>>(channel.data(), std::ssize(channel)).squaredNorm();
        }
        return energy;
    }

    void look(double energy_in, double energy_out) noexcept {
        const auto hears_voice = [](const AnyEnhancer<float>& enhancer) {
            return enhancer.estimator().estimate().activity.value_or(1) > 0.5F;
        };
        energy_in_ += energy_in;
        energy_out_ += energy_out;
        ++looks_;
        if (std::ranges::any_of(enhancers_, hears_voice)) ++voiced_;
    }

    std::span<const AnyEnhancer<float>> enhancers_;
    std::size_t step_;
    double energy_in_ = 0;
    double energy_out_ = 0;
    int looks_ = 0;
    int voiced_ = 0;
};

}  // namespace blanch::cli
