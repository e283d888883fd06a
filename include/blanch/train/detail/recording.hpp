#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "blanch/combiner/detail/subbands.hpp"
#include "blanch/spectral/frame_analyzer.hpp"
#include "blanch/train/detail/synthesis.hpp"

namespace blanch::detail::synthetic {

// Their bins and hops coincide, so sounds at the two rates mix as spectra.
inline constexpr Framing narrow_framing{
    .sample_rate_hz = rate_hz, .frame_size = 512, .hop_size = 256};
inline constexpr Framing wide_framing{
    .sample_rate_hz = 3 * rate_hz, .frame_size = 1536, .hop_size = 768};
inline constexpr int narrow_bins = 257;
inline constexpr int wide_bins = subbands::covered_bins;

/// A sound at one rate, with what scenes need to know of it.
struct Take {
    Samples samples{};
    Spectrum<float> mean_power{};   ///< Of each bin of the DFT
    Spectrum<float> quiet_power{};  ///< The same over the quietest quarter of the frames

    template <Lazy F = float>
    static Take of(Samples samples, const Framing& framing) {
        constexpr std::size_t frames = 128;
        Take take{normalised(std::move(samples)), Spectrum<F>::Zero(framing.bins())};
        take.quiet_power = take.mean_power;
        FrameAnalyzer<F> analyzer(framing);
        const std::size_t size = to_size(framing.frame_size);
        std::vector<Spectrum<F>> powers;
        for (std::size_t i = 0; i < frames; ++i) {
            analyzer.analyze(
                std::span(take.samples).subspan(i * (take.samples.size() - size) / frames, size));
            powers.emplace_back(
                ComplexSpectrum<F>::Map(analyzer.dft().data(), framing.bins()).abs2());
        }
        std::ranges::sort(powers, {}, [](const Spectrum<F>& power) { return power.sum(); });
        for (std::size_t i = 0; i < frames; ++i) {
            take.mean_power += powers[i] / frames;
            if (i < frames / 4) take.quiet_power += powers[i] * 4 / frames;
        }
        // The frames may have missed sparse events, whose power the samples still show.
        const float expected = 0.1875F * static_cast<float>(size * size);
        take.mean_power += 1e-9F * expected;
        take.mean_power *= expected / take.mean_power.sum();
        return take;
    }
};

/// A sound of a second or more.
struct Recording {
    Take narrow;
    Take wide;  ///< Without samples if the sound ends at 8 kHz
};

/// Recordings of one kind. Long ones are drawn more often, but not in proportion.
class Shelf {
public:
    /// Returns false for one that is too short or silent.
    template <Lazy = float>
    bool add(Samples narrow, Samples wide = {}) {
        if (narrow.size() < samples_in(1) || energy_of<float>(narrow) == 0) return false;
        if (wide.size() < narrow.size() || energy_of<float>(wide) == 0) wide.clear();
        const double chance = std::sqrt(static_cast<double>(narrow.size()));
        bounds_.push_back((bounds_.empty() ? 0 : bounds_.back()) + chance);
        recordings_.push_back({Take::of(std::move(narrow), narrow_framing),
                               wide.empty() ? Take{} : Take::of(std::move(wide), wide_framing)});
        return true;
    }

    [[nodiscard]] const Recording& draw(Random& random) const noexcept {
        const auto found = std::ranges::lower_bound(bounds_, bounds_.back() * random.uniform());
        return recordings_[to_size(found - bounds_.begin())];
    }

    [[nodiscard]] bool empty() const noexcept { return recordings_.empty(); }

private:
    std::vector<Recording> recordings_;
    std::vector<double> bounds_;
};

}  // namespace blanch::detail::synthetic
