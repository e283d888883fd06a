#include "blanch/lpc/lsf.hpp"

#include <numbers>

#include "blanch/core/random.hpp"
#include "support/failure.hpp"
#include "support/golden.hpp"

namespace blanch::test {
namespace {

double largest_difference(const Vector<double>& a, const Vector<double>& b) {
    return (a - b).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

TEST(Lsf, MatchesTheGoldenFiles) {
    SKIP_WITHOUT_SHARED_FILES();
    for (const Index order : {14, 30}) {
        const Matrix<double> rows = golden_columns("lpc_order" + std::to_string(order) + ".csv");
        for (Index i = 0; i < rows.cols(); ++i) {
            const Vector<double> ar = rows.col(i).segment(order + 2, order + 1);
            const Vector<double> reflections = rows.col(i).segment(2 * order + 4, order);
            const Vector<double> lsf = rows.col(i).tail(order);
            EXPECT_LT(largest_difference(reflections_from_ar(ar), reflections), 2e-14);
            EXPECT_LT(largest_difference(lsf_from_ar(ar), lsf), 2e-14);
            EXPECT_LT(largest_difference(ar_from_lsf(lsf), ar), 1e-13);
        }
    }
}

TEST(Lsf, OfWhiteNoiseAreEvenlySpaced) {
    for (const Index order : {1, 2, 7, 14}) {
        const double step = std::numbers::pi / static_cast<double>(order + 1);
        const Vector<double> even = Vector<double>::LinSpaced(order, step, std::numbers::pi - step);
        EXPECT_LT(largest_difference(lsf_from_reflections(Vector<double>::Zero(order)), even),
                  1e-13);
    }
}

TEST(Lsf, RoundTripsAtOddEvenAndHighOrders) {
    Random random(3);
    for (const Index order : {1, 2, 3, 14, 31, 100}) {
        Vector<double> reflections(order);
        for (Index i = 0; i < order; ++i) {
            reflections[i] = random.uniform(-0.95, 0.95) / std::sqrt(static_cast<double>(i + 1));
        }
        const Vector<double> back =
            reflections_from_ar(ar_from_lsf(lsf_from_reflections(reflections)));
        EXPECT_LT(largest_difference(back, reflections), 1e-9) << "order " << order;
    }
}

TEST(Lsf, SeparatesAClosePair) {
    const Vector<double> lsf{{0.5, 1.0, 1.0 + 1e-7, 2.5}};
    EXPECT_LT(largest_difference(lsf_from_ar(ar_from_lsf(lsf)), lsf), 1e-9);
}

TEST(Lsf, RefusesAnUnstableOrNonMonicModel) {
    EXPECT_FAILS_WITH(lsf_from_ar(Vector<double>{{1, -2.5, 0.9}}), "not stable");
    EXPECT_FAILS_WITH(lsf_from_ar(Vector<double>{{2, 0.5, 0.1}}), "start with 1");
    EXPECT_FAILS_WITH(lsf_from_reflections(Vector<double>{{0.5, 1.0, 0.1}}), "not stable");
}

}  // namespace
}  // namespace blanch::test
