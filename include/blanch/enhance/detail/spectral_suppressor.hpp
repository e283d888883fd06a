#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "blanch/enhance/detail/frame_gain.hpp"
#include "blanch/spectral/inverse_stft.hpp"
#include "blanch/stream/hop_processor.hpp"

namespace blanch::detail {

/// The `HopProcessor` stage that holds each frame until its noise is known, applies one gain to all
/// its channels and adds the frames up again.
template <Sample T>
class SpectralSuppressor {
public:
    static constexpr int extra_hops = 0;

    SpectralSuppressor(const Framing& framing, int delay_frames, const EnhancerConfig& config)
        : gain_(framing, config),
          borrowed_gains_(framing.bins()),
          inverses_(to_size(config.channels), InverseStft<T>(framing)),
          waiting_(to_size(delay_frames + 2),
                   {std::vector(inverses_.size(), Dft(to_size(framing.bins()))),
                    Spectrum<T>::Zero(framing.bins())}) {}

    void observe(const LinkedStft<T>& stft) noexcept {
        Frame& slot = waiting_[observed_++ % waiting_.size()];
        for (std::size_t channel = 0; channel < slot.dfts.size(); ++channel) {
            copy_span(stft.frame(channel).dft(), slot.dfts[channel].data());
        }
        copy_span(as_span(stft.periodogram()), slot.periodogram.data());
    }

    void estimate(const NoiseEstimate<T>& noise) noexcept {
        gain_.update(frame(++estimated_).periodogram, noise);
    }

    void rewrite(std::span<const std::span<T>> hops) noexcept {
        if (hops_ == 0) add(0, hops);
        add(++hops_, hops);
    }

    void set_max_attenuation_db(double attenuation_db) noexcept {
        gain_.set_max_attenuation_db(attenuation_db);
    }

    void reset() noexcept {
        gain_.reset();
        for (InverseStft<T>& inverse : inverses_) inverse.reset();
        observed_ = estimated_ = hops_ = 0;
    }

private:
    using Dft = AlignedVector<std::complex<T>>;

    struct Frame {
        std::vector<Dft> dfts;
        Spectrum<T> periodogram;
    };

    // Counted from the frame that ends with the first hop.
    [[nodiscard]] const Frame& frame(std::uint64_t index) const noexcept {
        return waiting_[index % waiting_.size()];
    }

    // A frame that reaches past an end of the signal borrows its neighbour's gains. OM-LSA's are
    // huge in empty bins, which the signal's abrupt edge fills.
    const Spectrum<T>& gains_for(std::uint64_t index) noexcept {
        if (index == estimated_) return gain_.gains();
        std::ranges::transform(as_span(gain_.gains()), borrowed_gains_.data(),
                               [](T gain) { return (std::min)(gain, T(1)); });
        return borrowed_gains_;
    }

    void add(std::uint64_t index, std::span<const std::span<T>> hops) noexcept {
        const Spectrum<T>& gains = gains_for(index);
        for (std::size_t channel = 0; channel < hops.size(); ++channel) {
            inverses_[channel].add(frame(index).dfts[channel], gains, hops[channel]);
        }
    }

    FrameGain<T> gain_;
    Spectrum<T> borrowed_gains_;
    std::vector<InverseStft<T>> inverses_;
    std::vector<Frame> waiting_;
    std::uint64_t observed_ = 0;
    std::uint64_t estimated_ = 0;
    std::uint64_t hops_ = 0;
};

}  // namespace blanch::detail
