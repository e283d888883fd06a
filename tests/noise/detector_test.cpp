#include "blanch/detector.hpp"

#include <gmock/gmock.h>

#include <numbers>

#include "blanch/adaptive_nmf_noise_estimator.hpp"
#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/segment_finder.hpp"
#include "support/delayed_tracker.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

/// Four seconds at 16 kHz, with speech from 1.6 to 3.05 s.
std::vector<float> speech_between_pauses(double snr_db) {
    std::vector<float> speech(64000);
    std::ranges::copy(syllables<float>(25600, 16000), speech.begin() + 25600);
    return mixed(speech, white_noise<float>(speech.size()),
                 std::sqrt(mean_power<float>(speech)) * std::pow(10, -snr_db / 20));
}

template <NoiseEstimator Estimator>
void expect_speech_is_found(Estimator estimator) {
    const std::vector<DetectionFrame> frames =
        Detector(std::move(estimator)).run(speech_between_pauses(15));
    const auto at = [&](double time_s) {
        return frames.at(static_cast<std::size_t>(time_s / 0.016));
    };
    for (const double time_s : {0.8, 1.3, 3.6}) {
        EXPECT_LT(at(time_s).presence, 0.5) << time_s;
        EXPECT_LT(at(time_s).snr_db, 0) << time_s;
    }
    for (const double time_s : {1.72, 2.12, 2.92}) {
        EXPECT_GT(at(time_s).presence, 0.8) << time_s;
        EXPECT_GT(at(time_s).snr_db, 15) << time_s;
    }
}

TEST(Detector, FindsSpeechWithTheNetworkAndWithAClassicalTracker) {
    expect_speech_is_found(AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = 16000}));
    expect_speech_is_found(MmseTracker<float>(Framing::for_rate(16000)));
}

TEST(Detector, MeasuresTheWholeSnrWithinTwoDecibels) {
    Detector detector(AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = 16000}));
    for (const double snr_db : {0, 15, 30}) {
        detector.run(speech_between_pauses(snr_db));
        EXPECT_NEAR(detector.snr_db().value_or(-100), snr_db, 2);
    }
    detector.run(std::vector<float>(2000));
    EXPECT_FALSE(detector.snr_db());
}

TEST(Detector, LeavesAnOffsetOutOfTheSnr) {
    Detector detector(AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = 16000}));
    std::vector<float> talk = speech_between_pauses(20);
    const auto offset = static_cast<float>(3 * std::sqrt(mean_power<float>(talk)));
    for (float& sample : talk) sample += offset;
    detector.run(talk);
    EXPECT_NEAR(detector.snr_db().value_or(-100), 20, 2);
}

double snr_error_db(const std::vector<float>& speech, const std::vector<float>& noise,
                    double snr_db) {
    Detector detector(AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = 16000}));
    const double ratio = mean_power<float>(speech) / mean_power<float>(noise);
    detector.run(mixed(speech, noise, std::sqrt(ratio) * std::pow(10, -snr_db / 20)));
    return detector.snr_db().value_or(-100) - snr_db;
}

TEST(Detector, MeasuresAHighSnrInAShortClipWithoutPauses) {
    const std::vector<float> all = syllables<float>(36800, 16000);
    const std::vector<float> speech = mixed(std::vector(all.begin() + 1600, all.end() - 3200),
                                            std::vector(all.begin() + 4800, all.end()), 0.3);
    const std::vector<float> rumble = coloured_noise<float>(speech.size(), 1, 1, -0.99, 0);
    EXPECT_NEAR(snr_error_db(speech, rumble, 30), 0, 2);
    std::vector<float> knocks = coloured_noise<float>(speech.size());
    for (std::size_t i = 0; i < knocks.size(); ++i) {
        knocks[i] *= 0.05F + std::exp(-static_cast<float>(i % 3700) / 600);
    }
    EXPECT_NEAR(snr_error_db(speech, knocks, 30), 0, 2);
}

