#pragma once

// Labels for clean speech, from NLS alone. Knowing the whole recording, and that it has one
// speaker, makes up for having no learned scorer.

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "blanch/pitch/detail/refined_pitch.hpp"
#include "hindsight.hpp"
#include "labelled_sound.hpp"

namespace blanch::detail::pitch_training {

using PitchRow = Eigen::Array<float, pitch_scale::size, 1>;

inline PitchRow bell_around(double point, double spread_steps) {
    const PitchRow steps =
        PitchRow::LinSpaced(0, pitch_scale::size - 1) - static_cast<float>(point);
    return (-0.5F * (steps / static_cast<float>(spread_steps)).square().min(100.0F)).exp();
}

/// The log odds of each pitch in each frame. Voiced frames are the louder and clearer ones.
inline std::vector<PitchRow> evidence_in(Samples samples) {
    const std::size_t frames = samples.size() / pitch_hop;
    samples.resize(samples.size() + std::size_t{LowBandEvidence::delay_frames} * pitch_hop);
    LowBandEvidence evidence;
    std::vector<PitchRow> rows;
    Spectrum<float> energies(to_index(frames));
    float clarity = 0;
    for (std::size_t hop = 0; rows.size() < frames; ++hop) {
        evidence.update(std::span(samples).subspan(hop * pitch_hop, pitch_hop));
        if (hop + 1 < LowBandEvidence::delay_frames) continue;
        energies[std::ssize(rows)] = static_cast<float>(evidence.energy());
        rows.emplace_back(PitchRow::Map(evidence.log_odds().data()));
        clarity += std::max(rows.back().maxCoeff(), 0.0F) / static_cast<float>(frames);
    }
    const Spectrum<float> levels = (energies / energies.mean() + 1e-9F).log();
    for (std::size_t t = 0; t < frames; ++t) {
        rows[t] += 1.75F * levels[to_index(t)] - 4.5F - 0.1F * clarity;
    }
    return rows;
}

inline std::vector<PitchDecision> decisions_under(const PitchRow& prior,
                                                  std::span<const PitchRow> evidence) {
    // With few periods in a frame, a low pitch fits almost anything.
    const auto low_point = static_cast<float>(pitch_scale::point_of(80));
    const PitchRow lowness = (low_point - PitchRow::LinSpaced(0, pitch_scale::size - 1)).max(0.0F);
    const PitchRow log_prior = (prior / prior.mean() + 0.005F).log() - 0.4F * lowness;
    std::vector<PitchBelief> likelihoods(evidence.size());
    for (std::size_t t = 0; t < evidence.size(); ++t) {
        // Frames overlap, so each counts less than in full.
        likelihoods[t] << 0.7F * (evidence[t] + log_prior), 0;
        likelihoods[t] = (likelihoods[t] - likelihoods[t].maxCoeff()).max(-30.0F).exp();
    }
    const Hindsight hindsight(PitchBelief::Constant(0.5F), likelihoods);
    std::vector<PitchDecision> decisions;
    for (std::size_t t = 0; t < evidence.size(); ++t)
        decisions.push_back(decide(hindsight.belief(t)));
    return decisions;
}

/// Takes the speech at `pitch_rate_hz`, after whitening and before.
inline std::vector<float> speech_labels(Samples whitened, Samples plain) {
    std::vector<PitchRow> evidence = evidence_in(whitened);
    const std::vector<PitchRow> unwhitened = evidence_in(plain);
    for (std::size_t t = 0; t < evidence.size(); ++t)
        evidence[t] = (evidence[t] + unwhitened[t]) / 2;
    std::vector<double> points;
    for (const auto& [point, probability] :
         decisions_under(bell_around(pitch_scale::point_of(170), 15), evidence)) {
        if (probability > 0.9) points.push_back(point);
    }
    std::vector<float> labels(evidence.size(), unknown_pitch);
    if (points.empty()) return labels;

    // The speaker's range, without the tails, where the first pass's errors lie.
    std::ranges::sort(points);
    PitchRow range = PitchRow::Zero();
    for (std::size_t tenth = 1; tenth < 10; ++tenth) {
        range += bell_around(points[tenth * points.size() / 10], 5);
    }
    const std::vector<PitchDecision> decisions = decisions_under(range, evidence);
    for (Samples* samples : {&whitened, &plain}) {
        samples->insert(samples->begin(), refinement_reach, 0);
        samples->insert(samples->end(), refinement_reach, 0);
    }
    for (std::size_t t = 0; t < labels.size(); ++t) {
        labels[t] = 0;
        if (decisions[t].probability <= 0.5) continue;
        labels[t] = static_cast<float>(refined_pitch_hz<float>(
            pitch_scale::hz_at(decisions[t].point), std::span(whitened).subspan(t * pitch_hop),
            std::span(plain).subspan(t * pitch_hop)));
    }
    return labels;
}

}  // namespace blanch::detail::pitch_training
