#include "blanch/simd/pack_math.hpp"

#include <gtest/gtest.h>

#include "blanch/simd/dispatch.hpp"
#include "support/instruction_sets.hpp"
#include "support/signals.hpp"

namespace blanch::test {

template <class T>
class PackMath : public testing::Test {};
TYPED_TEST_SUITE(PackMath, Precisions, );

TYPED_TEST(PackMath, AgreesWithTheStandardLibrary) {
    using T = TypeParam;
    constexpr Index count = 1003;
    constexpr T tolerance = 4 * std::numeric_limits<T>::epsilon();
    const std::vector<T> x = white_noise<T>(count, 1, 20);
    on_every_instruction_set([&] {
        std::vector<T> powers(count);
        std::vector<T> logs(count);
        std::vector<T> roots(count);
        detail::for_each_pack<T>(count, [&]<class P>(Index i) BLANCH_KERNEL {
            const P power = exp2(P::load(x.data() + i));
            power.store(powers.data() + i);
            log2(power).store(logs.data() + i);
            sqrt(power).store(roots.data() + i);
        });
        for (std::size_t i = 0; i < x.size(); ++i) {
            ASSERT_NEAR(powers[i] / std::exp2(x[i]), 1, tolerance);
            ASSERT_NEAR(logs[i], x[i], tolerance * (1 + std::abs(x[i])));
            ASSERT_EQ(roots[i], std::sqrt(powers[i]));
        }
    });
}

}  // namespace blanch::test
