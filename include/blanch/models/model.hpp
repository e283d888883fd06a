#pragma once

#include <optional>
#include <string>
#include <vector>

#include "blanch/models/basis.hpp"
#include "blanch/models/codebook.hpp"
#include "blanch/models/combiner_weights.hpp"
#include "blanch/models/noise_print.hpp"

namespace blanch {

/// All that is learnt offline. Streams share one through a `std::shared_ptr<const Model>`.
struct Model {
    /// One pair for each rate that was trained, in ascending order of rate.
    std::vector<EnvelopeCodebooks> codebooks{};
    Basis speech_basis{};
    Basis noise_basis{};
    CombinerWeights combiner{};
    /// What it was made for, if for one signal only. An own combiner without it is for speech.
    std::optional<Signal> signal = std::nullopt;
    /// The user's noise, from a sample or from training. The built-in model has none.
    std::optional<NoisePrint> noise_print = std::nullopt;

    [[nodiscard]] bool has_noise_sample() const noexcept {
        return noise_print && !noise_print->quiet_level;
    }

    /// A combiner of format 1 has no input for one.
    [[nodiscard]] bool takes_noise_print() const noexcept {
        return combiner.empty() || combiner.network != Network::format_1;
    }

    /// The pair of the lowest rate that covers a stream's band, or else of the highest. The model
    /// must be valid.
    [[nodiscard]] const EnvelopeCodebooks& codebooks_for(double sample_rate_hz) const noexcept {
        for (const EnvelopeCodebooks& pair : codebooks) {
            if (pair.sample_rate_hz >= sample_rate_hz) return pair;
        }
        return codebooks.back();
    }

    [[nodiscard]] Problem problem() const {
        detail::Checks checks;
        checks.range("the number of codebook pairs", codebooks.size(), 1,
                     limits::max_codebook_rates);
        for (std::size_t i = 0; i < codebooks.size(); ++i) {
            checks
                .also(detail::within(detail::joined({"codebooks[", std::to_string(i), "]"}),
                                     codebooks[i].problem()))
                .that(i == 0 || codebooks[i - 1].sample_rate_hz < codebooks[i].sample_rate_hz,
                      "codebooks must be in ascending order of sample_rate_hz");
        }
        return checks.also(detail::within("speech_basis", speech_basis.problem()))
            .also(detail::within("noise_basis", noise_basis.problem()))
            .also(detail::within("combiner", combiner.problem()))
            .also(noise_print ? detail::within("noise_print", noise_print->problem())
                              : std::nullopt)
            .that(!noise_print || takes_noise_print(),
                  "a combiner of format 1 takes no noise_print")
            .problem();
    }
};

}  // namespace blanch
