#include <gmock/gmock.h>

#include <limits>
#include <numeric>

#include "blanch/pitch/nls_pitch_estimator.hpp"
#include "harmonic_signals.hpp"
#include "support/allocations.hpp"
#include "support/golden.hpp"
#include "support/instruction_sets.hpp"

namespace blanch::test {
namespace {

template <class T>
class Nls : public testing::Test {};
TYPED_TEST_SUITE(Nls, Precisions);

template <Sample T>
void expect_golden_pitch(const std::string& name) {
    constexpr bool single = sizeof(T) == 4;
    const std::vector<double> stored = golden_samples(name + ".wav");
    const std::vector<T> samples(stored.begin(), stored.end());
    const Matrix<double> golden = golden_columns("pitch_" + name + ".csv");
    ASSERT_EQ(golden.cols(), 100);
    NlsPitchEstimator<T> nls({.energy_floor = 5e-3});
    for (Index frame = 0; frame < golden.cols(); ++frame) {
        const auto first = static_cast<std::size_t>(golden(0, frame));
        const NlsEstimate estimate = nls.estimate(std::span(samples).subspan(first, 240));
        ASSERT_EQ(estimate.order, golden(1, frame)) << name << " frame " << frame;
        EXPECT_NEAR(estimate.grid_f0_hz, golden(2, frame), 1e-7);
        EXPECT_NEAR(estimate.f0_hz, golden(3, frame), 1e-4);
        EXPECT_NEAR(nls.log_posteriors()[0], golden(4, frame), single ? 1e-2 : 2e-7);
        EXPECT_NEAR(nls.log_posteriors()[detail::to_size(estimate.order)], golden(5, frame),
                    single ? 1e-2 : 2e-7);
        for (int order = 1; order <= 15; ++order) {
            EXPECT_NEAR(nls.fitted_energy(order) / golden(5 + order, frame), 1,
                        single ? 2e-6 : 2e-9);
        }
    }
}

TYPED_TEST(Nls, MatchesTheReferenceProgram) {
    SKIP_WITHOUT_SHARED_FILES();
    on_every_instruction_set([] {
        expect_golden_pitch<TypeParam>("input");
        expect_golden_pitch<TypeParam>("whitened");
    });
}

/// The textbook fit: sines and cosines as columns.
template <Sample T>
double plain_fitted_energy(const std::vector<T>& frame, double pitch, std::size_t order) {
    Eigen::MatrixXd columns(frame.size(), 2 * order);
    for (Index i = 0; i < columns.rows(); ++i) {
        for (Index a = 0; 2 * a < columns.cols(); ++a) {
            const double angle = 2 * std::numbers::pi * pitch * static_cast<double>((a + 1) * i);
            columns(i, 2 * a) = std::cos(angle);
            columns(i, 2 * a + 1) = std::sin(angle);
        }
    }
    // Gram-Schmidt leaves orthonormal columns, whose correlations add up.
    double energy = 0;
    for (Index a = 0; a < columns.cols(); ++a) {
        for (Index b = 0; b < a; ++b) {
            columns.col(a) -= columns.col(a).dot(columns.col(b)) * columns.col(b);
        }
        columns.col(a).normalize();
        const double correlation =
            std::inner_product(frame.begin(), frame.end(), columns.col(a).data(), 0.0);
        energy += correlation * correlation;
    }
    return energy;
}

TYPED_TEST(Nls, GridAndRefinementEqualThePlainFitAtAwkwardSizes) {
    const auto frame = white_noise<TypeParam>(61);
    // In float, a hundred-thousandth of the frame's energy.
    const double tolerance = std::same_as<TypeParam, float> ? 61e-5 : 1e-8;
    on_every_instruction_set([&] {
        detail::HarmonicGrid<TypeParam> grid(61, RealFft<TypeParam>(250), 5, 75, 11);
        ASSERT_TRUE(grid.fit(frame));
        for (std::size_t point = 0; point < grid.size(); ++point) {
            for (std::size_t order = 1; order <= grid.orders(point); ++order) {
                const double expected = plain_fitted_energy(frame, grid.pitch(point), order);
                EXPECT_NEAR(grid.shares(order)[point], expected / grid.energy(), 1e-5);
                const detail::PitchProbes<TypeParam> probes(
                    std::array{std::span(frame)}, grid.pitch(point), grid.pitch(point), order);
                EXPECT_NEAR(probes.fitted_energy(order), expected, tolerance);
            }
        }
    });
}

TYPED_TEST(Nls, ReachesTheCramerRaoBound) {
    constexpr int trials = 300;
    NlsPitchEstimator<TypeParam> nls;
    Random random(5);
    double squared_error = 0;
    for (int trial = 0; trial < trials; ++trial) {
        const double pitch_hz = random.uniform(110, 350);
        const auto frame = noisy_harmonics<TypeParam>(240, pitch_hz, 8000, 20, random.next());
        squared_error += std::pow(nls.estimate(frame).f0_hz - pitch_hz, 2);
    }
    EXPECT_NEAR(std::sqrt(squared_error / trials) / cramer_rao_hz(240, 8000, 20), 1, 0.15);
}

TYPED_TEST(Nls, CallsSilenceAndMostWhiteNoiseUnvoiced) {
    NlsPitchEstimator<TypeParam> nls;
    const NlsEstimate silence = nls.estimate(std::vector<TypeParam>(240));
    EXPECT_EQ(silence.order, 0);
    EXPECT_EQ(silence.f0_hz, 0);
    EXPECT_EQ(silence.voicing, 0);
    int voiced = 0;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        voiced += nls.estimate(white_noise<TypeParam>(240, seed)).order > 0 ? 1 : 0;
    }
    EXPECT_LT(voiced, 40);
}

TYPED_TEST(Nls, IgnoresLevel) {
    NlsPitchEstimator<TypeParam> nls;
    const auto frame = noisy_harmonics<TypeParam>(240, 173, 8000, 5);
    const NlsEstimate expected = nls.estimate(frame);
    for (const double gain : {1e-20, 1e-6, 32768.0, 1e8}) {
        const NlsEstimate actual = nls.estimate(scaled(frame, gain));
        EXPECT_EQ(actual.order, expected.order);
        EXPECT_NEAR(actual.f0_hz, expected.f0_hz, 1e-3);
    }
}

TYPED_TEST(Nls, StaysFiniteOnDegenerateFrames) {
    using T = TypeParam;
    NlsPitchEstimator<T> nls;
    std::vector<T> impulse(240);
    impulse[7] = 1;
    std::vector<T> broken = noisy_harmonics<T>(240, 200, 8000, 300);
    EXPECT_NEAR(nls.estimate(broken).f0_hz, 200, 1e-3);
    broken[9] = std::numeric_limits<T>::quiet_NaN();
    EXPECT_NEAR(nls.estimate(broken).f0_hz, 200, 0.5);
    for (const auto& frame : {impulse, std::vector<T>(240, 1)}) {
        const NlsEstimate estimate = nls.estimate(frame);
        EXPECT_THAT(estimate.voicing, testing::AllOf(testing::Ge(0), testing::Le(1)));
        EXPECT_THAT(estimate.f0_hz, testing::AllOf(testing::Ge(0), testing::Le(381)));
    }
}

TYPED_TEST(Nls, DoesNotAllocate) {
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    NlsPitchEstimator<TypeParam> nls;
    const auto frame = noisy_harmonics<TypeParam>(240, 173, 8000, 5);
    EXPECT_EQ(allocations_during([&] { nls.estimate(frame); }), 0U);
}

TEST(NlsConfig, NamesWhatConflicts) {
    const auto problem = [](const NlsConfig& config) { return config.problem().value_or(""); };
    using testing::HasSubstr;
    EXPECT_THAT(problem({.min_hz = 400}), HasSubstr("above min_hz, which is 400"));
    EXPECT_THAT(problem({.min_hz = 30}), HasSubstr("less than one period"));
    EXPECT_THAT(problem({.max_hz = 5000}), HasSubstr("max_hz is 5000"));
    EXPECT_THAT(problem({.max_harmonics = 0}), HasSubstr("max_harmonics is 0"));
    EXPECT_THROW(NlsPitchEstimator<float>({.frame_size = 1 << 30}), Error);
}

}  // namespace
}  // namespace blanch::test
