#include "blanch/enhancer.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <limits>

#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/whitened_enhancer.hpp"
#include "support/allocations.hpp"
#include "support/differences.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

/// The MMSE tracker's estimates, `delay` frames late.
template <Sample T>
class DelayedTracker {
public:
    using Scalar = T;

    DelayedTracker(const Framing& framing, int delay)
        : tracker_(framing), queue_(detail::to_size(delay + 1), tracker_.noise_psd()) {}

    void update(const Spectrum<T>& periodogram) {
        tracker_.update(periodogram);
        drain();
        queue_.back() = tracker_.noise_psd();
    }
    void drain() {
        std::rotate(queue_.begin(), queue_.begin() + 1, queue_.end());
        queue_.back().setZero();
    }
    void reset() {
        tracker_.reset();
        for (Spectrum<T>& psd : queue_) psd.setZero();
    }
    [[nodiscard]] int delay_frames() const { return static_cast<int>(queue_.size()) - 1; }
    [[nodiscard]] const Spectrum<T>& noise_psd() const { return queue_.front(); }
    [[nodiscard]] Framing framing() const { return tracker_.framing(); }

private:
    MmseTracker<T> tracker_;
    std::vector<Spectrum<T>> queue_;
};

struct EnhancerOptions {
    double rate = 8000;
    int delay = 0;
    std::optional<double> limit_db = std::nullopt;
};

template <Sample T, GainRule Rule>
struct DirectKind {
    using Scalar = T;
    static auto make(const EnhancerOptions& options = {}) {
        return Enhancer(DelayedTracker<T>(Framing::for_rate(options.rate), options.delay),
                        {.max_attenuation_db = options.limit_db, .gain = Rule});
    }
};

template <Sample T>
struct WhitenedKind {
    using Scalar = T;
    static auto make(const EnhancerOptions& options = {}) {
        return WhitenedEnhancer(DelayedTracker<T>(Framing::for_rate(options.rate), options.delay),
                                {.max_attenuation_db = options.limit_db});
    }
};

template <class Kind>
class AnyEnhancer : public testing::Test {
public:
    using Scalar = typename Kind::Scalar;
    using Signal = std::vector<Scalar>;

    static Signal noisy(std::size_t length, double rate = 8000) {
        return mixed(syllables<Scalar>(length, rate), coloured_noise<Scalar>(length), 0.2);
    }

    static Signal enhanced(const Signal& signal, const EnhancerOptions& options = {}) {
        auto enhancer = Kind::make(options);
        return run_aligned(enhancer, signal);
    }
};
using EnhancerKinds =
    testing::Types<DirectKind<float, GainRule::standard>, DirectKind<double, GainRule::standard>,
                   DirectKind<float, GainRule::om_lsa>, WhitenedKind<float>>;
TYPED_TEST_SUITE(AnyEnhancer, EnhancerKinds);

TYPED_TEST(AnyEnhancer, RaisesTheSnrAtAnyRate) {
    using T = typename TestFixture::Scalar;
    for (const double rate : {8000, 44100, 192000}) {
        const auto length = static_cast<std::size_t>(2 * rate);
        const std::vector<T> speech = syllables<T>(length, rate);
        const std::vector<T> noisy = this->noisy(length, rate);
        const auto error = [&](const std::vector<T>& signal) {
            const std::vector<T> difference = mixed(signal, speech, -1);
            return mean_power<T>(std::span(difference).last(length / 2));
        };
        EXPECT_GT(decibels(error(noisy) / error(this->enhanced(noisy, {.rate = rate}))), 4) << rate;
    }
}

TYPED_TEST(AnyEnhancer, ReturnsTheInputWhenItMayNotAttenuate) {
    for (const int delay : {0, 3}) {
        for (const std::size_t length : {0U, 1U, 128U, 255U, 256U, 257U, 4001U}) {
            const auto signal = white_noise<typename TestFixture::Scalar>(length);
            const auto output = this->enhanced(signal, {.delay = delay, .limit_db = 0});
            EXPECT_LT(largest_difference(output, signal), 1e-4) << length << " samples";
        }
    }
}

TYPED_TEST(AnyEnhancer, AttenuatesNoiseUpToTheLimit) {
    using T = typename TestFixture::Scalar;
    const std::vector<T> noise = coloured_noise<T>(16000);
    const std::vector<T> output = this->enhanced(noise, {.limit_db = 6});
    const double attenuation = decibels(mean_power<T>(std::span(noise).last(8000)) /
                                        mean_power<T>(std::span(output).last(8000)));
    EXPECT_THAT(attenuation, testing::AllOf(testing::Gt(5), testing::Lt(6.01)));
}

TYPED_TEST(AnyEnhancer, WaitsForALateEstimator) {
    EXPECT_EQ(TypeParam::make({.delay = 5}).latency(), TypeParam::make().latency() + 640);
    for (const std::size_t length : {100U, 500U, 4001U}) {
        const auto signal = this->noisy(length);
        EXPECT_EQ(this->enhanced(signal, {.delay = 5}), this->enhanced(signal)) << length;
    }
}

