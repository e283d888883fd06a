#include <gmock/gmock.h>

#include <limits>

#include "nmf/plain_nmf.hpp"
#include "support/allocations.hpp"
#include "support/instruction_sets.hpp"

namespace blanch::test {

template <class Case>
class FrameSolver : public testing::Test {
protected:
    [[nodiscard]] double misfit(const Dense& activations) const {
        return divergence(Case::kind, data, product(basis, activations));
    }

    Dense basis = random_matrix(67, 21, 1, 8);
    Dense data =
        product(basis, random_matrix(21, 8, 2, 8)).cwiseProduct(random_matrix(67, 8, 3, 0.5));
    Dense start = random_matrix(21, 8, 4, 1);
    typename Case::Frame nmf{basis.cast<typename Case::Scalar>()};
};
TYPED_TEST_SUITE(FrameSolver, NmfCases, );

TYPED_TEST(FrameSolver, RecoversPlantedActivations) {
    const Dense planted = random_matrix(21, 8, 5, 1).array() + 0.2;
    const Dense found = solve_frames(this->nmf, product(this->basis, planted), this->start, 1000);
    EXPECT_LT(largest_relative_error(found, planted), 1e-3);
}

TYPED_TEST(FrameSolver, TheDivergenceDoesNotRise) {
    Dense activations = this->start;
    for (int i = 0; i < 30; ++i) {
        const double before = this->misfit(activations);
        activations = solve_frames(this->nmf, this->data, activations, 1);
        EXPECT_LT(this->misfit(activations), before);
    }
}

TYPED_TEST(FrameSolver, MomentumHalvesTheIterations) {
    on_every_instruction_set([&] {
        const Dense fast =
            solve_frames(this->nmf, this->data, this->start, 20, NmfSolver::accelerated);
        EXPECT_LT(this->misfit(fast),
                  this->misfit(solve_frames(this->nmf, this->data, this->start, 40)));
    });
}

TYPED_TEST(FrameSolver, TheLevelsOfDataAndAtomsDoNotMatter) {
    using T = typename TypeParam::Scalar;
    const Dense expected = solve_frames(this->nmf, this->data, this->start, 8);
    for (const auto& [data_gain, atom_gain] :
         {std::pair{1e-33, 1.0}, {1e20, 1.0}, {1e-30, 1e-30}, {1.0, 1e20}}) {
        typename TypeParam::Frame scaled((atom_gain * this->basis).template cast<T>());
        const double gain = data_gain / atom_gain;
        const Dense found = solve_frames(scaled, data_gain * this->data, gain * this->start, 8);
        EXPECT_LT(largest_relative_error(found / gain, expected), TypeParam::tolerance)
            << data_gain;
    }
}

TYPED_TEST(FrameSolver, ActivationsStayPositiveAndNormalOnAnyInput) {
    using T = typename TypeParam::Scalar;
    using Limits = std::numeric_limits<T>;
    const Vector<T> zeros = Vector<T>::Zero(67);
    this->nmf.set_atom(3, detail::as_span(zeros));
    Dense extremes = this->data;
    extremes.col(0).setZero();
    extremes.col(1).tail(66).setZero();
    extremes.col(2) *= 1e-35;
    extremes.col(3) *= 1e-42;
    extremes.col(4).head(30) *= 1e30;
    on_every_instruction_set([&] {
        for (const double from : {0.0, 1.0, double{Limits::max()}, double{Limits::quiet_NaN()}}) {
            for (const NmfSolver solver : {NmfSolver::plain, NmfSolver::accelerated}) {
                const Dense found =
                    solve_frames(this->nmf, extremes, Dense::Constant(21, 8, from), 200, solver);
                EXPECT_TRUE((found.array() >= Limits::min() && found.array() < 1e35).all()) << from;
            }
        }
    });
}

TYPED_TEST(FrameSolver, DataThatIsNotFiniteChangesNothing) {
    this->data.row(66).head(4).setConstant(std::numeric_limits<double>::quiet_NaN());
    this->data.row(0).tail(4).setConstant(std::numeric_limits<double>::infinity());
    const Dense ones = Dense::Ones(21, 8);
    EXPECT_EQ(solve_frames(this->nmf, this->data, ones, 3), ones);
}

TYPED_TEST(FrameSolver, ReplacingAnAtomEqualsANewDictionaryAndSparesCopies) {
    using T = typename TypeParam::Scalar;
    auto copy = this->nmf;
    const Dense before = solve_frames(copy, this->data, this->start, 5);
    Matrix<T> changed = this->basis.template cast<T>();
    for (const Index atom : {0, 17, 20}) {
        changed.col(atom) = 100 * random_matrix(67, 21, 6).col(atom).cast<T>();
        this->nmf.set_atom(atom, {&changed(0, atom), 67});
    }
    typename TypeParam::Frame fresh(changed);
    EXPECT_EQ(solve_frames(this->nmf, this->data, this->start, 5),
              solve_frames(fresh, this->data, this->start, 5));
    EXPECT_EQ(solve_frames(copy, this->data, this->start, 5), before);
}

TYPED_TEST(FrameSolver, DoesNotAllocate) {
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    std::vector<typename TypeParam::Scalar> frame(67, 1);
    std::vector<typename TypeParam::Scalar> activations(21, 1);
    const auto use = [&] {
        this->nmf.set_atom(2, frame);
        this->nmf.solve(frame, activations, 2);
        this->nmf.solve_accelerated(frame, activations, 2);
        this->nmf.reconstruct(activations, 4, 9, frame);
    };
    EXPECT_EQ(allocations_during(use), 0U);
}

TEST(FrameSolverSetUp, NamesWhatIsWrong) {
    const auto expect_refusal = [](const Dense& dictionary, const FrameNmfConfig& config,
                                   const char* cause) {
        EXPECT_THAT(([&] {
                        FrameNmf<double, is>{dictionary, config};
                    }),
                    testing::ThrowsMessage<Error>(testing::HasSubstr(cause)));
    };
    const Dense ones = Dense::Ones(2, 2);
    expect_refusal(Dense(0, 2), {}, "number of bins");
    expect_refusal(Dense::Ones(2, 1025), {}, "number of atoms");
    expect_refusal(-ones, {}, "negative or not finite");
    expect_refusal(ones, {.bin_weights = {1}}, "one value for each row");
    expect_refusal(ones, {.bin_weights = {1, -1}}, "bin weight is -1");
    expect_refusal(ones, {.bin_weights = {0, 0}}, "all zero");
    expect_refusal(ones, {.sparsity = 1}, "only to the Kullback-Leibler");
}

TEST(DivergenceValue, HasItsKnownValues) {
    EXPECT_DOUBLE_EQ(divergence(is, 2, 1), 1 - std::log(2));
    EXPECT_DOUBLE_EQ(divergence(kl, 2, 1), 2 * std::log(2) - 1);
    EXPECT_DOUBLE_EQ(divergence(kl, 0, 3), 3);
    EXPECT_EQ(divergence(is, 0, 0), 0);
    EXPECT_THROW(divergence(is, Dense::Ones(2, 1), Dense::Ones(1, 2)), Error);
}

}  // namespace blanch::test
