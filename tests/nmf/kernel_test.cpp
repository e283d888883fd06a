// Every kernel against the plain form, on every instruction set, at awkward sizes.

#include <array>

#include "nmf/plain_nmf.hpp"
#include "support/instruction_sets.hpp"

namespace blanch::test {

template <class Case>
class NmfKernel : public testing::Test {};
TYPED_TEST_SUITE(NmfKernel, NmfCases, );

constexpr std::array<NmfShape, 12> awkward_shapes{{{1, 1, 1},
                                                   {2, 3, 5},
                                                   {5, 17, 16},
                                                   {21, 9, 33},
                                                   {48, 64, 2},
                                                   {65, 16, 49},
                                                   {145, 47, 151},
                                                   {257, 80, 3},
                                                   {263, 131, 7},
                                                   {97, 1024, 1},
                                                   {420, 23, 4},
                                                   {18, 5, 595}}};

TYPED_TEST(NmfKernel, FrameEqualsThePlainForm) {
    using T = typename TypeParam::Scalar;
    for (const NmfShape& shape : awkward_shapes) {
        SCOPED_TRACE(shape.bins);
        const Dense basis = random_matrix(shape.bins, shape.atoms, 1);
        const Dense data = random_matrix(shape.bins, 2, 2);
        const Dense start = random_matrix(shape.atoms, 2, 3);
        FrameNmfConfig special{.square_root = TypeParam::kind == is,
                               .sparsity = TypeParam::kind == kl ? 0.7 : 0};
        for (Index k = 1; k <= shape.bins; ++k) special.bin_weights.push_back(0.5 * double(k % 4));
        for (const FrameNmfConfig& config : {FrameNmfConfig{}, special}) {
            Dense expected = start;
            for (int i = 0; i < 4; ++i) {
                expected = plain_update(TypeParam::kind, data, basis, expected, config);
            }
            on_every_instruction_set([&] {
                typename TypeParam::Frame nmf(basis.cast<T>(), config);
                EXPECT_LT(largest_relative_error(solve_frames(nmf, data, start, 4), expected),
                          TypeParam::tolerance);
            });
        }
    }
}

TYPED_TEST(NmfKernel, ReconstructsAnyRangeOfAtoms) {
    using T = typename TypeParam::Scalar;
    for (const NmfShape& shape : awkward_shapes) {
        const Dense basis = random_matrix(shape.bins, shape.atoms, 1);
        const Dense gains = random_matrix(shape.atoms, 1, 2);
        const Vector<T> activations = gains.cast<T>();
        on_every_instruction_set([&] {
            typename TypeParam::Frame nmf(basis.cast<T>());
            for (const Index first : {Index{0}, shape.atoms / 3, shape.atoms - 1}) {
                for (const Index count : {Index{0}, Index{1}, shape.atoms - first}) {
                    Vector<T> out = Vector<T>::Ones(shape.bins);
                    nmf.reconstruct(detail::as_span(activations), first, count,
                                    detail::as_span(out));
                    const Dense expected =
                        product(basis.middleCols(first, count), gains.middleRows(first, count));
                    EXPECT_LT(largest_relative_error(out.template cast<double>(), expected),
                              TypeParam::tolerance);
                }
            }
        });
    }
}

TYPED_TEST(NmfKernel, BatchEqualsThePlainForm) {
    for (const NmfShape& shape : awkward_shapes) {
        SCOPED_TRACE(shape.bins);
        const Dense data = random_matrix(shape.bins, shape.max_frames, 2);
        const Factors start{random_matrix(shape.bins, shape.atoms, 1),
                            random_matrix(shape.atoms, shape.max_frames, 3)};
        Factors expected = start;
        double objective = 0;
        for (int i = 0; i < 2; ++i) {
            objective = divergence(TypeParam::kind, data, expected.model());
            expected.activations =
                plain_update(TypeParam::kind, data, expected.basis, expected.activations);
            expected.basis =
                plain_update(TypeParam::kind, data.transpose(), expected.activations.transpose(),
                             expected.basis.transpose())
                    .transpose();
        }
        on_every_instruction_set([&] {
            typename TypeParam::Batch nmf({shape.bins, shape.atoms, shape.max_frames + 7});
            const Factors result = solve_batch(nmf, data, start, {.max_iterations = 2});
            EXPECT_LT(largest_relative_error(result.basis, expected.basis), TypeParam::tolerance);
            EXPECT_LT(largest_relative_error(result.activations, expected.activations),
                      TypeParam::tolerance);
            EXPECT_NEAR(result.progress.objective, objective,
                        TypeParam::tolerance * (1 + objective));
        });
    }
}

// A few frames on a fixed basis take another kernel than many.
TYPED_TEST(NmfKernel, AFramesResultsDoNotDependOnHowManyOthersThereAre) {
    for (const NmfShape& shape : {NmfShape{49, 53, 48}, NmfShape{46, 29, 48}}) {
        const Dense data = random_matrix(shape.bins, shape.max_frames, 2);
        const Factors start{random_matrix(shape.bins, shape.atoms, 1),
                            random_matrix(shape.atoms, shape.max_frames, 3)};
        const bool is_plain = shape.bins % 2 == 0;
        const NmfOptions options{.update = NmfFactors::activations,
                                 .solver = is_plain ? NmfSolver::plain : NmfSolver::accelerated,
                                 .max_iterations = 8,
                                 .tolerance = 1e-30,
                                 .sparsity = TypeParam::kind == kl ? 0.7 : 0};
        on_every_instruction_set([&] {
            typename TypeParam::Batch nmf(shape);
            const Factors all = solve_batch(nmf, data, start, options);
            Index first = 0;
            double objective = 0;
            for (const Index frames : {20, 1, 8, 3, 4, 12}) {
                const Factors few{start.basis, start.activations.middleCols(first, frames)};
                const Factors result =
                    solve_batch(nmf, data.middleCols(first, frames), few, options);
                EXPECT_LT(largest_relative_error(result.activations,
                                                 all.activations.middleCols(first, frames)),
                          TypeParam::tolerance);
                objective += result.progress.objective;
                first += frames;
            }
            EXPECT_NEAR(objective, all.progress.objective, TypeParam::tolerance * objective);
        });
    }
}

}  // namespace blanch::test
