#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "blanch/core/detail/columns.hpp"
#include "blanch/models/noise_print.hpp"
#include "blanch/nmf/frame_nmf.hpp"
#include "blanch/noise/detail/print_rows.hpp"
#include "blanch/noise/detail/quiet_level.hpp"
#include "blanch/simd/bin_array.hpp"
#include "blanch/spectral/detail/periodogram_floor.hpp"
#include "blanch/spectral/regrid.hpp"

namespace blanch {

/// Finds a learnt noise in each frame, whatever else the frame holds. It fits the print's atoms
/// robustly, each held near its expected strength as firmly as it was steady in the sample, beside
/// signal atoms that remember what lately stood clear of the noise. Only the constructor allocates.
template <detail::Lazy F>
class BasicNoisePrintFit {
public:
    BasicNoisePrintFit(const NoisePrint& print, const Framing& framing)
        : BasicNoisePrintFit(print, framing, mapped(print, framing)) {}

    /// The noise PSD of the frame with this periodogram, which must be finite.
    const Spectrum<F>& update(const float* periodogram) noexcept {
        make_relative(periodogram);
        fit();
        follow_level();
        remember_signal();
        restore_scale();
        return psd_;
    }

    /// The sample's.
    [[nodiscard]] const Spectrum<F>& mean_psd() const noexcept { return mean_; }
    /// The noise's power of late, as a multiple of the sample's.
    [[nodiscard]] float level() const noexcept { return std::exp(log_level_); }

    void reset() noexcept {
        log_level_ = 0;
        frame_ = 0;
        if (quiet_) quiet_->reset();
        last_.setOnes();
        band_power_.setOnes();
        band_noise_.setOnes();
        excess_average_.setZero();
        signal_.setConstant(least_ratio);
        for (Index atom = noise_atoms_; atom < nmf_.atoms(); ++atom) {
            nmf_.set_atom(atom, detail::as_span(signal_));
        }
    }

private:
    // The estimate guides the networks, so these are part of the model format.
    static constexpr int updates = 6;
    /// The share of Gaussian noise that the robust fit finds, beside the signal atoms.
    static constexpr float bias = 0.7F;
    /// The same where a row is the mean of several bins, which has fewer outliers.
    static constexpr float pooled_bias = 0.82F;
    static constexpr float least_ratio = 1e-6F;
    /// Of so many parts of a sample's band, the top one is taken for the slope of its low-pass.
    static constexpr Index edge_parts = 10;

    // A noise atom's prior has its steadiness times a firmness for its shape.
    static constexpr float steady_firmness = 14.0F;
    static constexpr float restless_firmness = 7.0F;
    static constexpr float least_shape = 0.005F;
    static constexpr float trust_in_succession = 0.3F;
    static constexpr float most_strength = 1e4F;

    static constexpr Index signal_atoms = 8;
    static constexpr Index frames_per_signal_atom = 6;
    static constexpr float signal_shape = 0.12F;
    static constexpr float older_strength = 0.7F;
    static constexpr float newest_strength = 7.0F;
    // In multiples of the noise: power above the margin is averaged, less what noise alone leaves.
    static constexpr float margin = 5.0F;
    static constexpr float memory = 0.92F;
    static constexpr float chance_excess = 0.35F;

    static constexpr float steady_step = 0.7F;
    static constexpr float restless_step = 0.5F;
    static constexpr float level_leak = 0.025F;
    static constexpr float widest_log_level = 3;

    static constexpr Index band_rows = 16;
    static constexpr float band_rate = 0.2F;
    static constexpr float headroom = 2.5F;

