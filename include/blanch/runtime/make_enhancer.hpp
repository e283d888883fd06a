#pragma once

#include <optional>
#include <utility>

#include "blanch/runtime/any_enhancer.hpp"

namespace blanch {

struct EnhancementSettings {
    /// The paper preset is `WhitenedEnhancer`; any other is `Enhancer`.
    Preset preset = Preset::standard;
    /// `Enhancer` with the OM-LSA gain, whatever the preset.
    bool conventional = false;
    /// Unless set, the gain rule's own default.
    std::optional<double> max_attenuation_db = std::nullopt;
    /// Of `WhitenedEnhancer`'s filter.
    std::optional<int> order = std::nullopt;
    /// All get one gain.
    int channels = 1;
};

template <Sample T>
AnyEnhancer<T> make_enhancer(AnyEstimator<T> estimator, const EnhancementSettings& settings = {}) {
    if (settings.preset == Preset::paper && !settings.conventional) {
        return AnyEnhancer<T>(WhitenedEnhancer(std::move(estimator),
                                               {.max_attenuation_db = settings.max_attenuation_db,
                                                .order = settings.order,
                                                .channels = settings.channels}));
    }
    const GainRule gain = settings.conventional ? GainRule::om_lsa : GainRule::standard;
    return AnyEnhancer<T>(
        Enhancer(std::move(estimator), {.max_attenuation_db = settings.max_attenuation_db,
                                        .gain = gain,
                                        .channels = settings.channels}));
}

}  // namespace blanch
