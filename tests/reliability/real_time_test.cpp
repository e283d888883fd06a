// What an audio thread needs. Timing itself is measured in bench/realtime.

#include <cfenv>

#include "blanch/simd/denormals.hpp"
#include "reliability/fixture.hpp"
#include "support/allocations.hpp"

namespace blanch::test {

class RealTime : public SubjectTest {
protected:
    /// Speech that fades through the denormal numbers of the subject's precision, down to zero.
    static Values fade_out() {
        Values signal = talk(samples_in(2));
        const double last_exponent = GetParam().is_float ? -155 : -1080;
        for (std::size_t i = 0; i < signal.size(); ++i) {
            const double progress = static_cast<double>(i) / static_cast<double>(signal.size());
            signal[i] *= std::exp2(last_exponent * progress);
        }
        return signal;
    }
};
INSTANTIATE_TEST_SUITE_P(Every, RealTime, testing::ValuesIn(subjects()));

bool flushes_denormals() {
    volatile float least = std::numeric_limits<float>::min();
    volatile float half = least / 2;
    return half == 0;
}

// ctest gives each test a process of its own, so the first call here is the program's first.
TEST_P(RealTime, NeverReachesMallocFromTheFirstCallOn) {
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    for (const double rate_hz : {8000, 44100}) {
        const auto processor = fresh(rate_hz);
        const auto copy = processor->copied();
        const Values signal = joined({talk(processor->latency() + 8000, 1, rate_hz), Values(4000)});
        Values out;
        out.reserve(4 * signal.size());
        for (Processor* each : {processor.get(), copy.get()}) {
            out.clear();
            const std::function<void()> work = [&] {
                each->feed(signal, out);
                each->flush(out);
                each->process(std::span(signal).first(2000), out, true);
                each->reset();
            };
            EXPECT_EQ(allocations_during(work), 0U) << rate_hz << " Hz";
        }
    }
}

TEST_P(RealTime, RestoresTheCallersFloatingPointMode) {
    const Values signal = fade_out();
    const auto check = [&] {
        const bool flushed = flushes_denormals();
        const int rounding = std::fegetround();
        EXPECT_TRUE(all_finite(fresh()->run(signal)));
        EXPECT_EQ(flushes_denormals(), flushed);
        EXPECT_EQ(std::fegetround(), rounding);
    };
    check();
    const detail::ScopedFlushDenormals as_many_hosts_do;
    std::fesetround(FE_TOWARDZERO);
    check();
    std::fesetround(FE_TONEAREST);
}

#ifdef __SSE2__
// The processor flags any arithmetic on a denormal, which shows its cost without a clock. What
// happens while denormals are flushed leaves no flag.
TEST_P(RealTime, DoesNoArithmeticOnDenormals) {
    const Values signal = fade_out();
    const auto processor = fresh();
    _MM_SET_EXCEPTION_STATE(0U);
    processor->run(signal);
    EXPECT_EQ(_MM_GET_EXCEPTION_STATE() & _MM_EXCEPT_DENORM, 0U);
}
#endif

}  // namespace blanch::test
