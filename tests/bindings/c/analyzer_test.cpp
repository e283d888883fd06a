#include <array>
#include <map>

#include "bindings/c/handles.hpp"
#include "support/allocations.hpp"

namespace blanch::test {
namespace {

using Row = std::vector<double>;
/// By time and channel, as the command orders them.
using Rows = std::map<std::pair<double, std::size_t>, Row>;

Row row_of(const blanch_noise_frame& frame) { return {frame.psd, frame.psd + frame.bins}; }
Row row_of(const blanch_detection_frame& frame) { return {frame.presence, frame.snr_db}; }
Row row_of(const blanch_pitch_frame& frame) { return {frame.f0_hz, frame.voicing}; }
Row row_of(const blanch_direction_frame& frame) { return {frame.azimuth_deg, frame.strength}; }

template <class Frame>
void keep_row(const Frame* frame, void* rows) {
    std::size_t channel = 0;
    if constexpr (requires { frame->channel; }) channel = frame->channel;
    (*static_cast<Rows*>(rows))[{frame->time_s, channel}] = row_of(*frame);
}

constexpr std::array pair_of_microphones{blanch_microphone{0, 0, 0},
                                         blanch_microphone{0.1, 0.02, 0}};
constexpr blanch_direction_options pair_options{pair_of_microphones.data(), 2, 0, 0, false};

template <class Frame>
void count_frame(const Frame* /*frame*/, void* count) {
    ++*static_cast<int*>(count);
}

}  // namespace

class CAnalyzer : public CInterface {
protected:
    /// `rounding` is that of the command's table.
    void expect_as_command(const Owned<blanch_analyzer>& analyzer, const std::string& arguments,
                           double rounding) {
        rows.clear();
        EXPECT_OK(blanch_analyzer_process_f32(analyzer.get(), interleave(floats).data(), length));
        EXPECT_OK(blanch_analyzer_flush(analyzer.get()));
        EXPECT_OK(blanch_analyzer_check(analyzer.get()));
        printed = succeeds("blanch " + arguments + " in.wav out.csv");
        const std::vector<CsvRow> table = read_csv("out.csv");
        ASSERT_EQ(rows.size() + 1, table.size()) << arguments;
        auto line = table.begin();
        const std::size_t keys = (*line)[0] == "channel" ? 2 : 1;
        for (const auto& [key, values] : rows) {
            ASSERT_EQ((++line)->size(), keys + values.size());
            ASSERT_NEAR(key.first, std::stod((*line)[keys - 1]), 1e-9);
            for (std::size_t i = 0; i < values.size(); ++i) {
                ASSERT_NEAR(values[i], std::stod((*line)[keys + i]),
                            rounding + 1e-6 * std::abs(values[i]))
                    << arguments << " at " << key.first << " s";
            }
        }
    }

