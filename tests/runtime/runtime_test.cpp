#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/pitch/par_nmf_pitch_tracker.hpp"
#include "blanch/runtime/make_enhancer.hpp"
#include "blanch/runtime/make_estimator.hpp"
#include "blanch/runtime/make_pitch_tracker.hpp"
#include "support/failure.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

std::vector<float> short_talk() {
    return mixed(syllables<float>(6000, 8000), coloured_noise<float>(6000), 0.1);
}

Matrix<float> psds_of(AnyEstimator<float> estimator) {
    return NoiseStream(std::move(estimator)).run(short_talk()).psd;
}

/// No more than the concept asks for.
struct EchoEstimator {
    using Scalar = float;

    void update(const Spectrum<float>& periodogram) noexcept { psd = periodogram; }
    void reset() noexcept { psd.setZero(); }
    [[nodiscard]] const Spectrum<float>& noise_psd() const noexcept { return psd; }
    [[nodiscard]] static Framing framing() noexcept { return {8000, 256, 128}; }

    Spectrum<float> psd = Spectrum<float>::Zero(framing().bins());
};

struct EchoWithQuickPsd : EchoEstimator {
    [[nodiscard]] const Spectrum<float>& quick_psd() const noexcept { return quick; }

    Spectrum<float> quick = psd + 5;
};

TEST(Runtime, NamesLeadBackToTheirMethodsAndPresets) {
    for (const MethodTraits& traits : all_methods) {
        EXPECT_EQ(traits_of(traits.method).name, traits.name);
        EXPECT_EQ(method_named(traits.name), traits.method);
    }
    EXPECT_EQ(method_named("nmf"), std::nullopt);
    EXPECT_EQ(name_of(preset_named("standard").value()), "default");
    EXPECT_EQ(preset_named("best"), std::nullopt);
}

TEST(Runtime, EachMethodDoesWhatItsTraitsSay) {
    auto other = std::make_shared<Model>(*builtin_model());
    other->noise_basis.atoms.setOnes();
    for (EnvelopeCodebooks& pair : other->codebooks) pair.noise = pair.speech;
    for (const MethodTraits& traits : all_methods) {
        SCOPED_TRACE(traits.name);
        AnyEstimator estimator = make_estimator<float>({.method = traits.method}, 8000);
        const AnyEstimator with_other =
            make_estimator<float>({.method = traits.method, .model = other}, 8000);
        EXPECT_EQ(psds_of(estimator) != psds_of(with_other), traits.uses_model);
        EXPECT_EQ(estimator.adapt_to(coloured_noise<float>(2000)), traits.adapts);
        EXPECT_EQ(estimator.is_adapted(), traits.adapts);
    }
}

TEST(Runtime, TheSignalIsTheChosenOneThenTheModelsThenTheUsualOne) {
    auto model = std::make_shared<Model>(*builtin_model());
    MethodSettings settings{.model = model};
    EXPECT_EQ(signal_of(settings), Signal::speech);
    settings.usual_signal = Signal::anything;
    EXPECT_EQ(signal_of(settings), Signal::anything);
    model->signal = Signal::speech;
    EXPECT_EQ(signal_of(settings), Signal::speech);
    settings.signal = Signal::anything;
    EXPECT_EQ(signal_of(settings), Signal::anything);
    EXPECT_EQ(signal_of({.method = Method::mmse}), std::nullopt);
    EXPECT_EQ(signal_of({.preset = Preset::paper}), std::nullopt);
}

TEST(Runtime, AChoiceThatWouldBeIgnoredIsRefused) {
    const auto make = [](const MethodSettings& settings) { make_estimator<float>(settings, 8000); };
    EXPECT_FAILS_WITH(make({.method = Method::mmse, .signal = Signal::speech}),
                      "no choice of signal");
    EXPECT_FAILS_WITH(make({.preset = Preset::paper, .signal = Signal::speech}),
                      "no choice of signal");
    EXPECT_FAILS_WITH(make({.method = Method::imcra, .preset = Preset::fast}), "no fast preset");
}

TEST(Runtime, TheClassicalMethodsAreTheirClasses) {
    const Framing framing = Framing::for_rate(8000);
    const auto made = [](Method method) { return psds_of(make_estimator<float>({method}, 8000)); };
    EXPECT_EQ(made(Method::mmse), psds_of(AnyEstimator(MmseTracker<float>(framing))));
    EXPECT_EQ(made(Method::minstat), psds_of(AnyEstimator(MinimumStatistics<float>(framing))));
    EXPECT_EQ(made(Method::imcra), psds_of(AnyEstimator(Imcra<float>(framing))));
}

TEST(Runtime, AUsersEstimatorFitsAndACopyHasItsOwnState) {
    AnyEstimator estimator((EchoEstimator()));
    const AnyEstimator copy = estimator;
    estimator.update(Spectrum<float>::Constant(estimator.framing().bins(), 2));
    EXPECT_EQ(estimator.estimate().steady[1], 2);
    EXPECT_EQ(estimator.estimate().quick[1], 2);
    EXPECT_EQ(copy.noise_psd()[1], 0);
    EXPECT_EQ(estimator.adapted_model(), nullptr);
    EXPECT_EQ(AnyEstimator(EchoWithQuickPsd()).quick_psd()[1], 5);
}

TEST(Runtime, TheEnhancerFollowsItsSettings) {
    const AnyEstimator estimator = make_estimator<float>({Method::adaptive_nmf}, 8000);
    Enhancer direct(AdaptiveNmfNoiseEstimator<float>({8000}), {.max_attenuation_db = 9});
    AnyEnhancer made = make_enhancer(estimator, {.max_attenuation_db = 9});
    EXPECT_EQ(run_aligned(made, short_talk()), run_aligned(direct, short_talk()));
    AnyEnhancer changed = make_enhancer(estimator);
    changed.set_max_attenuation_db(9);
    EXPECT_EQ(run_aligned(changed, short_talk()), run_aligned(made, short_talk()));
    EXPECT_GT(make_enhancer(estimator, {.preset = Preset::paper}).latency(), made.latency());
    EXPECT_EQ(make_enhancer(estimator, {.preset = Preset::paper, .conventional = true}).latency(),
              made.latency());
}

TEST(Runtime, ThePitchTrackerIsThePipelinesAndNeedsItsRate) {
    const auto tracker_on = [](double rate_hz) {
        return make_pitch_tracker<float>(make_estimator<float>({Method::parnmf}, rate_hz), {8000});
    };
    EXPECT_EQ(tracker_on(pitch_rate_hz).run(short_talk()),
              ParNmfPitchTracker<float>({8000}).run(short_talk()));
    EXPECT_FAILS_WITH(tracker_on(16000), "needs one at pitch_rate_hz");
}

}  // namespace
}  // namespace blanch::test
