#include "blanch/spectral/fft.hpp"

#include "blanch/spectral/framing.hpp"
#include "support/allocations.hpp"
#include "support/signals.hpp"

namespace blanch::test {

template <class T>
class FftOfAnySize : public testing::Test {};
TYPED_TEST_SUITE(FftOfAnySize, Precisions, );

TYPED_TEST(FftOfAnySize, IsThePlainDftAndComesBack) {
    using T = TypeParam;
    for (const int size : {2, 3, 21, 62, 74, 127, 256, 282}) {
        SCOPED_TRACE(size);
        const std::vector<T> signal = white_noise<T>(detail::to_size(size));
        const double tolerance = 50 * std::numeric_limits<T>::epsilon();
        RealFft<T> fft(size);
        std::ranges::copy(signal, fft.samples().begin());
        fft.forward();
        for (std::size_t k = 0; k < fft.bins().size(); ++k) {
            std::complex<double> plain;
            for (std::size_t n = 0; n < signal.size(); ++n) {
                const double turns = static_cast<double>(k * n % signal.size()) / size;
                plain +=
                    static_cast<double>(signal[n]) * std::polar(1.0, -2 * std::numbers::pi * turns);
            }
            EXPECT_LT(std::abs(std::complex<double>(fft.bins()[k]) - plain),
                      tolerance * std::sqrt(size));
        }
        fft.inverse();
        for (std::size_t n = 0; n < signal.size(); ++n) {
            EXPECT_NEAR(static_cast<double>(fft.samples()[n]) / size, signal[n], tolerance);
        }
    }
}

// FFTW takes its scratch space from the heap in some plans.
TYPED_TEST(FftOfAnySize, NeverReachesTheHeap) {
    SKIP_UNLESS_COUNTING_ALLOCATIONS();
    std::vector<int> sizes{1410, 2 * 31 * 31, 2 * 37 * 37, 4099};
    for (int size = 2; size <= 160; ++size) sizes.push_back(size);
    const int largest = Framing::for_rate(limits::max_sample_rate_hz).frame_size;
    for (int size = 162; size <= largest; size += 2) {
        if (Framing::is_fft_friendly(size)) sizes.push_back(size);
    }
    for (const int size : sizes) {
        RealFft<TypeParam> fft(size);
        const auto work = [&] {
            fft.forward();
            fft.inverse();
        };
        EXPECT_EQ(allocations_during(work), 0U) << size;
    }
}

}  // namespace blanch::test