    Rows rows;
    std::string printed;
};

TEST_F(CAnalyzer, EstimatesNoiseAsTheCommandDoes) {
    constexpr auto keep = keep_row<blanch_noise_frame>;
    expect_as_command(made(blanch_noise_estimator_create, &stereo_config, keep, &rows), "noise", 0);
    blanch_config config = config_with_sample();
    config.method = BLANCH_METHOD_PARNMF;
    config.signal = BLANCH_SIGNAL_ANYTHING;
    const auto taught = made(blanch_noise_estimator_create, &config, keep, &rows);
    expect_as_command(taught, "noise --method parnmf --signal anything --noise-sample noise.wav",
                      0);
    EXPECT_NE(made(blanch_analyzer_adapted_model, taught.get()), nullptr);
}

TEST_F(CAnalyzer, DetectsAsTheCommandDoes) {
    const auto detector =
        made(blanch_detector_create, &stereo_config, keep_row<blanch_detection_frame>, &rows);
    double snr_db = 0;
    EXPECT_REFUSED(blanch_analyzer_snr_db(&snr_db, detector.get(), 1), "not silent");
    expect_as_command(detector, "detect", 0.005);
    EXPECT_OK(blanch_analyzer_snr_db(&snr_db, detector.get(), 1));
    EXPECT_NEAR(snr_db, std::stod(printed.substr(printed.rfind(':') + 1)), 0.05);
    EXPECT_REFUSED(blanch_analyzer_snr_db(&snr_db, detector.get(), 2), "channel is 2");
}

TEST_F(CAnalyzer, TracksPitchAsTheCommandDoes) {
    constexpr auto keep = keep_row<blanch_pitch_frame>;
    expect_as_command(made(blanch_pitch_tracker_create, &stereo_config, nullptr, keep, &rows),
                      "pitch", 5e-5);
    blanch_config config = stereo_config;
    config.preset = BLANCH_PRESET_PAPER;
    const blanch_pitch_options options{130, 300, true};
    expect_as_command(made(blanch_pitch_tracker_create, &config, &options, keep, &rows),
                      "pitch --preset paper --method none --min-hz 130 --max-hz 300", 5e-5);
}

TEST_F(CAnalyzer, FindsDirectionsAsTheCommandDoes) {
    constexpr auto keep = keep_row<blanch_direction_frame>;
    write_bytes("mics.csv", "0,0,0\n0.1,0.02,0\n");
    expect_as_command(
        made(blanch_direction_finder_create, &stereo_config, &pair_options, keep, &rows),
        "direction --mics mics.csv", 0.05);
    const blanch_direction_options options{pair_of_microphones.data(), 2, 30, 400, true};
    expect_as_command(
        made(blanch_direction_finder_create, &stereo_config, &options, keep, &rows),
        "direction --mics mics.csv --elevation-deg 30 --speed-of-sound-m-s 400 --no-tracking",
        0.05);
    blanch_analyzer* none = nullptr;
    EXPECT_REFUSED(blanch_direction_finder_create(&none, &stereo_config, nullptr, keep, &rows),
                   "microphone_count is 0");
}

TEST_F(CAnalyzer, GivesTheSameInEveryLayout) {
    const auto detector =
        made(blanch_detector_create, &stereo_config, keep_row<blanch_detection_frame>, &rows);
    const auto rows_after = [&](blanch_status status) {
        EXPECT_OK(status);
        EXPECT_OK(blanch_analyzer_reset(detector.get()));
        return std::exchange(rows, {});
    };
    blanch_analyzer* d = detector.get();
    const Rows expected =
        rows_after(blanch_analyzer_process_f32(d, interleave(floats).data(), length));
    EXPECT_EQ(expected.size(), 2 * (1 + (length - blanch_analyzer_latency(d)) / 256));
    EXPECT_EQ(rows_after(blanch_analyzer_process_s16(d, interleave(integers).data(), length)),
              expected);
    EXPECT_EQ(rows_after(blanch_analyzer_process_planar_f32(d, pointers_to(floats).data(), length)),
              expected);
    EXPECT_EQ(
        rows_after(blanch_analyzer_process_planar_s16(d, pointers_to(integers).data(), length)),
        expected);
}

TEST_F(CAnalyzer, NeverAllocates) {
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    int frames = 0;
    const std::array analyzers{
        made(blanch_noise_estimator_create, &stereo_config, count_frame<blanch_noise_frame>,
             &frames),
        made(blanch_detector_create, &stereo_config, count_frame<blanch_detection_frame>, &frames),
        made(blanch_pitch_tracker_create, &stereo_config, nullptr, count_frame<blanch_pitch_frame>,
             &frames),
        made(blanch_direction_finder_create, &stereo_config, &pair_options,
             count_frame<blanch_direction_frame>, &frames)};
    const Integers audio = interleave(integers);
    for (const auto& analyzer : analyzers) {
        frames = 0;
        const auto run = [&] {
            blanch_analyzer_process_s16(analyzer.get(), audio.data(), length);
            blanch_analyzer_flush(analyzer.get());
            blanch_analyzer_reset(analyzer.get());
        };
        EXPECT_EQ(allocations_during(run), 0U);
        EXPECT_GT(frames, 0);
    }
}

TEST_F(CAnalyzer, LetsNoExceptionOfACallbackThrough) {
    const blanch_on_detection thrower = [](const blanch_detection_frame*, void*) { throw 1; };
    const auto detector = made(blanch_detector_create, &stereo_config, thrower, nullptr);
    EXPECT_STATUS(blanch_analyzer_process_f32(detector.get(), interleave(floats).data(), length),
                  BLANCH_INTERNAL_ERROR, "callback");
}

}  // namespace blanch::test
