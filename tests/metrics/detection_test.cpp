#include "blanch/metrics/detection.hpp"

#include "support/failure.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

class Detection : public testing::Test {
protected:
    const Framing framing = Framing::for_rate(8000);
    const std::vector<double> noise = white_noise<double>(80'000);
    const std::vector<double> speech = syllables<double>(80'000, 8000);
};

TEST_F(Detection, AFixedFilterLosesNothingAndADuckedSignalLosesItsLevel) {
    const auto tilted = [](std::vector<double> signal) {
        for (std::size_t i = signal.size(); i-- > 1;) signal[i] = 7 * signal[i] - 5 * signal[i - 1];
        return signal;
    };
    const MixtureParts<double> before{speech, noise};
    EXPECT_NEAR(signal_loss_db(before, {tilted(speech), tilted(noise)}, framing), 0, 0.1);
    EXPECT_NEAR(signal_loss_db(before, {scaled(speech, 0.1), noise}, framing), 20, 1e-6);
}

TEST_F(Detection, RunsFromTheFalseAlarmRateToAll) {
    EXPECT_NEAR(detected_percent<double>(speech, {scaled(speech, 0), noise}, framing), 1, 0.7);
    EXPECT_EQ(detected_percent<double>(speech, {scaled(speech, 100), noise}, framing), 100);
}

TEST_F(Detection, RefusesWhatItCannotScore) {
    const std::vector<double> zeros(noise.size());
    EXPECT_FAILS_WITH(detected_percent<double>(zeros, {speech, noise}, framing),
                      "signal is silent");
    EXPECT_FAILS_WITH(detected_percent<double>(speech, {speech, {}}, framing), "differ in length");
    EXPECT_FAILS_WITH(signal_loss_db<double>({speech, zeros}, {speech, noise}, framing),
                      "noise is silent");
}

}  // namespace
}  // namespace blanch::test