TYPED_TEST(AnyEnhancer, GivesTheSameInPlaceHoweverTheInputIsCut) {
    const auto signal = this->noisy(3000);
    const auto expected = this->enhanced(signal);
    auto enhancer = TypeParam::make();
    // Each pass after the first also shows that a flushed enhancer starts afresh.
    for (const std::size_t block : {1U, 64U, 441U}) {
        auto samples = signal;
        for (std::size_t first = 0; first < samples.size(); first += block) {
            const auto part = std::span(samples).subspan(first, std::min(block, 3000 - first));
            enhancer.process(part, part);
        }
        samples.resize(3000 + enhancer.latency());
        enhancer.flush(std::span(samples).subspan(3000));
        const auto first_output = samples.begin() + detail::to_index(enhancer.latency());
        EXPECT_THAT(std::vector(samples.begin(), first_output), testing::Each(0));
        EXPECT_EQ(std::vector(first_output, samples.end()), expected) << block;
    }
    auto tail = signal;
    enhancer.flush(tail);
    EXPECT_THAT(tail, testing::Each(0));
}

TYPED_TEST(AnyEnhancer, ACopyCarriesOnAlone) {
    const auto signal = this->noisy(1000);
    auto expected = signal;
    auto actual = signal;
    auto enhancer = TypeParam::make();
    enhancer.process(signal, expected);
    auto copy = enhancer;
    enhancer.process(signal, expected);
    copy.process(signal, actual);
    EXPECT_EQ(actual, expected);
}

TYPED_TEST(AnyEnhancer, DoesNotDependOnLevel) {
    const auto signal = this->noisy(8000);
    const auto expected = this->enhanced(signal);
    for (const double gain : {0x1p-24, 0x1p24}) {
        const auto output = scaled(this->enhanced(scaled(signal, gain)), 1 / gain);
        EXPECT_LT(largest_difference(output, expected), 1e-5) << gain;
    }
}

TYPED_TEST(AnyEnhancer, GivesSilenceForSilence) {
    EXPECT_THAT(this->enhanced(typename TestFixture::Signal(2000)), testing::Each(0));
}

TYPED_TEST(AnyEnhancer, TakesInvalidSamplesForZerosAndCountsThem) {
    using Limits = std::numeric_limits<typename TestFixture::Scalar>;
    auto signal = this->noisy(3000);
    signal[0] = signal[700] = signal[1500] = 0;
    const auto expected = this->enhanced(signal);
    signal[0] = Limits::quiet_NaN();
    signal[700] = Limits::infinity();
    signal[1500] = Limits::max();
    auto enhancer = TypeParam::make();
    EXPECT_EQ(run_aligned(enhancer, signal), expected);
    EXPECT_EQ(enhancer.invalid_samples(), 3U);
}

TYPED_TEST(AnyEnhancer, StaysBoundedOnTonesMutesAndJumpsInLevel) {
    using T = typename TestFixture::Scalar;
    std::vector<T> signal = white_noise<T>(24000);
    for (std::size_t i = 0; i < signal.size(); ++i) {
        const double tone = std::sin(0.3 * static_cast<double>(i));
        const std::array<double, 8> parts = {1e-15 * signal[i], 1e6 * tone,      0,     1e6,
                                             1e-3 * tone,       2e5 * signal[i], 1e-30, -1e6};
        signal[i] = static_cast<T>(parts[i / 3000]);
    }
    EXPECT_LT(largest_difference(this->enhanced(signal), signal), 1e7);
}

TYPED_TEST(AnyEnhancer, DoesNotAllocate) {
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    auto signal = this->noisy(2000);
    auto enhancer = TypeParam::make({.delay = 2});
    const auto work = [&] {
        enhancer.process(signal, signal);
        enhancer.flush(signal);
        enhancer.reset();
    };
    EXPECT_EQ(allocations_during(work), 0U);
}

TYPED_TEST(AnyEnhancer, RefusesANegativeLimit) {
    EXPECT_THAT([] { TypeParam::make({.limit_db = -3}); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("max_attenuation_db is -3")));
}

TEST(WhitenedEnhancer, OpensWithoutABurstWhenABandIsEmpty) {
    std::vector<double> signal = white_noise<double>(10'000, 1, 1e-5);
    Random random(1);
    for (int partial = 0; partial < 300; ++partial) {
        const double step = random.uniform();  // Below a third of the band
        double phase = random.uniform(0, 2 * std::numbers::pi);
        for (double& sample : signal) sample += std::sin(phase += step);
    }
    WhitenedEnhancer enhancer{MmseTracker<double>(Framing::for_rate(48000))};
    const auto silence = scaled(signal, 0);
    EXPECT_LT(largest_difference(run_aligned(enhancer, signal), silence),
              largest_difference(signal, silence));
}

TEST(Enhancer, DoesNotClickWhereAToneIsCutOff) {
    std::vector<float> tone(8077);
    for (std::size_t i = 0; i < tone.size(); ++i) tone[i] = std::cos(0.35F * static_cast<float>(i));
    auto enhancer = DirectKind<float, GainRule::om_lsa>::make();
    EXPECT_LT(largest_difference(run_aligned(enhancer, tone), scaled(tone, 0)), 1);
}

}  // namespace
}  // namespace blanch::test
