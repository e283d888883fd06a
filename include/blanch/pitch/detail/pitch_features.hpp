#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include "blanch/pitch/detail/lone_line.hpp"
#include "blanch/pitch/detail/low_band_evidence.hpp"
#include "blanch/pitch/detail/partial_history.hpp"
#include "blanch/pitch/detail/recent_floor.hpp"
#include "blanch/pitch/detail/scale_cepstrum.hpp"
#include "blanch/pitch/detail/scale_spectrum.hpp"
#include "blanch/pitch/detail/voice_memory.hpp"
#include "blanch/simd/sums.hpp"

namespace blanch::detail {

/// Describes every pitch of a frame to the scorer. Levels enter only as ratios. The scorer's
/// weights depend on all of this: after a change, train them again.
class PitchFeatures {
public:
    static constexpr int rows = 60;
    /// The samples that `update` takes, and how many hops of them lie after the frame's time.
    static constexpr int span = 768;
    static constexpr int delay_frames = 4;

    /// Writes `rows` rows of the scale's size. False, and they are zero, if the frame is silent.
    bool update(std::span<const float, span> whitened, std::span<const float, span> plain,
                float* out) noexcept {
        constexpr int centre = span - delay_frames * pitch_hop;
        constexpr int last_hop = centre + (LowBandEvidence::delay_frames - 1) * pitch_hop;
        if (!evidence_.update(whitened.subspan(last_hop, pitch_hop))) {
            spectral_floor_.reset();
            energy_floor_.reset();
            history_.reset();
            std::fill_n(out, rows * pitch_scale::size, 0.0F);
            return false;
        }
        short_.analyse(whitened.subspan(centre - short_frame / 2, short_frame));
        long_.analyse(plain);
        line_.update(long_.levels());
        brief_.analyse(plain.subspan(centre - brief_frame / 2, brief_frame));
        energies_ = {evidence_.energy(),
                     power_about_mean(plain.subspan(centre - level_frame / 2, level_frame))};

        write_evidence(out);
        write_spectra(out);
        write_history(out);
        write_cepstrum(out);
        write_context(out);
        return true;
    }

    /// Tells it what the frame of the last update seems to have held.
    void learn(int point, double probability) noexcept {
        voice_.learn(point, probability, energies_);
    }

    void reset() noexcept {
        evidence_.reset();
        spectral_floor_.reset();
        energy_floor_.reset();
        history_.reset();
        voice_.reset();
        line_.reset();
        means_ = {};
        lasting_odds_ = {};
        heard_frames_ = mean_clarity_ = 0;
        clarity_ = 0;
        faint_vowel_frames_ = 0;
        cepstrum_is_due_ = true;
    }

    /// The point of a sine in the last frame, if nothing says that it is background.
    [[nodiscard]] std::optional<int> lone_tone() const noexcept {
        const bool is_foreground =
            !sample_ && 2 * energies_.plain > (std::max)(voice_.energies().plain, means_.plain);
        return is_foreground ? line_.point() : std::nullopt;
    }

    /// Whether the last frame has a clear pitch, and neither its harmonics nor the loudest line
    /// are louder than in the sample.
    [[nodiscard]] bool is_sampled_tone() const noexcept {
        // A line stands 5 dB higher in the long frame than in the sample's.
        constexpr float most_excess = 2.6F;
        if (!sample_ || clarity_ < 1) return false;
        const pitch_scale::Row& odds = evidence_.log_odds();
        const Index point = std::ranges::max_element(odds) - odds.begin();
        Index loudest = 0;
        long_.levels().maxCoeff(&loudest);
        const auto is_sampled = [&](Index at) {
            return long_.levels()[at] - (*sample_)[at] < most_excess;
        };
        return is_sampled(loudest) && std::ranges::all_of(steps_to(1, 2, 3), [&](int step) {
                   return is_sampled(point + step);
               });
    }

