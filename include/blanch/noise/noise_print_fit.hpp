#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "blanch/core/detail/columns.hpp"
#include "blanch/models/noise_print.hpp"
#include "blanch/nmf/frame_nmf.hpp"
#include "blanch/simd/bin_array.hpp"
#include "blanch/spectral/detail/periodogram_floor.hpp"
#include "blanch/spectral/regrid.hpp"

namespace blanch {

/// Finds a learnt noise in each frame, whatever else the frame holds. It fits the print's atoms
/// robustly, each held near its usual strength as firmly as it was steady in the sample, beside
/// signal atoms that remember what lately stood clear of the noise. Only the constructor allocates.
class NoisePrintFit {
public:
    NoisePrintFit(const NoisePrint& print, const Framing& framing)
        : NoisePrintFit(print, mapped(print, framing)) {}

    /// The noise PSD of the frame with this periodogram, which must be finite.
    const Spectrum<float>& update(const float* periodogram) noexcept {
        detail::for_each_pack<float>(
            bins_, [periodogram, scale = per_mean_.data(), out = relative_.data()]<class P>(Index k)
                       BLANCH_KERNEL {
                           const P ratio = P::load(periodogram + k) * P::load(scale + k);
                           smaller(larger(ratio, least_ratio), 1 / least_ratio).store(out + k);
                       });
        const float level = std::exp(log_level_);
        expected_.noalias() = succession_ * last_;
        strengths_.head(noise_atoms_) = level * expected_;
        strengths_.tail(signal_atoms).setConstant(older_strength);
        strengths_[newest_atom()] = newest_strength;
        nmf_.solve_robust(detail::as_span(relative_), detail::as_span(strengths_),
                          detail::as_span(shapes_), updates);
        nmf_.reconstruct(detail::as_span(strengths_), 0, noise_atoms_, detail::as_span(noise_));
        last_.head(noise_atoms_) = strengths_.head(noise_atoms_) / level;
        follow_level();
        remember_signal();
        return noise_;
    }

    [[nodiscard]] const Spectrum<float>& noise_psd() const noexcept { return noise_; }

    void reset() noexcept {
        log_level_ = 0;
        frame_ = 0;
        noise_ = mean_;
        last_.setOnes();
        signal_.setConstant(least_ratio);
        for (Index atom = noise_atoms_; atom < nmf_.atoms(); ++atom) {
            nmf_.set_atom(atom, detail::as_span(signal_));
        }
    }

private:
    static constexpr Index signal_atoms = 8;
    static constexpr Index hold = 6;
    static constexpr int updates = 6;
    static constexpr float loose = 0.005F;
    static constexpr float signal_shape = 0.04F;
    static constexpr float firm = 4.5F;
    static constexpr float steady_firm = 8;
    static constexpr float older_strength = 0.5F;
    static constexpr float newest_strength = 2.5F;
    static constexpr float margin = 5;
    static constexpr float memory = 0.95F;
    static constexpr float step = 0.6F;
    static constexpr float leak = 0.03F;
    static constexpr float lowest = 1.4F;
    static constexpr float highest = 3;
    static constexpr float trust = 0.35F;
    /// The share of Gaussian noise that the robust fit finds, beside the signal atoms.
    static constexpr float bias = 0.6F;
    static constexpr float least_ratio = 1e-6F;

    NoisePrintFit(const NoisePrint& print, const Matrix<float>& spectra)
        : bins_(spectra.rows()),
          noise_atoms_(spectra.cols()),
          mean_(spectra.rowwise().sum()),
          per_mean_(1 / (bias * mean_)),
          nmf_(dictionary(spectra, mean_)) {
        const auto unrest = static_cast<float>(print.unrest);
        succession_ = trust * unrest * print.succession;
        succession_.col(noise_atoms_).array() += 1 - trust * unrest;
        const float firmness = std::lerp(steady_firm, firm, unrest);
        std::ranges::transform(print.steadiness, shapes_.data(),
                               [=](float steadiness) { return loose + firmness * steadiness; });
        reset();
    }

    // Beyond the print's band, its highest bin stands in.
    static Matrix<float> mapped(const NoisePrint& print, const Framing& framing) {
        detail::Checks().also(framing.problem()).also(print.problem()).enforce();
        const Basis& basis = print.spectra;
        Matrix<float> spectra(framing.bins(), basis.atoms.cols());
        for (Index atom = 0; atom < spectra.cols(); ++atom) {
            regrid<float, float>(detail::column_span(basis.atoms, atom),
                                 framing.bin_width_hz() / basis.bin_width_hz(),
                                 detail::column_span(spectra, atom));
        }
        return spectra.cwiseMax(detail::PeriodogramFloor<float>::least_power);
    }

    static Matrix<float> dictionary(const Matrix<float>& spectra, const Spectrum<float>& mean) {
        Matrix<float> atoms = Matrix<float>::Ones(spectra.rows(), spectra.cols() + signal_atoms);
        atoms.leftCols(spectra.cols()) = spectra.array().colwise() / mean;
        return atoms;
    }

    [[nodiscard]] Index newest_atom() const noexcept { return noise_atoms_ + frame_ / hold; }

    // The level follows the pull on the noise's priors, and leaks back to the sample's.
    void follow_level() noexcept {
        const auto surprise = last_.head(noise_atoms_).array() / expected_.array() - 1;
        const float pull =
            (shapes_.head(noise_atoms_).array() * surprise).sum() / static_cast<float>(bins_);
        log_level_ = std::clamp((1 - leak) * log_level_ + step * pull, -lowest, highest);
    }

    // Also takes the noise back to the periodogram's scale.
    void remember_signal() noexcept {
        float* excess = excess_.data();
        detail::for_each_pack<float>(
            bins_, [excess, power = relative_.data(), noise = noise_.data(),
                    mean = mean_.data()]<class P>(Index k) BLANCH_KERNEL {
                const P fitted = P::load(noise + k);
                larger(P::load(power + k) - margin * fitted, least_ratio).store(excess + k);
                (fitted * P::load(mean + k)).store(noise + k);
            });
        detail::for_each_pack<float>(
            bins_, [excess, signal = signal_.data()]<class P>(Index k) BLANCH_KERNEL {
                detail::blend(P(memory), P::load(signal + k), detail::load_smoothed<P>(excess + k))
                    .store(signal + k);
            });
        frame_ = (frame_ + 1) % (signal_atoms * hold);
        nmf_.set_atom(newest_atom(), detail::as_span(signal_));
    }

    Index bins_;
    Index noise_atoms_;
    Spectrum<float> mean_;
    Spectrum<float> per_mean_;
    FrameNmf<float, Divergence::itakura_saito> nmf_;
    Matrix<float> succession_;
    Vector<float> shapes_ = Vector<float>::Constant(nmf_.atoms(), signal_shape);
    Vector<float> strengths_{nmf_.atoms()};
    Vector<float> last_{noise_atoms_ + 1};
    Vector<float> expected_{noise_atoms_};
    Spectrum<float> relative_{bins_};
    Spectrum<float> noise_{bins_};
    Spectrum<float> signal_{bins_};
    detail::BinArray<float> excess_{bins_};
    float log_level_ = 0;
    Index frame_ = 0;
};

}  // namespace blanch