TEST(Detector, DoesNotTakeTheWeakPartsOfCleanSpeechForNoise) {
    Detector detector(AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = 16000}));
    detector.run(speech_between_pauses(50));
    EXPECT_NEAR(detector.snr_db().value_or(-100), 50, 3);
}

TEST(VoiceCalibration, BelievesADoubtfulFrameOnlySoonAfterSureSpeech) {
    detail::VoiceCalibration calibration(Framing::for_rate(16000));
    const auto after = [&](int frames, double probability) {
        for (int frame = 1; frame < frames; ++frame) calibration.next(probability);
        return calibration.next(probability);
    };
    const double at_first = after(1, 0.6);
    EXPECT_LT(after(500, 0.6), 0.4);
    EXPECT_GT(after(1, 0.999), 0.99);
    after(60, 0.9999);
    EXPECT_GT(after(20, 0.6), 0.55);
    EXPECT_LT(after(100, 0.6), 0.4);
    after(60, 0.9999);
    calibration.reset();
    EXPECT_EQ(after(1, 0.6), at_first);
}

TEST(Detector, FindsAShortBurstWhenAnyEventCounts) {
    std::vector<float> noise = white_noise<float>(48000);
    for (std::size_t i = 24000; i < 25000; ++i) noise[i] *= 10;
    Detector detector(
        AdaptiveNmfNoiseEstimator<float>({.sample_rate_hz = 16000, .signal = Signal::anything}));
    const std::vector<DetectionFrame> frames = detector.run(noise);
    const DetectionFrame surest =
        std::ranges::max(std::span(frames).subspan(30), {}, &DetectionFrame::presence);
    EXPECT_NEAR(surest.time_s, 1.53, 0.05);
    EXPECT_GT(surest.presence, 0.7);
}

TEST(Detector, PairsALateEstimateWithItsOwnFrame) {
    const Framing framing = Framing::for_rate(16000);
    const std::vector<float> signal = speech_between_pauses(10);
    EXPECT_EQ(Detector(DelayedTracker<float>(framing, 7)).run(signal),
              Detector(MmseTracker<float>(framing)).run(signal));
}

TEST(Presence, FollowsFromThePeriodogramAndThePsd) {
    const Framing framing = Framing::for_rate(8000);
    std::vector<double> signal = white_noise<double>(8192);
    for (std::size_t i = 7168; i < signal.size(); ++i) {
        signal[i] += 3 * std::sin(std::numbers::pi / 4 * static_cast<double>(i));
    }
    const Matrix<double> presence =
        NoiseStream(DelayedTracker<double>(framing, 3)).run(signal).presence;
    EXPECT_GT(presence.row(framing.nearest_bin(1000)).tail(7).minCoeff(), 0.99);
    EXPECT_LT(presence.middleCols(25, 25).mean(), 0.25);
    EXPECT_TRUE(
        NoiseStream(MmseTracker<double>(framing)).run(scaled(signal, 0)).presence.isZero(0));
}

TEST(SegmentFinder, BridgesShortGapsAndDropsWhatIsNeverSure) {
    const Framing framing = Framing::for_rate(16000);
    std::vector<double> presence(200);
    std::fill_n(&presence[10], 10, 0.95);
    std::fill_n(&presence[25], 5, 0.6);
    std::fill_n(&presence[100], 10, 0.65);
    std::fill_n(&presence[190], 10, 0.9);
    SegmentFinder finder(framing);
    std::vector<double> edges;
    const auto keep = [&](const std::optional<Segment>& segment) {
        if (segment) edges.insert(edges.end(), {segment->start_s, segment->end_s});
    };
    std::int64_t frame = 0;
    for (const double value : presence) keep(finder.add(framing.time_s(frame++), value));
    keep(finder.flush());
    EXPECT_THAT(edges, testing::Pointwise(testing::DoubleNear(1e-9), {0.16, 0.496, 3.04, 3.216}));
}

}  // namespace
}  // namespace blanch::test
