#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "blanch/core/detail/visit.hpp"
#include "blanch/enhance/enhancer_config.hpp"
#include "blanch/enhance/om_lsa_gain.hpp"
#include "blanch/enhance/wiener_gain.hpp"
#include "blanch/spectral/inverse_stft.hpp"
#include "blanch/stream/hop_processor.hpp"

namespace blanch::detail {

/// The `HopProcessor` stage that holds each frame until its noise is known, applies a gain and
/// adds the frames up again.
template <Sample T>
class SpectralSuppressor {
public:
    static constexpr int extra_hops = 0;

    SpectralSuppressor(const Framing& framing, int delay_frames, const EnhancerConfig& config)
        : rule_(make_rule(framing, config)),
          borrowed_gains_(framing.bins()),
          inverse_(framing),
          waiting_(to_size(delay_frames + 2),
                   {AlignedVector<std::complex<T>>(to_size(framing.bins())),
                    Spectrum<T>::Zero(framing.bins())}) {}

    void observe(const FrameAnalyzer<T>& frame) noexcept {
        Frame& slot = waiting_[observed_++ % waiting_.size()];
        std::ranges::copy(frame.dft(), slot.dft.begin());
        std::ranges::copy(as_span(frame.periodogram()), slot.periodogram.data());
    }

    void estimate(const NoiseEstimate<T>& noise) noexcept {
        const Spectrum<T>& periodogram = frame(++estimated_).periodogram;
        if (auto* wiener = std::get_if<WienerGain<T>>(&rule_)) {
            wiener->update(periodogram, noise.steady, noise.quick);
        } else if (auto* om_lsa = std::get_if<OmLsaGain<T>>(&rule_)) {
            om_lsa->update(periodogram, noise.steady);
        }
    }

    void rewrite(std::span<T> hop) noexcept {
        if (hops_ == 0) add(0, hop);
        add(++hops_, hop);
    }

    void reset() noexcept {
        visit_either(rule_, [](auto& rule) { rule.reset(); });
        inverse_.reset();
        observed_ = estimated_ = hops_ = 0;
    }

private:
    using Rule = std::variant<WienerGain<T>, OmLsaGain<T>>;

    struct Frame {
        AlignedVector<std::complex<T>> dft;
        Spectrum<T> periodogram;
    };

    static Rule make_rule(const Framing& framing, const EnhancerConfig& config) {
        if (config.gain == GainRule::om_lsa) {
            return OmLsaGain<T>(framing, {.max_attenuation_db = config.max_attenuation_db});
        }
        const double limit_db =
            config.max_attenuation_db.value_or(WienerConfig().max_attenuation_db);
        return WienerGain<T>(framing, {.max_attenuation_db = limit_db});
    }

    // Counted from the frame that ends with the first hop.
    [[nodiscard]] const Frame& frame(std::uint64_t index) const noexcept {
        return waiting_[index % waiting_.size()];
    }

    // A frame that reaches past an end of the signal borrows its neighbour's gains. OM-LSA's are
    // huge in empty bins, which the signal's abrupt edge fills.
    void add(std::uint64_t index, std::span<T> hop) noexcept {
        visit_either(rule_, [&](const auto& rule) {
            if (index == estimated_) return inverse_.add(frame(index).dft, rule.gains(), hop);
            std::ranges::transform(as_span(rule.gains()), borrowed_gains_.data(),
                                   [](T gain) { return (std::min)(gain, T(1)); });
            inverse_.add(frame(index).dft, borrowed_gains_, hop);
        });
    }

    Rule rule_;
    Spectrum<T> borrowed_gains_;
    InverseStft<T> inverse_;
    std::vector<Frame> waiting_;
    std::uint64_t observed_ = 0;
    std::uint64_t estimated_ = 0;
    std::uint64_t hops_ = 0;
};

}  // namespace blanch::detail
