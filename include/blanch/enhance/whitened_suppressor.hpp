#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "blanch/enhance/detail/spectral_suppressor.hpp"
#include "blanch/lpc/lattice_filter.hpp"
#include "blanch/stream/hop_processor.hpp"
#include "blanch/stream/whitener_config.hpp"

namespace blanch {

struct WhitenedEnhancerConfig {
    /// See `OmLsaConfig::max_attenuation_db`.
    std::optional<double> max_attenuation_db = std::nullopt;
    /// Of the whitening filter. Unless set, the paper's 30.
    std::optional<int> order = std::nullopt;
    /// All channels get one filter and one gain.
    int channels = 1;

    [[nodiscard]] WhitenerConfig whitener() const noexcept {
        return {.preset = Preset::paper, .order = order};
    }

    [[nodiscard]] EnhancerConfig enhancer() const noexcept {
        return {.max_attenuation_db = max_attenuation_db,
                .gain = GainRule::om_lsa,
                .channels = channels};
    }

    [[nodiscard]] Problem problem(const Framing& framing) const {
        return detail::Checks()
            .also(whitener().problem(framing))
            .also(enhancer().problem(framing))
            .problem();
    }
};

namespace detail {

/// The `HopProcessor` stage of `WhitenedEnhancer`.
template <Sample T>
class WhitenedSuppressor {
public:
    using Hops = std::span<const std::span<T>>;

    /// A frame of whitened samples is complete one hop after its first half.
    static constexpr int extra_hops = 1;

    WhitenedSuppressor(const Framing& framing, int /*delay_frames*/,
                       const WhitenedEnhancerConfig& config)
        : keep_(static_cast<T>(std::pow(0.88, framing.hop_s() / 0.016))),
          smoothed_psd_(Spectrum<T>::Zero(framing.bins())),
          white_psd_(smoothed_psd_),
          silence_(to_size(framing.hop_size)),
          fitter_(framing, config.whitener().fitter(framing.sample_rate_hz)),
          last_model_(fitter_.model()),
          whitening_(to_size(config.channels),
                     LatticeWhiteningFilter<T>(last_model_.order(), framing.hop_size)),
          stft_(framing, config.channels),
          suppressor_(framing, 0, config.enhancer()),
          inverse_(to_size(config.channels),
                   InverseWhiteningFilter<T>(last_model_.order(), framing.hop_size)) {}

    void observe(const LinkedStft<T>& /*stft*/) noexcept {}

    void estimate(const NoiseEstimate<T>& noise) noexcept {
        const T keep = fitter_.model().variance > 0 ? keep_ : T(0);
        smoothed_psd_ = keep * smoothed_psd_ + (1 - keep) * noise.steady;
        fitter_.fit(smoothed_psd_);
    }

    void rewrite(Hops hops) noexcept {
        if (hops_ == 0) stft_.lead_in(silence_);
        for (const std::span<T> hop : hops) copy_sanitized<T>(hop, hop.data());
        filter(whitening_, fitter_.model(), hops);
        for (std::size_t channel = hops.size(); channel-- > 0;) {
            stft_.process(hops[channel], channel, [this] { suppressor_.observe(stft_); });
        }
        if (hops_ == 0) {
            for (const std::span<T> hop : hops) std::ranges::fill(hop, T(0));
        } else {
            suppressor_.estimate({white_psd_, white_psd_});
            suppressor_.rewrite(hops);
            filter(inverse_, last_model_, hops);
        }
        // The lattice keeps the noise's power, so it spreads the PSD's mean over all bins.
        const Index last = smoothed_psd_.size() - 1;
        const T total = smoothed_psd_.sum() - (smoothed_psd_[0] + smoothed_psd_[last]) / 2;
        white_psd_.setConstant(total / static_cast<T>(last));
        last_model_ = fitter_.model();
        ++hops_;
    }

    void set_max_attenuation_db(double attenuation_db) noexcept {
        suppressor_.set_max_attenuation_db(attenuation_db);
    }

    void reset() noexcept {
        smoothed_psd_.setZero();
        fitter_.reset();
        for (auto& lattice : whitening_) lattice.reset();
        stft_.reset();
        suppressor_.reset();
        for (auto& lattice : inverse_) lattice.reset();
        hops_ = 0;
    }

private:
    // The first model fades in like the others. At full strength on an empty history it would make
    // a spike, which the gain would smear and the inverse could not take back.
    template <class Filter>
    static void filter(std::vector<Filter>& lattices, const ArModel& model, Hops hops) noexcept {
        for (std::size_t channel = 0; channel < hops.size(); ++channel) {
            lattices[channel].fade_to(model);
            lattices[channel].process(hops[channel], hops[channel]);
        }
    }

    T keep_;
    Spectrum<T> smoothed_psd_;
    Spectrum<T> white_psd_;  // Like `last_model_`, of the frame before the newest
    AlignedVector<T> silence_;
    ArFitter<T> fitter_;
    ArModel last_model_;
    std::vector<LatticeWhiteningFilter<T>> whitening_;
    LinkedStft<T> stft_;
    SpectralSuppressor<T> suppressor_;
    std::vector<InverseWhiteningFilter<T>> inverse_;
    std::uint64_t hops_ = 0;
};

}  // namespace detail
}  // namespace blanch
