#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <span>
#include <vector>

#include "blanch/simd/dispatch.hpp"
#include "blanch/spectral/framing.hpp"

namespace blanch::detail {

/// The energy of `a + factor * b` in each frame, without a window.
template <Sample T>
std::vector<double> frame_energies(const Framing& framing, std::span<const T> a,
                                   std::span<const T> b, T factor) {
    std::vector<double> energies;
    const Index size = framing.frame_size;
    for (Index start = 0; start + size <= std::ssize(a); start += framing.hop_size) {
        energies.push_back(sum_over_packs<double>(size, [=]<class P>(Index i) BLANCH_KERNEL {
            using Samples = Pack<T, P::lanes>;
            const P sample =
                (Samples::load(a.data() + start + i) + factor * Samples::load(b.data() + start + i))
                    .template to<double>();
            return sample * sample;
        }));
    }
    return energies;
}

template <Sample T>
std::vector<double> frame_energies(const Framing& framing, std::span<const T> samples) {
    return frame_energies<T>(framing, samples, samples, 0);
}

/// The mean of `score(frame)` over the frames with at least this share of the loudest one's energy.
template <std::invocable<std::size_t> Score>
double mean_over_active(const std::vector<double>& energies, double least_share,
                        const Score& score) {
    const double loudest = energies.empty() ? 0 : *std::ranges::max_element(energies);
    if (loudest <= 0) fail("the clean signal is silent, or shorter than a frame");
    double total = 0;
    double count = 0;
    for (std::size_t frame = 0; frame < energies.size(); ++frame) {
        if (energies[frame] < least_share * loudest) continue;
        total += score(frame);
        ++count;
    }
    return total / count;
}

}  // namespace blanch::detail
