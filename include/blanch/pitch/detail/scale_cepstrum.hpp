#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>

#include "blanch/pitch/detail/scale_reader.hpp"
#include "blanch/pitch/detail/scale_spectrum.hpp"

namespace blanch::detail {

/// How deeply the harmonics of each low pitch ripple a spectrum's levels (Noll, JASA 41(2), 1967).
/// It finds a bass note by its many high harmonics, whatever hides the first few.
class ScaleCepstrum {
public:
    /// Of the spectrum that it takes.
    static constexpr int spectrum_size = 1024;

    ScaleCepstrum() {
        for (int bin = 0; bin < bins; ++bin) {
            const double rise = (std::min)(bin / 8.0, 1.0);
            const double fall = std::cos(std::numbers::pi / 2 * bin / bins);
            taper_[bin] = static_cast<float>(rise * fall * 2 / bins);
        }
    }

    /// Levels below `least` count as that, since the window's side lobes ripple too.
    void analyse(std::span<const float> bin_levels, float least) noexcept {
        const Band levels = Band::Map(bin_levels.data()).cwiseMax(least);
        Band::Map(fft_.samples().data()) =
            taper_ * (levels - mean_of<float>({levels.data(), bins}));
        fft_.forward();
        std::ranges::transform(fft_.bins().first(lags), reader_.curve().begin(),
                               [](const std::complex<float>& value) { return value.real(); });
        reader_.read(depths_.data());
    }

    /// About 1 for a clear note, and zero above 300 Hz.
    [[nodiscard]] const pitch_scale::Row& depths() const noexcept { return depths_; }

private:
    /// 1.5 kHz. Higher up, any vibrato smears such close harmonics.
    static constexpr int bins = 192;
    static constexpr int fft_size = 512;
    static constexpr int lags = 192;
    static constexpr int points = 71;
    using Band = Eigen::Array<float, bins, 1, Eigen::DontAlign>;

    Band taper_;
    RealFft<float> fft_{fft_size};
    ScaleReader reader_{lags, points,
                        [](double hz) { return pitch_rate_hz / spectrum_size * fft_size / hz; }};
    pitch_scale::Row depths_{};
};

}  // namespace blanch::detail
