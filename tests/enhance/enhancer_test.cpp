#include "blanch/enhancer.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <limits>

#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/whitened_enhancer.hpp"
#include "support/allocations.hpp"
#include "support/delayed_tracker.hpp"
#include "support/differences.hpp"
#include "support/signals.hpp"

namespace blanch::test {
namespace {

struct EnhancerOptions {
    double rate = 8000;
    int delay = 0;
    std::optional<double> limit_db = std::nullopt;
    int channels = 1;
};

template <Sample T, GainRule Rule>
struct DirectKind {
    using Scalar = T;
    static auto make(const EnhancerOptions& options = {}) {
        return Enhancer(
            DelayedTracker<T>(Framing::for_rate(options.rate), options.delay),
            {.max_attenuation_db = options.limit_db, .gain = Rule, .channels = options.channels});
    }
};

template <Sample T>
struct WhitenedKind {
    using Scalar = T;
    static auto make(const EnhancerOptions& options = {}) {
        return WhitenedEnhancer(
            DelayedTracker<T>(Framing::for_rate(options.rate), options.delay),
            {.max_attenuation_db = options.limit_db, .channels = options.channels});
    }
};

template <class Kind>
class EachEnhancer : public testing::Test {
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
TYPED_TEST_SUITE(EachEnhancer, EnhancerKinds);

TYPED_TEST(EachEnhancer, RaisesTheSnrAtAnyRate) {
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

TYPED_TEST(EachEnhancer, ReturnsTheInputWhenItMayNotAttenuate) {
    for (const int delay : {0, 3}) {
        for (const std::size_t length : {0U, 1U, 128U, 255U, 256U, 257U, 4001U}) {
            const auto signal = white_noise<typename TestFixture::Scalar>(length);
            const auto output = this->enhanced(signal, {.delay = delay, .limit_db = 0});
            EXPECT_LT(largest_difference(output, signal), 1e-4) << length << " samples";
        }
    }
}

TYPED_TEST(EachEnhancer, AttenuatesNoiseUpToTheLimit) {
    using T = typename TestFixture::Scalar;
    const std::vector<T> noise = coloured_noise<T>(16000);
    const std::vector<T> output = this->enhanced(noise, {.limit_db = 6});
    const double attenuation = decibels(mean_power<T>(std::span(noise).last(8000)) /
                                        mean_power<T>(std::span(output).last(8000)));
    EXPECT_THAT(attenuation, testing::AllOf(testing::Gt(5), testing::Lt(6.01)));
}

TYPED_TEST(EachEnhancer, WaitsForALateEstimator) {
    EXPECT_EQ(TypeParam::make({.delay = 5}).latency(), TypeParam::make().latency() + 640);
    for (const std::size_t length : {100U, 500U, 4001U}) {
        const auto signal = this->noisy(length);
        EXPECT_EQ(this->enhanced(signal, {.delay = 5}), this->enhanced(signal)) << length;
    }
}

TYPED_TEST(EachEnhancer, GivesTheSameInPlaceHoweverTheInputIsCut) {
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

TYPED_TEST(EachEnhancer, ACopyCarriesOnAlone) {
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

TYPED_TEST(EachEnhancer, DoesNotDependOnLevel) {
    const auto signal = this->noisy(8000);
    const auto expected = this->enhanced(signal);
    for (const double gain : {0x1p-24, 0x1p24}) {
        const auto output = scaled(this->enhanced(scaled(signal, gain)), 1 / gain);
        EXPECT_LT(largest_difference(output, expected), 1e-5) << gain;
    }
}

TYPED_TEST(EachEnhancer, GivesSilenceForSilence) {
    EXPECT_THAT(this->enhanced(typename TestFixture::Signal(2000)), testing::Each(0));
}

TYPED_TEST(EachEnhancer, TakesInvalidSamplesForZerosAndCountsThem) {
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

TYPED_TEST(EachEnhancer, StaysBoundedOnTonesMutesAndJumpsInLevel) {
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

TYPED_TEST(EachEnhancer, DoesNotAllocate) {
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    auto signal = this->noisy(2000);
    auto enhancer = TypeParam::make({.delay = 2});
    const auto work = [&] {
        enhancer.process(signal, signal);
        enhancer.set_max_attenuation_db(9);
        enhancer.flush(signal);
        enhancer.reset();
    };
    EXPECT_EQ(allocations_during(work), 0U);
}

TYPED_TEST(EachEnhancer, GivesLinkedChannelsOneGain) {
    using T = typename TestFixture::Scalar;
    std::vector<T> first = this->noisy(3000);
    std::vector<T> second = white_noise<T>(first.size(), 7);
    std::vector<T> sum = mixed(first, second);
    const std::array<std::span<const T>, 3> in{first, second, sum};
    const std::array<std::span<T>, 3> out{first, second, sum};
    auto enhancer = TypeParam::make({.delay = 2, .channels = 3});
    enhancer.process(in, out);
    EXPECT_LT(largest_difference(mixed(first, second), sum), 1e-4);
    EXPECT_GT(mean_power<T>(first), 0.01);

    second[9] = std::numeric_limits<T>::max();
    enhancer.process(in, out);
    EXPECT_EQ(enhancer.invalid_samples(), 1U);
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    EXPECT_EQ(allocations_during([&] { enhancer.process(in, out); }), 0U);
}

TYPED_TEST(EachEnhancer, TakesANewLimitWhileRunningAndKeepsIt) {
    const auto signal = this->noisy(4000);
    auto enhancer = TypeParam::make();
    auto out = signal;
    enhancer.process(signal, out);
    enhancer.set_max_attenuation_db(-5);
    enhancer.process(signal, out);
    EXPECT_NEAR(out.back(), signal[signal.size() - 1 - enhancer.latency()], 1e-4);
    enhancer.set_max_attenuation_db(6);
    enhancer.set_max_attenuation_db(std::numeric_limits<double>::quiet_NaN());
    EXPECT_EQ(run_aligned(enhancer, signal), this->enhanced(signal, {.limit_db = 6}));
}

TYPED_TEST(EachEnhancer, RefusesANegativeLimit) {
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

/// An estimator with a gain of its own, the same in every bin and frame.
struct FixedGain {
    using Scalar = double;

    explicit FixedGain(double value, std::optional<Signal> kept = std::nullopt)
        : gain(Spectrum<double>::Constant(framing().bins(), value)), signal(kept) {}

    static Framing framing() noexcept { return {8000, 256, 128}; }
    void update(const Spectrum<double>& /*periodogram*/) {}
    void reset() {}
    [[nodiscard]] const Spectrum<double>& noise_psd() const { return gain; }
    [[nodiscard]] NoiseEstimate<double> estimate() const {
        return {.steady = gain, .quick = gain, .gain = &gain, .signal = signal};
    }

    Spectrum<double> gain;
    std::optional<Signal> signal;
};

TEST(Enhancer, AppliesTheEstimatorsOwnGainWithinTheLimitToEverySample) {
    const std::vector<double> signal = white_noise<double>(1001);
    for (const auto& [asked, applied] : {std::pair{0.5, 0.5}, {0.0, 0.1}, {3.0, 1.0}}) {
        Enhancer enhancer(FixedGain(asked), {.max_attenuation_db = 20});
        EXPECT_LT(largest_difference(run_aligned(enhancer, signal), scaled(signal, applied)), 1e-9);
    }
}

TEST(Enhancer, ReachesTheLimitForSpeechByMixingInTheInput) {
    const std::vector<double> signal = white_noise<double>(1001);
    for (const auto& [asked, applied] :
         {std::pair{0.0, 0.1}, {1.0 / 16, 0.1 + 0.9 / 32}, {1.0, 1.0}, {3.0, 1.0}}) {
        Enhancer enhancer(FixedGain(asked, Signal::speech), {.max_attenuation_db = 20});
        EXPECT_LT(largest_difference(run_aligned(enhancer, signal), scaled(signal, applied)), 1e-9);
    }
}

TEST(Enhancer, FadesToANewLimit) {
    Enhancer enhancer(FixedGain(0), {.max_attenuation_db = 100});
    std::vector<double> level(2000, 1);
    enhancer.process(std::span(level).first(1001), std::span(level).first(1001));
    enhancer.set_max_attenuation_db(0);
    enhancer.process(std::span(level).last(999), std::span(level).last(999));
    EXPECT_NEAR(level.back(), 1, 1e-9);
    for (std::size_t i = 1; i < level.size(); ++i) ASSERT_NEAR(level[i], level[i - 1], 0.03) << i;
}

TEST(Enhancer, DoesNotClickWhereAToneIsCutOff) {
    std::vector<float> tone(8077);
    for (std::size_t i = 0; i < tone.size(); ++i) tone[i] = std::cos(0.35F * static_cast<float>(i));
    auto enhancer = DirectKind<float, GainRule::om_lsa>::make();
    EXPECT_LT(largest_difference(run_aligned(enhancer, tone), scaled(tone, 0)), 1);
}

}  // namespace
}  // namespace blanch::test
