#pragma once

#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "blanch/train/detail/resynthesis.hpp"

namespace blanch::detail::subbands {

struct GainWeights {
    float spectrum = 0;  ///< Squared error with magnitudes compressed
    float error_db = 0;  ///< The error's power, over the whole run
    /// The mean error power below which there is little more to gain.
    float error_floor = 0;
};

/// Scores the sound that a run's gains give, and differentiates that for each gain. Overlap-add
/// blurs a gain over its neighbours in time and frequency, so the best gains are sharper than those
/// that are best for each bin alone (S. Wisdom and others, ICASSP 2019).
template <Lazy F = float>
class GainLoss {
public:
    explicit GainLoss(const Framing& framing)
        : resynthesis_(framing), bins_(framing.hop_size + 1) {}

    /// `work` has a frame for each of the run's, and holds the gradient until the next call.
    void score(const GainWeights& weights, std::span<const RecordedFrame> run,
               std::span<SplitDft> work) noexcept {
        weights_ = weights;
        run_ = run;
        work_ = work;
        bin_weights_ = bin_weights(bins_, run.size());
        for_each_pack([]<class P>(const RecordedFrame& frame, SplitDft& error, int bin)
                          BLANCH_KERNEL {
                              const P gain = frame.factors.gain.load<P>(bin);
                              (gain * Complex<P>::load(frame.truth.mixture_dft, bin) -
                               Complex<P>::load(frame.truth.signal_dft, bin))
                                  .store(error, bin);
                              return P(0.0F);
                          });
        resynthesis_.apply(work_);
        const float error = error_power() + weights.error_floor;
        error_db_ = 10 * std::log10(error);
        spectrum_ = differentiate(weights.error_db * 10 / (std::numbers::ln10_v<float> * error));
        resynthesis_.apply_transposed(work_);
    }

    [[nodiscard]] float error_db() const noexcept { return error_db_; }
    [[nodiscard]] float total() const noexcept {
        return weights_.spectrum * spectrum_ + weights_.error_db * error_db_;
    }

    /// For the gains' binary log odds.
    template <class P>
    BLANCH_INLINE P gradient(int frame, int bin) const noexcept {
        const RecordedFrame& recorded = run_[to_size(frame)];
        const P gain = recorded.factors.gain.load<P>(bin);
        const P of_gain = dot(Complex<P>::load(work_[to_size(frame)], bin),
                              Complex<P>::load(recorded.truth.mixture_dft, bin));
        return of_gain * gain * (1.0F - gain) * std::numbers::ln2_v<float>;
    }

private:
    static constexpr float compression = 0.3F;
    static constexpr float phase_share = 0.35F;
    static constexpr float least_power = 2e-7F;

    template <class P>
    struct Complex {
        P real;
        P imaginary;

        BLANCH_INLINE static Complex load(const SplitDft& dft, int bin) noexcept {
            return {dft.real.load<P>(bin), dft.imaginary.load<P>(bin)};
        }
        BLANCH_INLINE void store(SplitDft& dft, int bin) const noexcept {
            dft.real.store(bin, real);
            dft.imaginary.store(bin, imaginary);
        }
        BLANCH_INLINE friend Complex operator+(const Complex& a, const Complex& b) noexcept {
            return {a.real + b.real, a.imaginary + b.imaginary};
        }
        BLANCH_INLINE friend Complex operator-(const Complex& a, const Complex& b) noexcept {
            return {a.real - b.real, a.imaginary - b.imaginary};
        }
        BLANCH_INLINE friend Complex operator*(const P& factor, const Complex& a) noexcept {
            return {factor * a.real, factor * a.imaginary};
        }
        BLANCH_INLINE friend P dot(const Complex& a, const Complex& b) noexcept {
            return a.real * b.real + a.imaginary * b.imaginary;
        }
    };

    /// Runs `body<P>(frame, its work, bin)` on the whole run, and returns the mean of its results.
    template <class Body>
    float for_each_pack(const Body& body) noexcept {
        return vectorised<float>([&]<class P>() BLANCH_KERNEL {
            P total = 0.0F;
            for (std::size_t frame = 0; frame < run_.size(); ++frame) {
                for (int bin = 0; bin < bins_; bin += P::lanes) {
                    total = total + bin_weights_.load<P>(bin) *
                                        body.template operator()<P>(run_[frame], work_[frame], bin);
                }
            }
            return sum(total);
        });
    }

    float error_power() noexcept {
        return for_each_pack([]<class P>(const RecordedFrame& /*frame*/, SplitDft& work, int bin)
                                 BLANCH_KERNEL {
                                     const auto error = Complex<P>::load(work, bin);
                                     return dot(error, error);
                                 });
    }

    /// The magnitude to the power `compression`.
    template <class P>
    BLANCH_INLINE static P compressed(const P& power) noexcept {
        return exp2<5>(0.5F * compression * log2<3>(power));
    }

    /// Replaces each error by its gradient, and returns the loss of S. Braun and I. Tashev, on
    /// compressed magnitudes and compressed complex spectra.
    float differentiate(float of_error_power) noexcept {
        return for_each_pack([=, this]<class P>(const RecordedFrame& frame, SplitDft& work,
                                                int bin) BLANCH_KERNEL {
            const auto error = Complex<P>::load(work, bin);
            const auto signal = Complex<P>::load(frame.truth.signal_dft, bin);
            const auto result = signal + error;
            const P power = dot(result, result) + least_power;
            const P wanted_power = dot(signal, signal) + least_power;
            const P size = compressed(power);
            const P wanted = compressed(wanted_power);
            const P per_sizes = 1.0F / sqrt(power * wanted_power);
            const P cosine = (dot(result, signal) + least_power) * per_sizes;
            const P target = wanted * (1 - phase_share + phase_share * cosine);
            const P of_cosine = (-phase_share * weights_.spectrum) * size * wanted;
            const P radial =
                ((compression * weights_.spectrum) * (size - target) * size - of_cosine * cosine) /
                power;
            (2.0F * bin_weights_.load<P>(bin) *
             (radial * result + of_cosine * per_sizes * signal + P(of_error_power) * error))
                .store(work, bin);
            return size * (size - 2.0F * target) + wanted * wanted;
        });
    }

    Bins bin_weights_{};
    Resynthesis<F> resynthesis_;
    std::span<const RecordedFrame> run_;
    std::span<SplitDft> work_;
    GainWeights weights_;
    int bins_;
    float error_db_ = 0;
    float spectrum_ = 0;
};

}  // namespace blanch::detail::subbands
