#include "blanch/models/combiner_choice.hpp"

#include <gmock/gmock.h>

#include "models/small_model.hpp"

namespace blanch::test {
namespace {

TEST(BuiltinCombiner, HasValidWeightsOfItsOwnForEachPresetAndSignal) {
    for (const Preset preset : {Preset::standard, Preset::fast}) {
        const CombinerWeights& speech = builtin_combiner(preset, Signal::speech);
        const CombinerWeights& anything = builtin_combiner(preset, Signal::anything);
        EXPECT_NE(speech.values, anything.values);
        for (const CombinerWeights* weights : {&speech, &anything}) {
            EXPECT_EQ(weights->network, detail::network_of(preset));
            EXPECT_FALSE(weights->empty());
            EXPECT_EQ(weights->problem(), std::nullopt);
        }
    }
}

TEST(CombinerChoice, PrefersTheAskedSignalThenTheModelsThenTheUsualOne) {
    Model model = small_model();
    CombinerChoice choice{.preset = Preset::fast, .usual_signal = Signal::anything};
    EXPECT_EQ(&choice.weights_for(model), &builtin_combiner(Preset::fast, Signal::anything));
    model.signal = Signal::speech;
    EXPECT_EQ(&choice.weights_for(model), &builtin_combiner(Preset::fast, Signal::speech));
    choice.signal = Signal::anything;
    EXPECT_EQ(choice.problem(&model), std::nullopt);
    EXPECT_EQ(&choice.weights_for(model), &builtin_combiner(Preset::fast, Signal::anything));
}

TEST(CombinerChoice, TakesTheGuidedWeightsForSpeechWhenTheModelKnowsTheNoise) {
    Model model = small_model();
    model.noise_print.emplace();
    const CombinerWeights& guided = CombinerChoice().weights_for(model);
    EXPECT_EQ(&guided, &builtin_combiner(Preset::standard, Signal::speech, Guide::noise_print));
    EXPECT_NE(guided.values, builtin_combiner(Preset::standard, Signal::speech).values);
    EXPECT_EQ(guided.problem(), std::nullopt);
    EXPECT_EQ(&CombinerChoice{.signal = Signal::anything}.weights_for(model),
              &builtin_combiner(Preset::standard, Signal::anything));
}

TEST(CombinerChoice, RefusesWhatAModelsOwnCombinerWasNotMadeFor) {
    const auto mentions = [](const std::string& text) {
        return testing::Optional(testing::HasSubstr(text));
    };
    Model model = load_model(fixture_path("format_1_with_combiner.json"));
    const CombinerChoice unasked{.usual_signal = Signal::anything};
    EXPECT_EQ(unasked.signal_for(model), Signal::speech);
    EXPECT_EQ(&unasked.weights_for(model), &model.combiner);
    EXPECT_THAT(CombinerChoice{.signal = Signal::anything}.problem(&model),
                mentions("made for the signal speech"));

    model.combiner = builtin_combiner(Preset::standard, Signal::anything);
    model.signal = Signal::anything;
    EXPECT_THAT(CombinerChoice{.signal = Signal::speech}.problem(&model),
                mentions("made for the signal anything"));
    EXPECT_THAT(CombinerChoice{.preset = Preset::fast}.problem(&model), mentions("not the fast"));
}

}  // namespace
}  // namespace blanch::test
