#include <gmock/gmock.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "nmf/plain_nmf.hpp"
#include "support/allocations.hpp"

namespace blanch::test {

template <class Case>
class BatchSolver : public testing::Test {
protected:
    Factors solve(const NmfOptions& options) { return solve_batch(nmf, data, start, options); }

    /// The objective before each iteration.
    std::vector<double> objectives(NmfOptions options) {
        std::vector<double> values;
        options.progress = [&](const NmfProgress& progress) {
            values.push_back(progress.objective);
            return true;
        };
        solve(options);
        return values;
    }

    Factors planted{random_matrix(37, 5, 1, 8), random_matrix(5, 70, 2, 8)};
    Dense data = planted.model().cwiseProduct(random_matrix(37, 70, 3, 0.3));
    Factors start{random_matrix(37, 5, 4, 1), random_matrix(5, 70, 5, 1)};
    typename Case::Batch nmf{{.bins = 37, .atoms = 5, .max_frames = 70}};
};
TYPED_TEST_SUITE(BatchSolver, NmfCases, );

TYPED_TEST(BatchSolver, RecoversAPlantedFactorisation) {
    this->data = this->planted.model();
    for (const NmfSolver solver : {NmfSolver::plain, NmfSolver::accelerated}) {
        const Factors found = this->solve({.randomise = NmfFactors::both,
                                           .solver = solver,
                                           .max_iterations = 2000,
                                           .tolerance = 0});
        EXPECT_LT((found.model() - this->data).norm(), 1e-2 * this->data.norm());
        const Dense cosines = product(found.basis.colwise().normalized().transpose(),
                                      this->planted.basis.colwise().normalized());
        EXPECT_GT(cosines.colwise().maxCoeff().minCoeff(), 0.999);
    }
}

TYPED_TEST(BatchSolver, TheObjectiveNeverRisesUnderPlainUpdates) {
    for (const NmfFactors update : {NmfFactors::activations, NmfFactors::basis, NmfFactors::both}) {
        for (const bool special : {false, true}) {
            const std::vector<double> values =
                this->objectives({.update = update,
                                  .max_iterations = 40,
                                  .tolerance = 0,
                                  .square_root = special && TypeParam::kind == is,
                                  .sparsity = special && TypeParam::kind == kl ? 0.5 : 0});
            ASSERT_EQ(values.size(), 40U);
            EXPECT_TRUE(std::is_sorted(values.rbegin(), values.rend()));
        }
    }
}

TYPED_TEST(BatchSolver, MomentumHalvesTheIterations) {
    // Smooth atoms that overlap, as spectra do, make the plain updates slow.
    this->data = product(random_matrix(37, 5, 1, 1), random_matrix(5, 70, 2, 2));
    for (const NmfFactors update : {NmfFactors::activations, NmfFactors::basis, NmfFactors::both}) {
        const Factors plain =
            this->solve({.update = update, .max_iterations = 100, .tolerance = 0});
        const Factors fast = this->solve({.update = update,
                                          .solver = NmfSolver::accelerated,
                                          .max_iterations = 50,
                                          .tolerance = 0});
        EXPECT_LT(divergence(TypeParam::kind, this->data, fast.model()),
                  divergence(TypeParam::kind, this->data, plain.model()));
    }
}

TYPED_TEST(BatchSolver, WhatIsHeldDoesNotChange) {
    const Factors given = this->solve({.update = NmfFactors::none});
    EXPECT_EQ(this->solve({.update = NmfFactors::activations}).basis, given.basis);
    EXPECT_EQ(this->solve({.update = NmfFactors::basis}).activations, given.activations);
    const Factors found = this->solve(
        {.randomise = NmfFactors::both, .fixed_atoms = {3, 0}, .solver = NmfSolver::accelerated});
    for (Index atom = 0; atom < 5; ++atom) {
        EXPECT_EQ(found.basis.col(atom) == given.basis.col(atom), atom == 0 || atom == 3);
    }
}

TYPED_TEST(BatchSolver, FreeAtomsMoveAlikeBesideWholeTilesOfFixedOnes) {
    typename TypeParam::Batch wide({37, 19, 70});
    const Factors from{random_matrix(37, 19, 6), random_matrix(19, 70, 7)};
    NmfOptions options{.update = NmfFactors::basis, .max_iterations = 1};
    const Factors all_free = solve_batch(wide, this->data, from, options);
    options.fixed_atoms = {0, 1, 2, 3, 4, 5, 6, 7, 8, 16, 17, 18};
    EXPECT_EQ(solve_batch(wide, this->data, from, options).basis.middleCols(9, 7),
              all_free.basis.middleCols(9, 7));
}

TYPED_TEST(BatchSolver, StopsAtTheFirstSmallChange) {
    const std::vector<double> values = this->objectives({.tolerance = 0});
    const auto small =
        std::ranges::adjacent_find(values, [](double a, double b) { return a - b < 0.01 * a; });
    const NmfProgress progress = this->solve({.tolerance = 0.01}).progress;
    EXPECT_TRUE(progress.converged);
    EXPECT_EQ(progress.iterations, small - values.begin() + 2);
}

TYPED_TEST(BatchSolver, TheCallbackCancels) {
    const Factors cancelled =
        this->solve({.progress = [](const NmfProgress& now) { return now.iterations < 3; }});
    EXPECT_TRUE(cancelled.progress.cancelled);
    EXPECT_EQ(cancelled.basis, this->solve({.max_iterations = 3}).basis);
}

TYPED_TEST(BatchSolver, TheSeedAloneDecidesARandomStart) {
    const Factors first = this->solve({.randomise = NmfFactors::both, .seed = 7});
    this->start = this->planted;
    EXPECT_NE(this->solve({.randomise = NmfFactors::both, .seed = 8}).basis, first.basis);
    EXPECT_EQ(this->solve({.randomise = NmfFactors::both, .seed = 7}).basis, first.basis);
}

TYPED_TEST(BatchSolver, TheLevelDoesNotMatter) {
    const NmfOptions options{
        .randomise = NmfFactors::activations, .max_iterations = 8, .tolerance = 0};
    const Factors expected = this->solve(options);
    for (const double gain : {1e-30, 1e20}) {
        const Factors found = solve_batch(this->nmf, gain * this->data, this->start, options);
        EXPECT_LT(largest_relative_error(found.model() / gain, expected.model()),
                  TypeParam::tolerance);
    }
}

TYPED_TEST(BatchSolver, SilenceAndZeroAtomsGiveFiniteResults) {
    this->start.basis.leftCols(2).setZero();
    this->data.leftCols(9).setZero();
    this->data.topRows(4).setZero();
    for (const double gain : {1, 0}) {
        for (const NmfSolver solver : {NmfSolver::plain, NmfSolver::accelerated}) {
            const Factors found = solve_batch(
                this->nmf, gain * this->data, this->start,
                {.fixed_atoms = {0}, .solver = solver, .max_iterations = 300, .tolerance = 1e-9});
            EXPECT_TRUE(found.model().allFinite() && std::isfinite(found.progress.objective));
            EXPECT_GT(found.activations.minCoeff(), 0);
            EXPECT_LT(found.model().leftCols(9).maxCoeff(), 1e-6);
        }
    }
}

TYPED_TEST(BatchSolver, FewerFramesNeedNoAllocationAndIgnoreEarlierCalls) {
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    using T = typename TypeParam::Scalar;
    const NmfOptions options{.fixed_atoms = {1}, .solver = NmfSolver::accelerated};
    this->solve(options);
    const Matrix<T> values = this->data.template cast<T>();
    Matrix<T> basis = this->start.basis.template cast<T>();
    Matrix<T> activations = this->start.activations.template cast<T>();
    EXPECT_EQ(allocations_during([&] {
                  this->nmf.solve_unchecked(values.leftCols(19), basis, activations.leftCols(19),
                                            options);
              }),
              0U);
    typename TypeParam::Batch fresh({37, 5, 19});
    const Factors expected =
        solve_batch(fresh, this->data.leftCols(19),
                    {this->start.basis, this->start.activations.leftCols(19)}, options);
    EXPECT_EQ(basis.template cast<double>(), expected.basis);
}

using KlBatchSolver = BatchSolver<NmfCase<double, kl>>;

TEST_F(KlBatchSolver, SparsityFollowsItsFormula) {
    const Factors found =
        solve({.update = NmfFactors::activations, .max_iterations = 1, .sparsity = 2});
    const Dense expected = plain_update(kl, data, start.basis, start.activations, {.sparsity = 2});
    EXPECT_LT(largest_relative_error(found.activations, expected), 1e-12);
    const double penalty = 2 * product(start.basis.colwise().norm(), start.activations).sum();
    EXPECT_NEAR(found.progress.objective, divergence(kl, data, start.model()) + penalty, 1e-8);
}

TEST_F(KlBatchSolver, NamesWhatIsWrong) {
    const auto expect_refusal = [&](const Dense& values, const Factors& from,
                                    const NmfOptions& options, const char* cause) {
        EXPECT_THAT([&] { solve_batch(nmf, values, from, options); },
                    testing::ThrowsMessage<Error>(testing::HasSubstr(cause)));
    };
    expect_refusal(Dense::Ones(37, 71), start, {}, "number of frames is 71");
    expect_refusal(Dense::Ones(36, 70), start, {}, "a row for each bin");
    expect_refusal(data, {Dense::Ones(37, 4), start.activations}, {}, "bins x atoms");
    expect_refusal(data, {start.basis, Dense::Ones(5, 69)}, {}, "atoms x frames");
    expect_refusal(data, start, {.fixed_atoms = {5}}, "fixed atom is 5");
    expect_refusal(data, start, {.tolerance = -1}, "tolerance is -1");
    expect_refusal(data, start, {.square_root = true}, "only to the Itakura-Saito");
    for (const double bad : {-1e-9, std::numeric_limits<double>::quiet_NaN(),
                             std::numeric_limits<double>::infinity()}) {
        Dense damaged = data;
        damaged(36, 2) = bad;
        expect_refusal(damaged, start, {}, "the data has a value");
        expect_refusal(data, {damaged.leftCols(5), start.activations}, {}, "the basis has a value");
    }
    EXPECT_THROW((BatchNmf<double, kl>({16000, 1000, 4'000'000})), Error);
}

}  // namespace blanch::test
