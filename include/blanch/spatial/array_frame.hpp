#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <span>

#include "blanch/core/error.hpp"
#include "blanch/core/limits.hpp"
#include "blanch/core/types.hpp"
#include "blanch/spectral/detail/linked_stft.hpp"

namespace blanch {

template <Sample T>
using ComplexMatrix = Eigen::Matrix<std::complex<T>, Eigen::Dynamic, Eigen::Dynamic>;

/// The samples of each microphone, all of one length.
template <Sample T>
using ArraySamples = std::span<const std::span<const T>>;

/// One frame of all microphones. It refers to arrays that are valid only during a callback.
template <Sample T>
struct ArrayFrame {
    double time_s;  ///< The frame's centre in the input
    /// A row for each microphone and a column for each bin: DFTs, scaled so that their squared
    /// magnitudes are periodograms.
    const ComplexMatrix<T>& spectra;
    const Spectrum<T>& noise_psd;  ///< The mean over the microphones, in power per hertz
    const Spectrum<T>& presence;   ///< The probability that each bin holds the signal
};

namespace detail {

template <std::integral Count>
Count checked_microphone_count(Count channels) {
    Checks().range("channels", channels, 2, limits::max_microphones).enforce();
    return channels;
}

template <Sample T>
bool have_one_length(ArraySamples<T> channels) noexcept {
    return std::ranges::all_of(channels,
                               [&](auto samples) { return samples.size() == channels[0].size(); });
}

/// The newest frame, as `ArrayFrame::spectra`.
template <Sample T>
void gather_spectra(const LinkedStft<T>& stft, ComplexMatrix<T>& spectra) noexcept {
    const T scale = std::sqrt(stft.frame(0).density_scale());
    std::complex<T>* const out = spectra.data();
    for (std::size_t channel = 0; channel < stft.channels(); ++channel) {
        const std::span<const std::complex<T>> dft = stft.frame(channel).dft();
        for (std::size_t bin = 0; bin < dft.size(); ++bin) {
            out[bin * stft.channels() + channel] = scale * dft[bin];
        }
    }
}

}  // namespace detail
}  // namespace blanch
