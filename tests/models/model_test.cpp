#include "blanch/models/builtin_model.hpp"
#include "models/small_model.hpp"
#include "support/failure.hpp"

namespace blanch::test {
namespace {

TEST(Model, ServesAStreamFromTheLowestRateThatCoversIt) {
    const Model model = small_model();
    EXPECT_EQ(model.codebooks_for(8000).sample_rate_hz, 8000);
    EXPECT_EQ(model.codebooks_for(11025).sample_rate_hz, 16000);
    EXPECT_EQ(model.codebooks_for(48000).sample_rate_hz, 16000);
}

TEST(Model, AnEmptyOneIsInvalid) { EXPECT_TRUE(Model().problem()); }

TEST(BuiltinModel, IsValidSharedAndOfThePublishedSizes) {
    const auto model = builtin_model();
    EXPECT_EQ(model, builtin_model());
    EXPECT_EQ(model->problem(), std::nullopt);
    const EnvelopeCodebooks& published = model->codebooks_for(8000);
    EXPECT_EQ(published.sample_rate_hz, 8000);
    EXPECT_EQ(published.speech.order(), 14);
    EXPECT_EQ(published.speech.entries(), 32);
    EXPECT_EQ(published.noise.entries(), 14);
    for (const Basis* basis : {&model->speech_basis, &model->noise_basis}) {
        EXPECT_EQ(basis->sample_rate_hz, 16000);
        EXPECT_EQ(basis->atoms.rows(), 257);
        EXPECT_EQ(basis->atoms.cols(), 40);
    }
}

TEST(BuiltinModel, StoresAtomsToAFifthOfAPercent) {
    for (const float value : {0.0F, 1e-9F, 0.0123F, 0.99999F, 1.0F, 3e20F}) {
        EXPECT_NEAR(detail::from_short_float(detail::to_short_float(value)), value, value / 512);
    }
}

}  // namespace
}  // namespace blanch::test
