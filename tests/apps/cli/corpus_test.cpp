// Accuracy on recordings that no model was trained on. Each bound is within a few percent of the
// measured figure: tighten it when the figure improves.

#include <set>

#include "apps/cli/fixture.hpp"
#include "apps/cli/scores.hpp"
#include "support/golden.hpp"

namespace blanch::test {
namespace {

class Corpus : public Command {
protected:
    void SetUp() override {
        Command::SetUp();
        SKIP_WITHOUT_SHARED_FILES();
    }

    static void evaluate(const std::string& arguments) {
        const std::string corpus = shared_path("corpus/dev");
        const Outcome outcome = run("blanch evaluate " + arguments + " --csv out.csv --speech '" +
                                    corpus + "/speech' --noise '" + corpus + "/noise'");
        EXPECT_EQ(outcome.status, 0) << outcome.err;
    }

    static void expect_nowhere_worse_than_mmse(const std::string& task, const std::string& method) {
        evaluate(task + " --snr -5 10 20 30 --method mmse " + method);
        std::set<std::string> conditions;
        for (const CsvRow& row : read_csv("out.csv")) {
            if (row[0] == method) conditions.insert({row[2], row[3]});
        }
        EXPECT_GE(conditions.size(), 10);
        for (const std::string& condition : conditions) {
            for (const std::string column : {"log_error_db", "spectral_distance_db"}) {
                EXPECT_LT(mean_of(method, column, condition),
                          1.05 * mean_of("mmse", column, condition))
                    << column << " at " << condition;
            }
        }
    }
};

// These values come from an independent implementation of the protocol.
TEST_F(Corpus, TheBaselinesMatchTheReference) {
    evaluate("whiten --method none mmse oracle");
    EXPECT_NEAR(mean_of("none", "flatness"), 0.086, 0.003);
    EXPECT_NEAR(mean_of("mmse", "flatness"), 0.430, 0.003);
    EXPECT_NEAR(mean_of("oracle", "flatness"), 0.525, 0.003);
    EXPECT_NEAR(mean_of("mmse", "log_error_db"), 2.86, 0.03);
    evaluate("noise --method mmse");
    EXPECT_NEAR(mean_of("mmse", "spectral_distance_db"), 4.74, 0.03);
}

TEST_F(Corpus, ThePublishedWhitenerIsAsFlatAsMmse) {
    evaluate("whiten --method parnmf --preset paper");
    EXPECT_GE(mean_of("parnmf", "flatness"), 0.44);
}

TEST_F(Corpus, TheDefaultWhitenerKeepsTheSignalAndMakesItEasierToDetect) {
    evaluate("whiten --method parnmf");
    EXPECT_LE(mean_of("parnmf", "signal_loss_db"), 0);
    EXPECT_GE(mean_of("parnmf", "detected_pct"), 47.8);
    EXPECT_LE(mean_of("parnmf", "log_error_db"), 1.93);
    evaluate("whiten --method parnmf --rate 16000 --snr 0 10 20");
    EXPECT_GE(mean_of("parnmf", "detected_pct"), 66.2);
}

TEST_F(Corpus, AdaptationLowersTheDistanceAndTheDefaultLowersItFurther) {
    evaluate("noise --method fixed-nmf adaptive-nmf --preset paper");
    const double fixed = mean_of("fixed-nmf", "spectral_distance_db");
    EXPECT_LE(fixed, 10.8);
    EXPECT_LE(mean_of("adaptive-nmf", "spectral_distance_db"), 0.77 * fixed);
    evaluate("noise --method adaptive-nmf");
    EXPECT_LE(mean_of("adaptive-nmf", "spectral_distance_db"), 2.8);
}

TEST_F(Corpus, TheDefaultEnhancerRaisesTheSegmentalSnr) {
    evaluate("enhance --method adaptive-nmf");
    EXPECT_GE(mean_of("adaptive-nmf", "segmental_snr_gain_db"), 7.1);
}

TEST_F(Corpus, TheDefaultsAreNowhereWorseThanMmse) {
    expect_nowhere_worse_than_mmse("whiten", "parnmf");
    expect_nowhere_worse_than_mmse("noise", "adaptive-nmf");
}

}  // namespace
}  // namespace blanch::test
