#pragma once

#include <algorithm>
#include <cmath>

#include "blanch/spectral/framing.hpp"

namespace blanch::detail {

/// Turns the network's view of each frame into a calibrated probability of speech.
///
/// A doubtful frame is more often speech just after sure speech than in a stretch of doubtful
/// ones, as babble gives. So the prior follows the recent share of sure frames. The line through
/// the log odds is a logistic regression on the training corpus.
class VoiceCalibration {
public:
    explicit VoiceCalibration(const Framing& framing)
        : keep_odds_(framing.decay(release_s)), keep_share_(framing.decay(memory_s)) {}

    double next(double probability) noexcept {
        const double least = std::exp(-surest);
        const double fresh =
            std::log((std::max)(probability, least) / (std::max)(1 - probability, least));
        // Odds that rise at once and fall slowly bridge the weak ends of syllables.
        held_ = (std::max)(fresh, std::lerp(fresh, held_, keep_odds_));
        const double prior = std::log(sure_share_ + least_share);
        sure_share_ = std::lerp(logistic(fresh - sure), sure_share_, keep_share_);
        return logistic(slope * std::lerp(fresh, held_, held_weight) + prior_slope * prior +
                        offset);
    }

    void reset() noexcept {
        held_ = -surest;
        sure_share_ = least_share;
    }

private:
    static constexpr double release_s = 0.09;
    static constexpr double memory_s = 0.25;
    static constexpr double sure = 6;     // Log odds
    static constexpr double surest = 16;  // Likewise
    static constexpr double least_share = 0.02;
    static constexpr double held_weight = 0.15;
    static constexpr double slope = 1.04;
    static constexpr double prior_slope = 0.34;
    static constexpr double offset = 0.32;

    static double logistic(double log_odds) noexcept { return 1 / (1 + std::exp(-log_odds)); }

    double keep_odds_;
    double keep_share_;
    double held_ = -surest;
    double sure_share_ = least_share;
};

}  // namespace blanch::detail
