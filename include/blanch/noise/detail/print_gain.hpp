#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "blanch/combiner/detail/network.hpp"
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
        measures_.update(power, noise, level);
        add_frame_to_biases();
        // Nyquist follows its neighbour, since it would mostly take a batch for itself.
        const Index nyquist = bins_ - 1;
        for (Index next = 0; next < nyquist;) {
            const Batch batch = gather(next, nyquist);
            if (batch.count == 0) continue;
            network::forward<batch_bins>(shape_, bin_weights_.data(), table_, layers_);
            lower_gains(batch);
        }
        gain_.data()[nyquist] = gain_.data()[nyquist - 1];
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
    /// The layers take their inputs in fours. The rows beyond the measures stay zero.
    static constexpr int input_rows = (bin_measures + 3) / 4 * 4;
    static constexpr std::size_t first_biases = std::size_t{input_rows} * print_gain::units;
    static constexpr Index batch_bins = Index{3} * network::band_group;

    /// The packs of bins that are in the table, each by its first.
    struct Batch {
        std::array<Index, batch_bins> places;
        std::size_t count = 0;
    };

    /// The two layers of rectified sums, with bins for bands.
    static network::Shape shape() {
        constexpr int units = print_gain::units;
        constexpr float unbounded = 1e30F;
        network::Shape net{.bands = batch_bins, .rows = input_rows + 2 * units};
        net.outputs = input_rows + units;
        net.add_dense(0, input_rows, input_rows, units, 0, unbounded);
        net.add_dense(input_rows, units, net.outputs, units, 0, unbounded);
        return net;
    }

    /// The weights of `shape`, rounded so that its layers can run in 16 bits.
    static std::vector<float> bin_weights_of(const float* weights) {
        using namespace print_gain;
        std::vector<float> all(weights + first_layer, weights + first_layer + bin_measures * units);
        all.resize(first_biases + units);
        all.insert(all.end(), weights + second_layer, weights + last_layer);
        network::round_to_steps(all);
        return all;
    }

    /// Fills the table with the next packs that may hold a signal, and gives each bin that it
    /// passes its highest possible gain.
    Batch gather(Index& next, Index end) noexcept {
        Batch batch;
        vectorised<float>([&, end, rows = table_.row(0)]<class P>() BLANCH_KERNEL {
            Index k = next;
            for (; k < end && batch.count < batch_bins / P::lanes; k += P::lanes) {
                const P most = measures_.template may_hold_signal<P>(k);
                most.store(gain_.data() + k);
                if (sum(most) == 0) continue;
                const auto values = measures_.template of_bins<P>(k);
                BLANCH_UNROLL
                for (std::size_t i = 0; i < bin_measures; ++i) {
                    values[i].store(rows + i * batch_bins + batch.count * P::lanes);
                }
                batch.places[batch.count++] = k;
            }
            next = k;
        });
        return batch;
    }

    void lower_gains(const Batch& batch) noexcept {
        using namespace print_gain;
        vectorised<float>([&, rows = table_.row(shape_.outputs)]<class P>() BLANCH_KERNEL {
            for (std::size_t pack = 0; pack < batch.count; ++pack) {
                std::array<P, 4> sums{weights_[weight_count - 1], 0.0F, 0.0F, 0.0F};
                BLANCH_UNROLL
                for (std::size_t i = 0; i < units; ++i) {
                    sums[i % 4] = multiply_add(P::load(rows + i * batch_bins + pack * P::lanes),
                                               weights_[last_layer + i], sums[i % 4]);
                }
                const P log_snr = (sums[0] + sums[1]) + (sums[2] + sums[3]);
                const P wiener = 1.0F / (1.0F + exp<6>(smaller(0.0F - log_snr, 20.0F)));
                float* gains = gain_.data() + batch.places[pack];
                smaller(larger(gated(wiener), 0.0F), P::load(gains)).store(gains);
            }
        });
    }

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

    /// What all bins have in common goes into the first layer's biases.
    void add_frame_to_biases() noexcept {
        constexpr Index units = print_gain::units;
        const float* weights = weights_ + print_gain::first_layer + bin_measures * units;
        vectorised<float>([&, weights]<class P>() BLANCH_KERNEL {
            for (Index i = 0; i < units; i += P::lanes) {
                const auto run = [=](std::size_t input) BLANCH_KERNEL {
                    return P::load_up_to(weights + input * units + i, units - i);
                };
                P total = run(frame_measures);
                BLANCH_UNROLL
                for (std::size_t input = 0; input < frame_measures; ++input) {
                    total = multiply_add(run(input), measures_.of_frame()[input], total);
                }
                total.store_up_to(bin_weights_.data() + first_biases + i, units - i);
            }
        });
    }

    PrintMeasures<F> measures_;
    const float* weights_;
    network::Shape shape_ = shape();
    std::vector<float> bin_weights_ = bin_weights_of(weights_);
    std::vector<network::ShortLayer> layers_ = network::short_layers(shape_, bin_weights_);
    network::Table table_{shape_};
    Index bins_;
    float evidence_ = 0;  // Squared gains, summed over the bins and the last ten frames or so
    BinArray<float> gain_{bins_};
    BinArray<float> presence_{bins_};
};

}  // namespace blanch::detail