    BasicNoisePrintFit(const NoisePrint& print, const Framing& framing, const Matrix<F>& spectra)
        : rows_(detail::print_rows::count(spectra.rows())),
          noise_atoms_(spectra.cols()),
          mean_(spectra.rowwise().sum()),
          nmf_(dictionary(spectra, mean_)),
          quiet_level_(static_cast<float>(print.quiet_level.value_or(0))) {
        const auto unrest = static_cast<float>(print.unrest);
        step_ = std::lerp(steady_step, restless_step, unrest);
        succession_ = trust_in_succession * unrest * print.succession;
        succession_.col(noise_atoms_).array() += 1 - trust_in_succession * unrest;
        const float firmness = std::lerp(steady_firmness, restless_firmness, unrest);
        std::ranges::transform(print.steadiness, shapes_.data(), [=](float steadiness) {
            return least_shape + firmness * steadiness;
        });
        if (print.quiet_level) {
            quiet_.emplace(mean_.head(bins_in_band(framing, print.spectra.sample_rate_hz)));
        }
        reset();
    }

    // Beyond its band, a print goes on as it was below the recording's own low-pass.
    static Matrix<F> mapped(const NoisePrint& print, const Framing& framing) {
        detail::Checks().also(framing.problem()).also(print.problem()).enforce();
        const Basis& basis = print.spectra;
        const Index known = bins_in_band(framing, basis.sample_rate_hz);
        const Index edge = known < framing.bins() ? known - known / edge_parts : known;
        Matrix<F> spectra(framing.bins(), basis.atoms.cols());
        for (Index atom = 0; atom < spectra.cols(); ++atom) {
            regrid<F, F>(detail::column_span(basis.atoms, atom),
                         framing.bin_width_hz() / basis.bin_width_hz(),
                         detail::column_span(spectra, atom));
            auto values = spectra.col(atom);
            values.tail(values.size() - edge)
                .setConstant(values.head(edge).tail(1 + edge / edge_parts).mean());
        }
        return spectra.cwiseMax(detail::PeriodogramFloor<float>::least_power).cwiseMin(1e22F);
    }

    static Matrix<F> dictionary(const Matrix<F>& spectra, const Spectrum<F>& mean) {
        Matrix<F> atoms = Matrix<F>::Ones(detail::print_rows::count(spectra.rows()),
                                          spectra.cols() + signal_atoms);
        for (Index atom = 0; atom < spectra.cols(); ++atom) {
            const Spectrum<F> relative = spectra.col(atom).array() / mean;
            detail::print_rows::pool(detail::as_span(relative), detail::column_span(atoms, atom));
        }
        return atoms;
    }

    [[nodiscard]] Index newest_atom() const noexcept {
        return noise_atoms_ + frame_ / frames_per_signal_atom;
    }

    // The last band takes the rows that are left over.
    [[nodiscard]] auto band_of(Spectrum<F>& values, Index band) const noexcept {
        const Index first = band * band_rows;
        return values.segment(first, band + 1 < scales_.size() ? band_rows : rows_ - first);
    }

    // Divides by the mean PSD, lowered in bands that lack so much power: there the stream is
    // band-limited, and the misfit would drag the noise down in all the others.
    void make_relative(const float* periodogram) noexcept {
        const float base =
            quiet_
                ? std::exp2(std::clamp(quiet_->update(periodogram) - quiet_level_, -100.0F, 100.0F))
                : 1;
        detail::for_each_pack<float>(
            mean_.size(), [periodogram, base, mean = mean_.data(),
                           out = psd_.data()]<class P>(Index k) BLANCH_KERNEL {
                const P ratio = P::load(periodogram + k) / larger(base * P::load(mean + k), 1e-37F);
                smaller(larger(ratio, least_ratio), 1 / least_ratio).store(out + k);
            });
        detail::print_rows::pool(detail::as_span(psd_), detail::as_span(relative_),
                                 bias / pooled_bias);
        for (Index band = 0; band < scales_.size(); ++band) {
            auto values = band_of(relative_, band);
            band_power_[band] += band_rate * (values.mean() - band_power_[band]);
            const float scale = (std::min)(headroom * band_power_[band] / band_noise_[band], 1.0F);
            values *= 1 / (bias * scale);
            scales_[band] = base * scale;
        }
    }