    /// What the user has shown to be noise, which `reset` keeps.
    void set_noise_sample(const std::optional<ScaleSpectrum::Levels>& levels) noexcept {
        sample_ = levels;
    }

private:
    using Levels = ScaleSpectrum::Levels;

    static constexpr int short_frame = 384;
    static constexpr int brief_frame = 176;
    static constexpr int level_frame = 256;
    static constexpr double level_memory_frames = 200;
    static constexpr int below_1_khz = 104;  // Points of a spectrum
    static constexpr int above_130_hz = 96;
    /// 50 dB, in binary orders of power.
    static constexpr float depth = 16.6F;
    /// Zeros on either side of a curve, for the multiples that fall off the scale.
    static constexpr int margin = 48;

    template <class... Multiple>
    static std::array<int, sizeof...(Multiple)> steps_to(Multiple... multiples) noexcept {
        return {pitch_scale::steps_to(multiples)...};
    }

    static double power_about_mean(std::span<const float> samples) noexcept {
        const auto count = static_cast<double>(samples.size());
        const double mean = mean_of(samples);
        return (std::max)(energy_of(samples) / count - mean * mean, 0.0);
    }

    /// Each `write_` member moves `out` on. This one takes the packs from `pack_at(row, point)`.
    template <class PackAt>
    static void write_rows(std::size_t count, float*& out, const PackAt& pack_at) noexcept {
        vectorised<float>([=, first = out]<class P>() BLANCH_KERNEL {
            for (std::size_t row = 0; row < count; ++row) {
                for (int i = 0; i < pitch_scale::size; i += P::lanes) {
                    pack_at.template operator()<P>(row, i).store(first + row * pitch_scale::size +
                                                                 i);
                }
            }
        });
        out += count * pitch_scale::size;
    }

    /// A row for each of these steps along `curve_`.
    void write_along_curve(std::span<const int> steps, float*& out) const noexcept {
        write_rows(steps.size(), out,
                   [steps, curve = &curve_[margin]]<class P>(std::size_t row, int i)
                       BLANCH_KERNEL { return P::load(curve + steps[row] + i); });
    }

    /// For a whole number of packs.
    template <class Formula>
    static void map_to(const float* values, int count, float* out,
                       const Formula& formula) noexcept {
        vectorised<float>([=]<class P>() BLANCH_KERNEL {
            for (int i = 0; i < count; i += P::lanes) formula(P::load(values + i)).store(out + i);
        });
    }

    void write_evidence(float*& out) noexcept {
        const float* odds = evidence_.log_odds().data();
        const float best = Spectrum<float>::Map(odds, pitch_scale::size).maxCoeff();
        const auto compressed = []<class P>(const P& x)
                                    BLANCH_KERNEL { return 0.3F * sqrt(larger(x + 8.0F, 0.0F)); };
        pitch_scale::for_each_pack(
            [odds, lasting = lasting_odds_.data()]<class P>(Index i) BLANCH_KERNEL {
                const P bounded = smaller(larger(P::load(odds + i), -5.0F), 10.0F);
                multiply_add(bounded - P::load(lasting + i), 0.07F, P::load(lasting + i))
                    .store(lasting + i);
            });
        curve_ = {};
        map_to(odds, pitch_scale::size, &curve_[margin], compressed);
        write_along_curve(evidence_steps_, out);
        map_to(odds, pitch_scale::size, out, [=]<class P>(const P& x) BLANCH_KERNEL {
            return 2.0F / (1.0F + 0.2F * (best - x));
        });
        out += pitch_scale::size;
        map_to(lasting_odds_.data(), pitch_scale::size, out,
               []<class P>(const P& x) BLANCH_KERNEL { return 0.2F * x; });
        out += pitch_scale::size;
        clarity_ = compressed(Pack<float, 1>(best)).value - 1;
    }

