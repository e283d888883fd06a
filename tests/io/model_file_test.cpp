#include "blanch/io/model_file.hpp"

#include <bit>

#include "blanch/core/random.hpp"
#include "models/small_model.hpp"
#include "support/failure.hpp"

namespace blanch::test {
namespace {

/// The fixture's text with the first `from` replaced.
std::string edited_fixture(const std::string& from, const std::string& to) {
    std::ostringstream fixture;
    fixture << std::ifstream(fixture_path("format_1.json")).rdbuf();
    std::string text = fixture.str();
    return text.replace(text.find(from), from.size(), to);
}

std::string repeated(const std::string& text, int count) {
    std::string result;
    for (int i = 0; i < count; ++i) result += text;
    return result;
}

TEST(ModelFile, ReadsFormat1) {
    const Model model = small_model();
    ASSERT_EQ(model.codebooks.size(), 2U);
    EXPECT_EQ(model.codebooks[0].sample_rate_hz, 8000);
    EXPECT_EQ(model.codebooks[0].speech.lsf,
              (Matrix<double>{{0.25, 0.5}, {0.4, 0.7}, {1.2, 1.9}, {2.1, 2.4}}));
    EXPECT_EQ(model.codebooks[1].noise.lsf, (Matrix<double>{{0.4, 1.0}, {1.5, 2.0}}));
    EXPECT_EQ(model.speech_basis.atoms.rows(), 5);
    EXPECT_EQ(model.noise_basis.sample_rate_hz, 8000);
    EXPECT_EQ(model.noise_basis.atoms, (Matrix<float>{{1, 4, 0}, {1, 2, 0}, {1, 1e-3F, 0}}));
    EXPECT_TRUE(model.combiner.empty());
    EXPECT_EQ(model.signal, std::nullopt);
}

TEST(ModelFile, AFormat1CombinerMeansSpeechAndSurvivesBeingSavedAgain) {
    const Model model = load_model(fixture_path("format_1_with_combiner.json"));
    for (const Model& each : {model, model_from_text(model_text(model))}) {
        EXPECT_EQ(each.signal, Signal::speech);
        EXPECT_EQ(each.combiner.network, Network::format_1);
        EXPECT_FALSE(each.combiner.empty());
        EXPECT_EQ(each.combiner.values, model.combiner.values);
    }
}

TEST(ModelFile, ReadsFormat2) {
    const Model model = load_model(fixture_path("format_2_with_combiner.json"));
    EXPECT_EQ(model.signal, Signal::anything);
    EXPECT_EQ(model.combiner.network, Network::fast);
}

TEST(ModelFile, KeepsTheSignalOrItsAbsence) {
    Model model = small_model();
    EXPECT_EQ(model_from_text(model_text(model)).signal, std::nullopt);
    for (const Signal signal : {Signal::speech, Signal::anything}) {
        model.signal = signal;
        EXPECT_EQ(model_from_text(model_text(model)).signal, signal);
    }
}

TEST(ModelFile, RoundTripsExactly) {
    Model model = *builtin_model();
    Random random(7);
    for (float& value : detail::as_span(model.noise_basis.atoms)) {
        value = std::bit_cast<float>(random.below(0x7f80'0000U));
    }
    // The largest float, and the one whose shortest digits round wrongly through a double.
    model.noise_basis.atoms(0) = std::numeric_limits<float>::max();
    model.noise_basis.atoms(1) = 7.038531e-26F;
    model.noise_basis.sample_rate_hz = 16000.0 / 3;
    model.codebooks[0].speech.lsf *= random.uniform(0.9, 1);
    model.combiner.values.resize(detail::to_size(detail::shape_of(Network::standard).weight_count));
    for (float& weight : model.combiner.values) weight = static_cast<float>(random.gaussian());

    const Model back = model_from_text(model_text(model));
    EXPECT_EQ(back.noise_basis.atoms, model.noise_basis.atoms);
    EXPECT_EQ(back.noise_basis.sample_rate_hz, model.noise_basis.sample_rate_hz);
    EXPECT_EQ(back.codebooks[0].speech.lsf, model.codebooks[0].speech.lsf);
    EXPECT_EQ(back.combiner.values, model.combiner.values);
    EXPECT_EQ(model_text(back), model_text(model));
}

TEST(ModelFile, StartsWithItsFormatAndLeavesOutTheBuiltinCombiner) {
    const std::string text = model_text(small_model());
    EXPECT_THAT(text, testing::StartsWith(R"({"format":"blanch-model","format_version":2,)"));
    EXPECT_THAT(text, testing::Not(testing::HasSubstr("combiner")));
}

TEST(ModelFile, NamesEachKindOfDamage) {
    struct Damage {
        std::string from;
        std::string to;
        std::string message;
    };
    const std::string comment = R"("comment")";
    const std::string version_1 = R"("format_version": 1)";
    const std::string version_2 = R"("format_version": 2)";
    const std::string for_speech = version_2 + R"(, "signal": "speech", "combiner": )";
    const std::vector<Damage> cases = {
        {"blanch-model", "other", "not a model"},
        {comment, R"("comment": "", "comment")", R"(the field "comment" appears twice)"},
        {R"("sample_rate_hz")", R"("sample_rate_hz": 1, "sample_rate_hz")", "appears twice"},
        {version_1, R"("format_version": 3, "new": 0)", "needs a newer blanch"},
        {version_1, R"("format_version": 1.5)", "whole number"},
        {version_1, R"("format_version": "1")", "format_version must be a number"},
        {R"("format_version": 1,)", "", "format_version is missing"},
        {"speech_basis", "speech_bases", R"(unknown field "speech_bases")"},
        {"8000", "16000", "ascending order"},
        {"8000", "100", "codebooks[0]: sample_rate_hz is 100"},
        {"0.25, 0.4", "0.4, 0.25", "codebooks[0]: speech: entry 0 must ascend"},
        {"2.4", "3.2", "entry 1 must ascend"},
        {"1.9, ", "", "codebooks[0].speech_lsf[1] must be as long as the first"},
        {"[[0.6, 1.8]]", "[]", "noise: the number of entries is 0"},
        {"[[0.6, 1.8]]", "[[]]", "noise: the order is 0"},
        {"[[0.6, 1.8]]", "[0.6, 1.8]", "noise_lsf[0] must be an array of numbers"},
        {"[[0.6, 1.8]]", "[" + repeated("[1],", 500) + "[1]]", "the limit is 500"},
        {"1e-3", "null", "noise_basis.atoms[1] must hold only numbers"},
        {"1e-3", "-1", "noise_basis: every value must be finite and not negative"},
        {"1e-3", "1e39", "too large a number"},
        {"1e-3", "1e999", "a number is too large"},
        {"1e-3", "NaN", "not valid JSON, at byte"},
        {"[1, 1, 1], [4, 2, 1e-3], ", "", "noise_basis: every atom is zero"},
        {comment, R"("combiner": {"network": 2}, )" + comment, "this release does not know"},
        {comment, R"("combiner": {"network": 1}, )" + comment, "combiner.weights is missing"},
        {comment, R"("combiner": [], )" + comment, "combiner must be an object"},
        {comment, R"("signal": null, )" + comment, "which format 1 lacks"},
        {version_1, version_2, "signal is missing"},
        {version_1, version_2 + R"(, "signal": "music")", R"(signal must be "speech")"},
        {version_1, version_2 + R"(, "signal": 1)", "signal must be a string"},
        {version_1, version_2 + R"(, "signal": null, "combiner": {"network": 3, "weights": [0]})",
         "signal must say"},
        {version_1, for_speech + R"({"network": 4})", "this release does not know"},
        {version_1, for_speech + R"({"network": 2, "weights": []})", "weights is empty"},
        {version_1, for_speech + R"({"network": 3, "weights": [0]})", "it has 1 weights"},
    };
    for (const Damage& damage : cases) {
        EXPECT_FAILS_WITH(model_from_text(edited_fixture(damage.from, damage.to)), damage.message);
    }
}

TEST(ModelFile, RefusesEveryTruncation) {
    const std::string text = model_text(small_model());
    for (std::size_t size = 1; size + 1 < text.size(); ++size) {
        EXPECT_FAILS_WITH(model_from_text(text.substr(0, size)), "cut short");
    }
}

TEST(ModelFile, RefusesWhatIsNotAModelAtAll) {
    EXPECT_FAILS_WITH(model_from_text(""), "empty");
    EXPECT_FAILS_WITH(model_from_text("[1, 2]"), "not a model");
    EXPECT_FAILS_WITH(model_from_text("RIFF\xff\xfe WAVE"), "not valid JSON, at byte 1");
    EXPECT_FAILS_WITH(load_model("no/such.json"), "no/such.json: No such file");
    EXPECT_FAILS_WITH(load_model(BLANCH_TESTS_DIR), "cannot be read");
}

TEST(ModelFile, RefusesOversizedAndDeeplyNestedFiles) {
    EXPECT_FAILS_WITH(model_from_text(std::string(1'000'000, '[')), "levels of nesting");
    EXPECT_FAILS_WITH(model_from_text("[" + repeated("[],", 30'000)), "20000 arrays");
    EXPECT_FAILS_WITH(model_from_text("[" + repeated("{},", 1'000)), "objects and fields");
    EXPECT_FAILS_WITH(model_from_text("[" + repeated("0,", 4'000'001)), "4000000 values");
    EXPECT_FAILS_WITH(model_from_text(std::string(limits::max_model_file_bytes + 1, ' ')),
                      "64 MiB");
}

TEST(ModelFile, DoesNotWriteAnInvalidModel) {
    Model model = small_model();
    model.speech_basis.atoms(0) = std::numeric_limits<float>::quiet_NaN();
    EXPECT_FAILS_WITH(model_text(model), "speech_basis: every value must be finite");
}

}  // namespace
}  // namespace blanch::test