    void fit() noexcept {
        const float usual = level();
        expected_.noalias() = succession_ * last_;
        strengths_.head(noise_atoms_) = usual * expected_;
        strengths_.tail(signal_atoms).setConstant(older_strength);
        strengths_[newest_atom()] = newest_strength;
        nmf_.solve_robust(detail::as_span(relative_), detail::as_span(strengths_),
                          detail::as_span(shapes_), updates);
        nmf_.reconstruct(detail::as_span(strengths_), 0, noise_atoms_, detail::as_span(noise_));
        last_.head(noise_atoms_) = (strengths_.head(noise_atoms_) / usual).cwiseMin(most_strength);
    }

    // The level follows the pull on the noise's priors, and leaks back to the sample's.
    void follow_level() noexcept {
        const auto surprise = last_.head(noise_atoms_).array() / expected_.array() - 1;
        const float pull =
            (shapes_.head(noise_atoms_).array() * surprise).sum() / static_cast<float>(rows_);
        log_level_ = std::clamp((1 - level_leak) * log_level_ + step_ * pull, -widest_log_level,
                                widest_log_level);
    }

    void remember_signal() noexcept {
        float* excess = excess_.data();
        const float* noise = noise_.data();
        detail::for_each_pack<float>(rows_, [=, power = relative_.data()]<class P>(
                                                Index k) BLANCH_KERNEL {
            larger(P::load(power + k) - margin * P::load(noise + k), least_ratio).store(excess + k);
        });
        detail::for_each_pack<float>(
            rows_, [=, average = excess_average_.data(),
                    signal = signal_.data()]<class P>(Index k) BLANCH_KERNEL {
                const P value = detail::blend(P(memory), P::load(average + k),
                                              detail::load_smoothed<P>(excess + k));
                value.store(average + k);
                larger(value - chance_excess * P::load(noise + k), least_ratio).store(signal + k);
            });
        frame_ = (frame_ + 1) % (signal_atoms * frames_per_signal_atom);
        nmf_.set_atom(newest_atom(), detail::as_span(signal_));
    }

    void restore_scale() noexcept {
        for (Index band = 0; band < scales_.size(); ++band) {
            auto values = band_of(noise_, band);
            band_noise_[band] += band_rate * (values.mean() + least_ratio - band_noise_[band]);
            values *= scales_[band];
        }
        detail::print_rows::spread(detail::as_span(noise_), detail::as_span(psd_));
        detail::for_each_pack<float>(
            mean_.size(), [psd = psd_.data(), mean = mean_.data()]<class P>(Index k) BLANCH_KERNEL {
                (P::load(psd + k) * P::load(mean + k)).store(psd + k);
            });
    }

    Index rows_;
    Index noise_atoms_;
    Spectrum<F> mean_;
    FrameNmf<F, Divergence::itakura_saito> nmf_;
    float quiet_level_;
    std::optional<detail::QuietLevel<F>> quiet_;  // Only for a print whose level is free
    float step_ = 0;
    Matrix<F> succession_;
    Vector<F> shapes_ = Vector<F>::Constant(nmf_.atoms(), signal_shape);
    Vector<F> strengths_{nmf_.atoms()};
    Vector<F> last_{noise_atoms_ + 1};
    Vector<F> expected_{noise_atoms_};
    Spectrum<F> scales_{(std::max<Index>)(rows_ / band_rows, 1)};
    Spectrum<F> band_power_{scales_.size()};
    Spectrum<F> band_noise_{scales_.size()};
    Spectrum<F> relative_{rows_};
    Spectrum<F> noise_{rows_};
    Spectrum<F> excess_average_{rows_};
    Spectrum<F> signal_{rows_};
    detail::BinArray<float> excess_{rows_};
    Spectrum<F> psd_{mean_.size()};  // Of each bin, where the others are of each row
    float log_level_ = 0;
    Index frame_ = 0;
};

using NoisePrintFit = BasicNoisePrintFit<float>;

}  // namespace blanch
