#pragma once

#include "blanch/combiner/detail/bin_rule.hpp"

namespace blanch::detail::subbands {

/// A DFT with its parts apart, which suits arithmetic on whole frames.
struct SplitDft {
    Bins real{};
    Bins imaginary{};
};

/// A frame of a mixture whose parts are known. Powers are scaled to a mean of about one.
struct FrameTruth {
    SplitDft mixture_dft;
    SplitDft signal_dft;
    Bins mixture{};
    Bins signal{};
    Bins noise{};      ///< The periodogram of the noise alone
    Bins noise_psd{};  ///< The same, smoothed as the steady estimate is
    float activity = 0;
};

/// One frame of training: the right answers, and what the combiner had and decided.
struct RecordedFrame {
    FrameTruth truth;
    Bins old_noise{};
    Factors<Bins> factors{};
    float activity = 0;
};

/// Each bin's share in a mean over a run of frames. The band above 8 kHz has twice the bins of that
/// below, and a third of its importance.
inline Bins bin_weights(int bins, std::size_t frames) noexcept {
    Bins weights{};
    float total = 0;
    for (int bin = 0; bin < bins; ++bin) {
        total += weights[to_size(bin)] = bin == 0 ? 0.3F : bin <= 256 ? 1 : 1.0F / 6;
    }
    for (float& weight : weights) weight /= total * static_cast<float>(frames);
    return weights;
}

}  // namespace blanch::detail::subbands