    void write_spectra(float*& out) noexcept {
        float* curve = &curve_[margin];
        // Whitened noise is level, so the usual level stands for it.
        const Levels& whitened = short_.levels();
        const float usual =
            whitened.tail<above_130_hz>().cwiseMax(whitened.maxCoeff() - depth).mean();
        map_to(whitened.data(), ScaleSpectrum::points, curve,
               [=]<class P>(const P& x)
                   BLANCH_KERNEL { return 0.3F * log2<2>(1.0F + exp2<4>(x - usual)); });
        write_along_curve(whitened_steps_, out);

        const Levels& plain = long_.levels();
        const auto under_peak = [least = plain.maxCoeff() - depth]<class P>(const P& x)
                                    BLANCH_KERNEL { return 0.15F * larger(x - least, 0.0F); };
        map_to(plain.data(), ScaleSpectrum::points, curve, under_peak);
        write_along_curve(plain_steps_, out);
        map_to(brief_.levels().data(), ScaleSpectrum::points, curve, under_peak);
        write_along_curve(brief_steps_, out);

        const Levels floor = spectral_floor_.update(plain);
        const Levels excess = plain - floor.cwiseMax(sample_.value_or(floor));
        map_to(excess.data(), ScaleSpectrum::points, curve, []<class P>(const P& x) BLANCH_KERNEL {
            return 0.2F * smaller(larger(x, -2.0F), 12.0F);
        });
        write_along_curve(excess_steps_, out);
    }

    void write_history(float*& out) noexcept {
        history_.update(long_.levels());
        for (const Levels& changes : {history_.over_mean(), history_.since_onset()}) {
            map_to(changes.data(), ScaleSpectrum::points, &curve_[margin],
                   []<class P>(const P& x)
                       BLANCH_KERNEL { return 1.5F * x / (3.0F + magnitude(x)); });
            write_along_curve(history_steps_, out);
        }
    }

    void write_cepstrum(float*& out) noexcept {
        // Low notes are slow, so it serves two frames.
        if (std::exchange(cepstrum_is_due_, !cepstrum_is_due_)) {
            cepstrum_.analyse(long_.bin_levels(), long_.levels().maxCoeff() - 1.2F * depth);
        }
        curve_ = {};
        std::ranges::copy(cepstrum_.depths(), &curve_[margin]);
        write_along_curve(cepstrum_steps_, out);
    }

    void write_context(float*& out) noexcept {
        map_to(voice_.familiarity().data(), pitch_scale::size, out,
               []<class P>(const P& x) BLANCH_KERNEL { return 2.0F * sqrt(x); });
        out += pitch_scale::size;
        out = std::ranges::copy(positions_, out).out;
        const auto values = describe_frame();
        write_rows(values.size(), out, [&]<class P>(std::size_t row, int /*point*/) BLANCH_KERNEL {
            return P(static_cast<float>(values[row]));
        });
    }

    /// What is the same for every pitch: how loud and clear the frame is, against what came before.
    std::array<double, 13> describe_frame() noexcept {
        heard_frames_ = (std::min)(heard_frames_ + 1, level_memory_frames);
        means_.whitened += (energies_.whitened - means_.whitened) / heard_frames_;
        means_.plain += (energies_.plain - means_.plain) / heard_frames_;
        mean_clarity_ += (clarity_ - mean_clarity_) / heard_frames_;
        const auto against = [](double energy, double other) {
            return other > 0 ? 0.3 * std::log2(std::clamp(energy / other, 1e-3, 1e2)) : 0;
        };
        const auto difference = [](double level, double other) {
            return 0.3 * std::clamp(level - other, -10.0, 10.0);
        };
        const auto level_of = [](double energy) {
            return static_cast<float>(std::log2((std::max)(energy, 1e-60)));
        };
        const auto floors =
            energy_floor_.update({level_of(energies_.whitened), level_of(energies_.plain)});
        const auto over = [&](double energy, float floor) {
            return std::sqrt(std::clamp(level_of(energy) - floor, 0.0F, 14.0F) + 1.0) - 2;
        };
        notice_fainter_voice(level_of(energies_.plain) - floors[1]);
        return {
            against(energies_.whitened, means_.whitened),
            against(energies_.plain, means_.plain),
            difference(brief_.levels().head<below_1_khz>().maxCoeff(), long_.levels().maxCoeff()),
            against(energies_.whitened, voice_.energies().whitened),
            against(energies_.plain, voice_.energies().plain),
            double{clarity_},
            mean_clarity_,
            voice_.fullness(),
            sample_ ? 1.0 : 0.0,
            over(energies_.whitened, floors[0]),
            over(energies_.plain, floors[1]),
            over(means_.whitened, floors[0]),
            over(means_.plain, floors[1])};
    }

