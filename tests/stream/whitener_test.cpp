#include "blanch/whitener.hpp"

#include <gtest/gtest.h>

#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/noise_stream.hpp"
#include "support/golden.hpp"
#include "support/instruction_sets.hpp"
#include "support/signals.hpp"

namespace blanch::test {

/// Gives the MMSE tracker's answers some frames late.
template <Sample T>
class LateTracker {
public:
    using Scalar = T;

    explicit LateTracker(int delay)
        : answers_(detail::to_size(delay + 1), Spectrum<T>::Zero(framing().bins())) {}

    void update(const Spectrum<T>& periodogram) {
        tracker_.update(periodogram);
        drain();
    }
    void drain() {
        answers_.erase(answers_.begin());
        answers_.push_back(tracker_.noise_psd());
    }
    void reset() { *this = LateTracker(delay_frames()); }
    [[nodiscard]] int delay_frames() const { return static_cast<int>(answers_.size()) - 1; }
    [[nodiscard]] const Spectrum<T>& noise_psd() const { return answers_.front(); }
    [[nodiscard]] Framing framing() const { return tracker_.framing(); }

private:
    MmseTracker<T> tracker_{Framing::for_rate(8000)};
    std::vector<Spectrum<T>> answers_;
};

template <class T>
class WhitenerTest : public testing::Test {};
TYPED_TEST_SUITE(WhitenerTest, Precisions, );

TYPED_TEST(WhitenerTest, FiltersEachFrameWithItsOwnModelUnderAHannWindow) {
    using T = TypeParam;
    const Framing framing = Framing::for_rate(8000);
    const auto noise = coloured_noise<T>(2000);
    const Matrix<T> psds = NoiseStream(MmseTracker<T>(framing)).run(noise).psd;
    ArFitter<T> fitter(framing, WhitenerConfig().fitter(8000));
    const auto filtered = [&](int frame, int at) {
        constexpr int last_whole_frame = 13;
        const ArModel& model = fitter.fit(psds.col(std::clamp(frame, 0, last_whole_frame)));
        double total = 0;
        for (int i = 0; i <= model.order(); ++i) {
            total += model.coefficients[i] * noise[detail::to_size(at - i)];
        }
        return total * window_value(Window::hann, at - 128 * frame, 256);
    };
    on_every_instruction_set([&] {
        Whitener whitener{MmseTracker<T>(framing)};
        const auto white = run_aligned(whitener, noise);
        for (int at = 30; at < 2000; ++at) {
            ASSERT_NEAR(white[detail::to_size(at)],
                        filtered(at / 128, at) + filtered(at / 128 - 1, at), 1e-4);
        }
    });
}

TYPED_TEST(WhitenerTest, ARecordingThatStartsInRumbleOpensWithoutAClick) {
    using T = TypeParam;
    const auto rumble = coloured_noise<T>(20'000, 1, 1, -1.9, 0.905);
    for (const std::size_t start : {1000U, 2000U, 3000U}) {
        Whitener whitener{MmseTracker<T>(Framing::for_rate(48000))};
        const auto white = run_aligned(whitener, std::span(rumble).subspan(start));
        for (std::size_t i = 0; i < 100; ++i) ASSERT_NEAR(white[i], 0, 5) << start << " + " << i;
    }
}

TYPED_TEST(WhitenerTest, ALateEstimatorOnlyAddsLatency) {
    using T = TypeParam;
    for (const std::size_t length : {0U, 1U, 130U, 256U, 700U, 3000U}) {
        const auto noise = coloured_noise<T>(length);
        Whitener prompt(LateTracker<T>(0));
        Whitener late(LateTracker<T>(7));
        EXPECT_EQ(late.latency(), 256U + 7 * 128);
        EXPECT_EQ(run_aligned(late, noise), run_aligned(prompt, noise)) << length;
        EXPECT_EQ(NoiseStream(LateTracker<T>(7)).run(noise).psd,
                  NoiseStream(LateTracker<T>(0)).run(noise).psd);
    }
}

TYPED_TEST(WhitenerTest, AChangeOfFilterMakesNoClick) {
    using T = TypeParam;
    ArModel difference(1);
    difference.coefficients[1] = -1;
    WhiteningFilter<T> filter(1, 128);
    std::vector<T> signal(400, T(1));
    const std::span<T> all(signal);
    filter.process(all.first(50), all.first(50));
    filter.fade_to(difference);
    filter.process(all.subspan(50, 64), all.subspan(50, 64));
    filter.fade_to(ArModel(1), 2);  // In the middle of the first fade
    filter.process(all.subspan(114), all.subspan(114));
    for (std::size_t i = 1; i < signal.size(); ++i) ASSERT_NEAR(signal[i], signal[i - 1], 0.02);
    EXPECT_NEAR(signal[114], 0.5, 1e-6);
    EXPECT_EQ(signal.back(), 2);
}

TYPED_TEST(WhitenerTest, ANewFloorGivesWhatThatConfigurationGives) {
    const auto noise = coloured_noise<TypeParam>(4000, 1, 0.2, 0.9, 0.7);
    const MmseTracker<TypeParam> tracker(Framing::for_rate(8000));
    Whitener configured(tracker, {.floor_db = 0});
    Whitener changed(tracker);
    EXPECT_NE(run_aligned(changed, noise), run_aligned(configured, noise));
    changed.set_floor_db(-3);
    changed.set_floor_db(std::numeric_limits<double>::quiet_NaN());
    EXPECT_EQ(run_aligned(changed, noise), run_aligned(configured, noise));
}

TYPED_TEST(WhitenerTest, MmseTrackerMatchesItsGoldenFileOnceStarted) {
    using T = TypeParam;
    SKIP_WITHOUT_SHARED_FILES();
    const Matrix<T> periodograms = golden_columns("periodogram.csv").cast<T>();
    Matrix<double> estimates(129, 249);
    MmseTracker<T> tracker(Framing::for_rate(8000));
    for (Index t = 0; t < 249; ++t) {
        tracker.update(periodograms.col(t));
        estimates.col(t) = tracker.noise_psd().template cast<double>();
    }
    EXPECT_LT(largest_relative_error(estimates.rightCols(245),
                                     golden_columns("noise_spp.csv").rightCols(245)),
              sizeof(T) == 8 ? 1e-5 : 1e-3);
}

}  // namespace blanch::test
