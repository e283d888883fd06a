#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "blanch/noise/detail/print_gain_rule.hpp"

namespace blanch::detail {

/// A gain for any signal in a known noise: a Wiener gain whose log SNR is a fitted, piecewise
/// linear function of the `PrintMeasures`. tools/print_gain fits it.
template <Lazy F = float>
class PrintGain {
public:
    /// The weights must outlive it.
    PrintGain(const NoisePrint& print, const Spectrum<F>& mean_psd, print_gain::Weights weights)
        : measures_(print, mean_psd), weights_(weights.data()), bins_(mean_psd.size()) {}

    /// As for `PrintMeasures`.
    void update(const float* power, const float* noise, float level) noexcept {
        using namespace print_gain;
        measures_.update(power, noise, level);
        const Layer<float> biases = share_of_frame();
        vectorised<float>([&]<class P>() BLANCH_KERNEL {
            for (Index k = 0; k < bins_; k += P::lanes) {
                const P most = measures_.template may_hold_signal<P>(k);
                if (sum(most) == 0) {
                    most.store(gain_.data() + k);
                    continue;
                }
                const Layer<P> first = rectified(measures_.template of_bins<P>(k),
                                                 weights_ + first_layer, biases.data());
                const Layer<P> second =
                    rectified(first, weights_ + second_layer, weights_ + last_layer - units);
                P log_snr = weights_[weight_count - 1];
                BLANCH_UNROLL
                for (std::size_t i = 0; i < units; ++i) {
                    log_snr = multiply_add(second[i], weights_[last_layer + i], log_snr);
                }
                const P wiener = 1.0F / (1.0F + exp<6>(smaller(0.0F - log_snr, 20.0F)));
                smaller(larger(gated(wiener), 0.0F), most).store(gain_.data() + k);
            }
        });
        close_in_noise_alone();
    }

    [[nodiscard]] std::span<const float> gain() const noexcept {
        return {gain_.data(), to_size(bins_)};
    }
    [[nodiscard]] std::span<const float> presence() const noexcept {
        return {presence_.data(), to_size(bins_)};
    }

    void reset() noexcept {
        measures_.reset();
        evidence_ = 0;
    }

private:
    template <class Value>
    using Layer = std::array<Value, print_gain::units>;

    // Noise alone opens a bin a little now and then. Under a signal nobody hears that, but in a
    // pause it is a musical tone.
    void close_in_noise_alone() noexcept {
        constexpr float most_by_chance = 0.7F;
        float* gains = gain_.data();
        evidence_ =
            0.9F * evidence_ + sum_over_packs<float>(bins_, [=]<class P>(Index k) BLANCH_KERNEL {
                return P::load(gains + k) * P::load(gains + k);
            });
        evidence_ = std::clamp(evidence_, 1e-6F, 10 * most_by_chance);
        const float opening = std::clamp(evidence_ / most_by_chance - 1, 0.0F, 1.0F);
        for_each_pack<float>(bins_,
                             [=, presence = presence_.data()]<class P>(Index k) BLANCH_KERNEL {
                                 const P gain = opening * P::load(gains + k);
                                 const P loss = 1.0F - gain;
                                 gain.store(gains + k);
                                 (gain * gain / (gain * gain + loss * loss)).store(presence + k);
                             });
    }

    /// The first layer's biases, with what all bins have in common.
    [[nodiscard]] Layer<float> share_of_frame() const noexcept {
        const float* weight = weights_ + print_gain::first_layer + bin_measures * print_gain::units;
        Layer<float> sums{};
        for (const float measure : measures_.of_frame()) {
            for (float& sum : sums) sum += measure * *weight++;
        }
        for (float& sum : sums) sum += *weight++;
        return sums;
    }

    template <class P, std::size_t Inputs>
    BLANCH_INLINE static Layer<P> rectified(const std::array<P, Inputs>& inputs,
                                            const float* weights, const float* biases) noexcept {
        constexpr std::size_t units = print_gain::units;
        constexpr std::size_t at_once = units / 2;  // Their sums stay in registers.
        Layer<P> outputs;
        for (std::size_t first = 0; first < units; first += at_once) {
            std::array<P, at_once> sums;
            BLANCH_UNROLL
            for (std::size_t i = 0; i < at_once; ++i) sums[i] = biases[first + i];
            for (std::size_t input = 0; input < Inputs; ++input) {
                BLANCH_UNROLL
                for (std::size_t i = 0; i < at_once; ++i) {
                    sums[i] =
                        multiply_add(inputs[input], weights[input * units + first + i], sums[i]);
                }
            }
            BLANCH_UNROLL
            for (std::size_t i = 0; i < at_once; ++i) outputs[first + i] = larger(sums[i], 0.0F);
        }
        return outputs;
    }

    PrintMeasures<F> measures_;
    const float* weights_;
    Index bins_;
    float evidence_ = 0;  // Squared gains, summed over the bins and the last ten frames or so
    BinArray<float> gain_{bins_};
    BinArray<float> presence_{bins_};
};

}  // namespace blanch::detail