    /// A voice far below the last one would pass for background for ever. Once it has sounded
    /// clearly for a quarter of a second, and the louder one has not, that one is forgotten.
    void notice_fainter_voice(float over_floor) noexcept {
        if (energies_.plain > voice_.energies().plain / 30) {
            faint_vowel_frames_ = 0;
        } else if (clarity_ > 0.8F && over_floor > 4 && ++faint_vowel_frames_ == 25) {
            voice_.reset();
            heard_frames_ = 0;
        }
    }

    /// Where each pitch lies: along the scale, and how far below the usual speaking range.
    static std::array<float, 2 * std::size_t{pitch_scale::size}> positions() noexcept {
        std::array<float, 2 * std::size_t{pitch_scale::size}> values{};
        for (std::size_t point = 0; point < pitch_scale::size; ++point) {
            const double octaves = std::log2(pitch_scale::hz_at(static_cast<double>(point)) / 180);
            values[point] = static_cast<float>(0.5 * octaves);
            values[pitch_scale::size + point] = static_cast<float>((std::max)(-octaves - 1, 0.0));
        }
        return values;
    }

    // The multiples of each pitch at which a curve is read. Those between harmonics are low for
    // the true pitch.
    std::array<int, 4> evidence_steps_{0, -1, 1, pitch_scale::steps_per_octave};
    std::array<int, 10> whitened_steps_ = steps_to(0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 7);
    std::array<int, 11> plain_steps_ = steps_to(0.5, 0.667, 0.93, 1, 1.075, 1.5, 2, 2.5, 3, 4, 5);
    std::array<int, 5> brief_steps_ = steps_to(0.5, 1, 1.5, 2, 3);
    std::array<int, 2> excess_steps_ = steps_to(1, 2);
    std::array<int, 4> history_steps_ = steps_to(0.5, 1, 2, 3);
    std::array<int, 2> cepstrum_steps_ = steps_to(1, 2);
    std::array<float, 2 * std::size_t{pitch_scale::size}> positions_ = positions();

    LowBandEvidence evidence_;
    ScaleSpectrum short_{short_frame, 512};  // Of the whitened samples
    ScaleSpectrum long_{
        span, ScaleCepstrum::spectrum_size};  // Of the plain ones, where no held note is notched
    ScaleSpectrum brief_{brief_frame, 256};   // Of the plain ones too, for starts and ends
    ScaleCepstrum cepstrum_;
    PartialHistory history_;
    LoneLine line_;
    RecentFloor<ScaleSpectrum::points> spectral_floor_;
    RecentFloor<2> energy_floor_;
    std::optional<Levels> sample_;
    VoiceMemory voice_;
    VoiceMemory::Energies energies_;
    VoiceMemory::Energies means_;  // Of the last two seconds
    std::array<float, ScaleSpectrum::points + 2 * margin> curve_{};
    pitch_scale::Row lasting_odds_{};  // A running mean of the evidence, over 0.15 s
    double heard_frames_ = 0;
    float clarity_ = 0;  // The best evidence: about 0 for noise, and 1 or more for a vowel
    double mean_clarity_ = 0;
    int faint_vowel_frames_ = 0;
    bool cepstrum_is_due_ = true;
};

}  // namespace blanch::detail
