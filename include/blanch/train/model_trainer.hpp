#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "blanch/models/builtin_model.hpp"
#include "blanch/train/basis_trainer.hpp"
#include "blanch/train/codebook_trainer.hpp"

namespace blanch {

/// The sources to learn. The built-in model serves for one that is left out.
struct TrainingSet {
    std::optional<TrainingFrames> speech{};
    std::optional<TrainingFrames> noise{};

    /// The lower of the sources' rates.
    [[nodiscard]] double sample_rate_hz() const noexcept {
        const auto rate = [](const std::optional<TrainingFrames>& frames) {
            return frames ? frames->framing.sample_rate_hz : limits::max_sample_rate_hz;
        };
        return (std::min)(rate(speech), rate(noise));
    }
};

/// The default sizes are the published ones.
struct ModelTrainingConfig {
    int speech_entries = 32;
    int noise_entries = 14;
    /// For each of the two bases. Its `threads` also train the codebooks.
    BasisTrainingConfig basis{};

    [[nodiscard]] Problem problem() const {
        return detail::Checks()
            .range("speech_entries", speech_entries, 1, limits::max_model_atoms)
            .range("noise_entries", noise_entries, 1, limits::max_model_atoms)
            .also(basis.problem())
            .problem();
    }
};

namespace detail {

/// The pairs for training to fill. There is always one at 8 kHz, where the method was published.
/// A source that is not trained has codebooks only at the built-in rates, so then those are kept,
/// as far as the recordings cover them.
inline std::vector<EnvelopeCodebooks> pairs_to_train(const TrainingSet& set) {
    const double rate = set.sample_rate_hz();
    std::vector<EnvelopeCodebooks> pairs = builtin_model()->codebooks;
    if (set.speech && set.noise) {
        pairs = {{.sample_rate_hz = 8'000}};
        if (rate > 8'000) pairs.push_back({.sample_rate_hz = rate});
    }
    std::erase_if(pairs, [=](const EnvelopeCodebooks& pair) { return pair.sample_rate_hz > rate; });
    return pairs;
}

inline Problem source_problem(const std::string& name, const std::optional<TrainingFrames>& frames,
                              int atoms) {
    return frames ? within(name, frames->problem(atoms)) : std::nullopt;
}

}  // namespace detail

/// Trains the codebooks and the basis of each source in `set`; the combiner stays the built-in one.
template <detail::Lazy = float>
Model train_model(const TrainingSet& set, const ModelTrainingConfig& config = {}) {
    const int atoms = config.basis.atoms;
    detail::Checks()
        .also(config.problem())
        .that(set.speech || set.noise, "training needs speech, noise or both")
        .also(
            detail::source_problem("speech", set.speech, (std::max)(atoms, config.speech_entries)))
        .also(detail::source_problem("noise", set.noise, (std::max)(atoms, config.noise_entries)))
        .enforce();

    Model model = *builtin_model();
    model.codebooks = detail::pairs_to_train(set);
    for (EnvelopeCodebooks& pair : model.codebooks) {
        const auto codebook = [&](const TrainingFrames& frames, int entries) {
            return train_codebook(frames, {.sample_rate_hz = pair.sample_rate_hz,
                                           .order = codebook_order_for(pair.sample_rate_hz),
                                           .entries = entries,
                                           .threads = config.basis.threads});
        };
        if (set.speech) pair.speech = codebook(*set.speech, config.speech_entries);
        if (set.noise) pair.noise = codebook(*set.noise, config.noise_entries);
    }
    if (set.speech) model.speech_basis = train_basis(*set.speech, config.basis);
    if (set.noise) model.noise_basis = train_basis(*set.noise, config.basis);
    return detail::validated(std::move(model));
}

}  // namespace blanch
