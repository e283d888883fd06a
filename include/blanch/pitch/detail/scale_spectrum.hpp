#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "blanch/pitch/detail/pitch_scale.hpp"
#include "blanch/pitch/detail/scale_reader.hpp"
#include "blanch/pitch/pitch_config.hpp"
#include "blanch/simd/dispatch.hpp"
#include "blanch/simd/pack_math.hpp"
#include "blanch/simd/sums.hpp"
#include "blanch/spectral/fft.hpp"
#include "blanch/spectral/window.hpp"

namespace blanch::detail {

/// A frame's spectrum on the pitch scale, carried on up to Nyquist. There each harmonic of any
/// pitch is a fixed number of steps away.
class ScaleSpectrum {
public:
    static constexpr int points = 144;
    /// Binary logarithms of power per hertz.
    using Levels = Eigen::Array<float, points, 1, Eigen::DontAlign>;

    ScaleSpectrum(int frame_size, int fft_size)
        : fft_(fft_size),
          window_(make_window<float>(Window::hann, frame_size)),
          reader_(fft_size / 2, points, [=](double hz) { return hz / pitch_rate_hz * fft_size; }) {
        const double window_energy = 0.375 * frame_size;
        const auto scale = static_cast<float>(std::sqrt(2 / (pitch_rate_hz * window_energy)));
        for (float& weight : window_) weight *= scale;
    }

    /// Takes a frame at `pitch_rate_hz`.
    void analyse(std::span<const float> frame) noexcept {
        transform(frame);
        reader_.read(levels_.data());
    }

    [[nodiscard]] const Levels& levels() const noexcept { return levels_; }
    /// The same for each bin of the FFT.
    [[nodiscard]] std::span<const float> bin_levels() noexcept { return reader_.curve(); }

    /// The levels of a PSD that runs from DC to half of `sample_rate_hz`.
    static Levels levels_of(std::span<const float> psd, double sample_rate_hz) noexcept {
        const auto bin_at = [&](double point) {
            const double share = (std::min)(2 * pitch_scale::hz_at(point) / sample_rate_hz, 1.0);
            return psd.begin() + std::lround(share * static_cast<double>(psd.size() - 1));
        };
        Levels levels;
        for (int point = 0; point < points; ++point) {
            const float peak = *std::max_element(bin_at(point - 0.5), bin_at(point + 0.5) + 1);
            levels[point] = peak > 0 ? std::log2(peak) : least_level;
        }
        return levels;
    }

private:
    static constexpr float least_level = -120;

    void transform(std::span<const float> frame) noexcept {
        const auto size = std::ssize(window_);
        const float* in = frame.data();
        const float offset = mean_of(frame.first(window_.size()));
        for_each_pack<float>(size, [=, window = window_.data(),
                                    out = fft_.samples().data()]<class P>(Index i) BLANCH_KERNEL {
            ((P::load(in + i) - offset) * P::load(window + i)).store(out + i);
        });
        fft_.forward();
        for_each_pack<float>(
            fft_.size() / 2, [parts = reinterpret_cast<const float*>(fft_.bins().data()),
                              out = reader_.curve().data()]<class P>(Index i) BLANCH_KERNEL {
                const P low = P::load(parts + 2 * i);
                const P high = P::load(parts + 2 * i + P::lanes);
                const P power = shuffle<strided<0, 2>, P::lanes>(low * low, high * high) +
                                shuffle<strided<1, 2>, P::lanes>(low * low, high * high);
                log2<2>(larger(power, 0x1p-120F)).store(out + i);
            });
    }

    RealFft<float> fft_;
    AlignedVector<float> window_;
    ScaleReader reader_;
    Levels levels_ = Levels::Constant(least_level);
};

}  // namespace blanch::detail
