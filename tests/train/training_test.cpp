#include "blanch/lpc/ar_dictionary.hpp"
#include "blanch/train/frame_sampler.hpp"
#include "blanch/train/model_trainer.hpp"
#include "models/small_model.hpp"
#include "support/failure.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

TrainingFrames frames_of(const std::vector<float>& recording, double sample_rate_hz) {
    FrameSampler sampler({.sample_rate_hz = sample_rate_hz});
    sampler.add(recording, 0);
    return sampler.frames();
}

TrainingFrames speech_frames(double rate, double seconds = 3) {
    const auto count = static_cast<std::size_t>(rate * seconds);
    return frames_of(mixed(syllables<float>(count, rate), white_noise<float>(count), 0.01), rate);
}

TrainingFrames noise_frames(double rate) {
    return frames_of(coloured_noise<float>(static_cast<std::size_t>(2 * rate)), rate);
}

const ModelTrainingConfig quick_training{.basis = {.iterations = 3}};

std::vector<double> codebook_rates(const Model& model) {
    std::vector<double> rates;
    for (const EnvelopeCodebooks& pair : model.codebooks) rates.push_back(pair.sample_rate_hz);
    return rates;
}

TEST(CodebookTrainer, RecoversTwoKnownProcessesAtVeryDifferentLevels) {
    FrameSampler sampler({.sample_rate_hz = 8000});
    sampler.add(coloured_noise<float>(40'000, 1, 1e-6, -1.2, 0.5), 0);
    sampler.add(coloured_noise<float>(40'000, 2, 32768, 0.8, 0.6), 1);
    const Codebook codebook = train_codebook(sampler.frames(), {.order = 2, .entries = 2});
    const Index low = codebook.lsf(0, 0) < codebook.lsf(0, 1) ? 0 : 1;
    EXPECT_LT((ar_from_lsf(codebook.lsf.col(low)) - Vector<double>{{1, -1.2, 0.5}}).norm(), 0.03);
    EXPECT_LT((ar_from_lsf(codebook.lsf.col(1 - low)) - Vector<double>{{1, 0.8, 0.6}}).norm(),
              0.03);
}

TEST(CodebookTrainer, LearnsTheLowerBandOfFramesAtAHigherRate) {
    const Codebook codebook =
        train_codebook(frames_of(coloured_noise<float>(220'500), 22050), {.entries = 1});
    const Framing framing = Framing::for_rate(8000);
    const Spectrum<double> learnt = ar_dictionary<double>(codebook, 8000, framing);
    const Spectrum<double> truth =
        ar_dictionary<double>({lsf_from_ar(Vector<double>{{1, -1.2, 0.5}})}, 22050, framing);
    EXPECT_LT(10 * (learnt / truth).log10().abs().maxCoeff(), 1);
    EXPECT_FAILS_WITH(train_codebook(noise_frames(8000), {.sample_rate_hz = 16000}),
                      "sample_rate_hz");
}

TEST(BasisTrainer, RecoversPlantedAtoms) {
    TrainingFrames frames{Framing::for_rate(8000), Matrix<float>::Zero(129, 1200)};
    Matrix<float> planted = Matrix<float>::Zero(129, 3);
    for (Index atom = 0; atom < 3; ++atom)
        planted.col(atom).segment(35 * atom, 59).setConstant(1.0F / 59);
    Random random(2);
    for (Index t = 0; t < 1200; ++t) {
        Vector<float> gains(3);
        for (float& gain : gains)
            gain = random.chance(0.5) ? static_cast<float>(random.uniform()) : 0;
        frames.periodograms.col(t) = (planted * gains).cwiseAbs2();
    }
    const Basis basis = train_basis(frames, {.atoms = 3});
    for (Index atom = 0; atom < 3; ++atom) {
        EXPECT_LT((basis.atoms.colwise() - planted.col(atom)).colwise().lpNorm<1>().minCoeff(),
                  0.02);
    }
}

TEST(BasisTrainer, SlicesAddUpToOneFactorisation) {
    const Matrix<float> periodograms = speech_frames(8000, 20).periodograms;
    detail::SlicedFactorisation sliced(periodograms, 4, 1);
    Matrix<float> basis(129, 4);
    Matrix<float> activations(4, periodograms.cols());
    Random random(1);
    for (float& value : detail::as_span(basis)) value = static_cast<float>(random.uniform());
    for (float& value : detail::as_span(activations)) value = static_cast<float>(random.uniform());
    ASSERT_EQ(sliced.basis(), basis);

    for (int i = 0; i < 10; ++i) sliced.iterate(2);
    BatchNmf<float, Divergence::kullback_leibler>({129, 4, periodograms.cols()})
        .solve(periodograms.cwiseSqrt(), basis, activations,
               {.max_iterations = 10, .tolerance = 0});
    EXPECT_TRUE(sliced.basis().isApprox(basis, 1e-3F));
}

TEST(ModelTrainer, DependsOnTheSeedAndNotOnTheThreadCount) {
    const TrainingSet set{.speech = speech_frames(8000, 20)};
    const auto trained = [&](std::uint64_t seed, int threads) {
        return model_text(
            train_model(set, {.basis = {.iterations = 3, .seed = seed, .threads = threads}}));
    };
    const std::string reference = trained(1, 1);
    EXPECT_TRUE(trained(1, 3) == reference);
    EXPECT_FALSE(trained(2, 1) == reference);
}

TEST(ModelTrainer, GivesAPairAtItsRateAndThePublishedOneAt8Kilohertz) {
    const Model model = train_model({speech_frames(44100), noise_frames(44100)}, quick_training);
    ASSERT_THAT(codebook_rates(model), testing::ElementsAre(8000, 44100));
    EXPECT_EQ(model.codebooks[0].speech.order(), 14);
    EXPECT_EQ(model.codebooks[0].speech.entries(), 32);
    EXPECT_EQ(model.codebooks[1].noise.order(), 32);
    EXPECT_EQ(model.codebooks[1].noise.entries(), 14);
    EXPECT_EQ(model.noise_basis.sample_rate_hz, 44100);
    EXPECT_THAT(
        codebook_rates(train_model({speech_frames(8000), noise_frames(8000)}, quick_training)),
        testing::ElementsAre(8000));
}

TEST(ModelTrainer, KeepsTheBuiltinModelForTheOtherSource) {
    const Model& builtin = *builtin_model();
    const Model model = train_model({.noise = noise_frames(48000)}, quick_training);
    ASSERT_THAT(codebook_rates(model), testing::ElementsAre(8000, 16000));
    for (const std::size_t i : {0U, 1U}) {
        EXPECT_EQ(model.codebooks[i].speech.lsf, builtin.codebooks[i].speech.lsf);
        EXPECT_NE(model.codebooks[i].noise.lsf, builtin.codebooks[i].noise.lsf);
    }
    EXPECT_EQ(model.speech_basis.atoms, builtin.speech_basis.atoms);
    EXPECT_EQ(model.noise_basis.sample_rate_hz, 48000);
    EXPECT_TRUE(model.combiner.empty());
    EXPECT_THAT(codebook_rates(train_model({.noise = noise_frames(8000)}, quick_training)),
                testing::ElementsAre(8000));
}

TEST(ModelTrainer, LearnsAValidModelFromAPureTone) {
    std::vector<float> tone(32'000);
    double phase = 0;
    for (float& sample : tone) sample = static_cast<float>(std::sin(phase += 0.1234));
    EXPECT_EQ(train_model({.noise = frames_of(tone, 16000)}, quick_training).problem(),
              std::nullopt);
}

TEST(ModelTrainer, RefusesTooLittleData) {
    EXPECT_FAILS_WITH(train_model({}), "needs speech, noise or both");
    EXPECT_FAILS_WITH(train_model({speech_frames(8000, 0.5), noise_frames(8000)}),
                      "speech: too little training data: 0.48 s");
    EXPECT_FAILS_WITH(train_model({.noise = frames_of(std::vector<float>(80'000), 8000)}),
                      "noise: too little training data: 0 s");
    EXPECT_FAILS_WITH(train_model({.noise = frames_of(std::vector<float>(80'000, 1), 8000)}),
                      "distinct");
}

}  // namespace
}  // namespace blanch::test
