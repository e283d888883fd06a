// Models that are valid, but unlike the built-in one.

#include <gtest/gtest.h>

#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/noise/par_nmf_estimator.hpp"
#include "support/signals.hpp"

namespace blanch::test {

/// Random codebooks and bases of `atoms` atoms each.
std::shared_ptr<const Model> random_model(int atoms, int order, double rate_hz, Index bins) {
    Random random(1);
    Codebook codebook{Matrix<double>(order, atoms)};
    for (double& angle : detail::as_span(codebook.lsf)) angle = random.uniform(0.01, 3.13);
    for (Index entry = 0; entry < atoms; ++entry) {
        std::ranges::sort(detail::column_span(codebook.lsf, entry));
    }
    Basis basis{rate_hz, Matrix<float>(bins, atoms)};
    for (float& value : detail::as_span(basis.atoms)) value = random.chance(0.5) ? 1 : 0;
    basis.atoms(0, 0) = 1;
    return std::make_shared<const Model>(
        Model{.codebooks = {{std::max(rate_hz, limits::min_sample_rate_hz), codebook, codebook}},
              .speech_basis = basis,
              .noise_basis = basis,
              .combiner = builtin_model()->combiner});
}

TEST(OddModels, GiveAFiniteEstimateInEachPresetAtAnyRate) {
    const auto noise = coloured_noise<float>(16'000);
    const auto expect_sound = [](const NoiseSpectrogram<float>& estimate) {
        EXPECT_TRUE(std::ranges::all_of(detail::as_span(estimate.psd), [](float power) {
            return detail::is_finite(power) && power > 0;
        }));
    };
    int number = 0;
    for (const auto& model :
         {random_model(1, 1, limits::min_basis_rate_hz, 2),
          random_model(1, limits::max_codebook_order, limits::max_sample_rate_hz, 8193),
          random_model(limits::max_model_atoms, limits::max_codebook_order, 16000, 33)}) {
        ++number;
        for (const double rate_hz : {8000, 22050, 192000}) {
            for (const Preset preset : {Preset::standard, Preset::paper}) {
                SCOPED_TRACE(testing::Message() << "model " << number << " at " << rate_hz
                                                << " Hz, paper " << (preset == Preset::paper));
                expect_sound(
                    NoiseStream(ParNmfEstimator<float>({rate_hz, preset, model})).run(noise));
                AdaptiveNmfNoiseEstimator<float> adaptive({rate_hz, preset, model});
                expect_sound(adaptive.run(noise));
                EXPECT_EQ(adaptive.adapted_model()->problem(), std::nullopt);
            }
        }
    }
}

TEST(OddModels, ANetworkThatTakesAllForSignalCannotLockTheEstimateForEver) {
    namespace output = detail::subbands::output;
    Model model = *builtin_model();
    model.combiner = {
        std::vector<float>(detail::to_size(detail::shape_of(Network::fast).weight_count)),
        Network::fast};
    const std::span biases = std::span(model.combiner.values).last(output::rows);
    std::ranges::fill(biases.subspan(output::distrust, detail::subbands::per_band), 7.0F);
    std::ranges::fill(biases.subspan(output::own_prior), -7.0F);
    std::ranges::fill(biases.subspan(output::floor_prior), -7.5F);

    const auto found = estimate_noise<float>(
        white_noise<float>(160'000, 1, 1),
        {.sample_rate_hz = 8000, .model = std::make_shared<const Model>(model)});
    const auto error_db = [&](Index frame) {
        return 10 * std::log10(4000 * found.psd.col(frame).mean());
    };
    EXPECT_LT(error_db(1000), -20);
    EXPECT_GT(error_db(1100), -15);
}

}  // namespace blanch::test
