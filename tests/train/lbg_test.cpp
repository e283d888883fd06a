#include "blanch/train/lbg.hpp"

#include "blanch/core/random.hpp"
#include "support/failure.hpp"

namespace blanch::test {
namespace {

Matrix<double> clouds_around(const Matrix<double>& centres, Index count) {
    Random random(5);
    Matrix<double> vectors(centres.rows(), count);
    for (Index i = 0; i < count; ++i) {
        for (Index row = 0; row < centres.rows(); ++row) {
            vectors(row, i) = centres(row, i % centres.cols()) + 0.1 * random.gaussian();
        }
    }
    return vectors;
}

double distance_to_nearest(const Matrix<double>& entries, const Vector<double>& point) {
    return (entries.colwise() - point).colwise().norm().minCoeff();
}

TEST(Lbg, FindsPlantedClusters) {
    const Matrix<double> centres{{0, 3, 10, 14, 30}, {1, 2, 12, 11, 20}};
    const Matrix<double> entries = lbg(clouds_around(centres.leftCols(4), 4000), 4);
    for (Index i = 0; i < 4; ++i) EXPECT_LT(distance_to_nearest(entries, centres.col(i)), 0.02);
    EXPECT_EQ(lbg(clouds_around(centres, 500), 5).cols(), 5);
}

TEST(Lbg, OneEntryIsTheMean) { EXPECT_EQ(lbg(Matrix<double>{{1, 2, 6}}, 1)(0), 3); }

TEST(Lbg, GivesEachDistinctVectorAnEntryWhenThereAreJustEnough) {
    const Matrix<double> vectors{{0, 0, 0, 0, 0, 0, 100, 101, 102}};
    const Matrix<double> entries = lbg(vectors, 4);
    EXPECT_THAT(std::vector(entries.data(), entries.data() + 4),
                testing::UnorderedElementsAre(0, 100, 101, 102));
    EXPECT_FAILS_WITH(lbg(vectors, 5), "too little training data");
    EXPECT_FAILS_WITH(lbg(Matrix<double>(3, 0), 1), "too little training data");
}

TEST(Lbg, DoesNotDependOnTheThreadCount) {
    const Matrix<double> vectors = clouds_around(Matrix<double>::Identity(3, 3), 5000);
    EXPECT_EQ(lbg(vectors, 7, 1), lbg(vectors, 7, 3));
}

TEST(ParallelFor, PassesOnAnExceptionFromAnyThread) {
    for (const Index bad : {0, 1, 63}) {
        EXPECT_FAILS_WITH(detail::parallel_for(64, 4,
                                               [&](Index i) {
                                                   if (i == bad) fail("bad task");
                                               }),
                          "bad task");
    }
}

}  // namespace
}  // namespace blanch::test
