#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <span>

#include "blanch/train/detail/recorded_frame.hpp"
#include "blanch/train/detail/recording.hpp"

namespace blanch::detail::synthetic {

using subbands::Bins;
using subbands::SplitDft;

/// Successive frames of white noise, of unit power in each bin.
template <Lazy = float>
const std::vector<SplitDft>& diffuse_frames() {
    static const std::vector<SplitDft> frames = [] {
        std::vector<SplitDft> made(199);
        Random random(1);
        const std::size_t hop = to_size(wide_framing.hop_size);
        const Samples hiss = white_noise((made.size() + 1) * hop, random,
                                         1 / std::sqrt(0.375 * wide_framing.frame_size));
        FrameAnalyzer<float> analyzer(wide_framing);
        for (std::size_t frame = 0; frame < made.size(); ++frame) {
            analyzer.analyze(std::span(hiss).subspan(frame * hop, 2 * hop));
            for (std::size_t bin = 0; bin < wide_bins; ++bin) {
                made[frame].real[bin] = analyzer.dft()[bin].real();
                made[frame].imaginary[bin] = analyzer.dft()[bin].imag();
            }
        }
        return made;
    }();
    return frames;
}

/// A random smooth frequency response in amplitude, near one at 500 Hz. `strength` is one for the
/// spread among microphones and voices, and more for the spread among noises.
template <Lazy F = float>
Spectrum<F> random_colour(double strength, int bins, Random& random) {
    const auto draw = [&](double low, double high) {
        return static_cast<float>(random.uniform(low, high));
    };
    const Spectrum<F> octaves =
        (Spectrum<F>::LinSpaced(bins, 0.5F, static_cast<float>(bins) - 0.5F) / 16).log() /
        std::numbers::ln2_v<float>;
    Spectrum<F> decibels = draw(-2.2 * strength, 1.6 * strength) * octaves;
    for (int bump = 0; bump < 4; ++bump) {
        const float centre = draw(-3, 5);
        const float width = draw(0.2, 1.5);
        decibels += draw(-4 * strength, 4 * strength) *
                    (-((octaves - centre) / width).square().cwiseMin(30.0F)).exp();
    }
    if (random.chance(0.25 * (std::min)(strength, 1.0))) {
        const float corner = draw(-3, -0.7);
        decibels -= draw(6, 18) * (corner - octaves).cwiseMax(0.0F);
    }
    if (random.chance(0.08 * strength)) {
        const float corner = draw(4 - strength, bins > narrow_bins ? 5.4 : 4);
        decibels -= (draw(10, 150) * (octaves - corner).cwiseMax(0.0F)).cwiseMin(50.0F);
    }
    return (decibels * (std::numbers::ln10_v<float> / 20)).exp();
}

/// Plays a recording round and round, frame by frame, at a chosen speed, through a colour and a
/// room. Its mean power over the bins below 8 kHz is one.
template <Lazy = float>
class SoundSource {
public:
    struct Setting {
        const Recording* recording = nullptr;
        double speed = 1;
        double colour_strength = 0;
        double reverberation_time_s = 0;
        double reverberation_db = 0;  ///< Against the direct sound
        /// Lowers the recording's own background, which is no part of a wanted event.
        bool is_cleaned = false;
    };

    void start(const Setting& setting, int bins, Random& random) {
        setting_ = setting;
        bins_ = bins;
        is_wide_ = bins > narrow_bins && !setting.recording->wide.samples.empty();
        take_ = is_wide_ ? &setting.recording->wide : &setting.recording->narrow;
        position_ = std::floor(random.uniform(0, static_cast<double>(take_->samples.size())));
        read(std::span(frame_).first(to_size(framing().frame_size)));
        set_colour(random);
        set_room(random);
    }

    /// Each bin's long-term power.
    [[nodiscard]] const Spectrum<float>& mean_power() const noexcept { return mean_power_; }

    /// Multiplies each bin from now on.
    void tint(const Spectrum<float>& amplitudes) noexcept {
        for (int bin = 0; bin < bins_; ++bin) colour_[to_size(bin)] *= amplitudes[bin];
    }

    /// Adds the next frame, times `gain`, to `mixture`.
    void add_frame(float gain, SplitDft& mixture) {
        const std::size_t hop = to_size(framing().hop_size);
        std::copy_n(&frame_[hop], hop, frame_.begin());
        read(std::span(frame_).subspan(hop, hop));
        FrameAnalyzer<float>& analyzer = is_wide_ ? wide_analyzer_ : narrow_analyzer_;
        analyzer.analyze(frame_);
        std::ranges::copy(analyzer.dft(), dft_.begin());
        for (int bin = own_bins(); bin < bins_; ++bin)
            dft_[to_size(bin)] = dft_[to_size(copied_bin(bin))];
        const SplitDft& diffuse = diffuse_frames()[++diffuse_frame_ % diffuse_frames().size()];
        vectorised<float>([&, gain]<class P>() BLANCH_KERNEL {
            for (int bin = 0; bin < bins_; bin += P::lanes)
                this->template add_bins<P>(bin, gain, diffuse, mixture);
        });
    }

private:
    [[nodiscard]] const Framing& framing() const noexcept {
        return is_wide_ ? wide_framing : narrow_framing;
    }

    // Full-band recordings are scarce, so the others get a top that is copied from 4 to 7 kHz.
    [[nodiscard]] int own_bins() const noexcept {
        return is_wide_ || bins_ <= narrow_bins ? bins_ : 232;
    }
    [[nodiscard]] int copied_bin(int bin) const noexcept {
        return bin < own_bins() ? bin : 136 + (bin - own_bins()) % 96;
    }

    void set_colour(Random& random) {
        Spectrum<float> colour = random_colour(setting_.colour_strength, bins_, random);
        const double top_fall_db =
            random.chance(0.8) ? random.uniform(0.02, 0.12) : 3;  // In each bin
        mean_power_.resize(bins_);
        for (int bin = 0; bin < bins_; ++bin) {
            if (bin >= own_bins()) {
                colour[bin] *= static_cast<float>(
                    amplitude_of((std::max)(top_fall_db * (own_bins() - bin), -100.0)));
            }
            const auto source = (std::min)(Index{std::lround(copied_bin(bin) / setting_.speed)},
                                           take_->mean_power.size() - 1);
            mean_power_[bin] = take_->mean_power[source] * colour[bin] * colour[bin];
            quiet_power_[to_size(bin)] = setting_.is_cleaned ? 5 * take_->quiet_power[source] : 0;
        }
        const float power = mean_power_.head((std::min)(bins_, narrow_bins)).mean() *
                            static_cast<float>(1 / setting_.speed);
        mean_power_ /= power * static_cast<float>(setting_.speed);
        colour_.fill(0);
        Spectrum<float>::Map(colour_.data(), bins_) = colour / std::sqrt(power);
    }

    // A room, cheaply: in each bin the tail is noise whose power decays.
    void set_room(Random& random) noexcept {
        tail_power_ = {};
        send_ = 0;
        if (setting_.reverberation_time_s == 0) return;
        const double decay = amplitude_of(-120 * framing().hop_s() / setting_.reverberation_time_s);
        const double level = amplitude_of(2 * setting_.reverberation_db);
        tail_decay_ = static_cast<float>(decay);
        send_ = static_cast<float>(level * (1 - decay));
        diffuse_frame_ = random.below(std::size_t{1000});
        for (float& amplitude : colour_) amplitude /= static_cast<float>(std::sqrt(1 + level));
    }

    template <class P>
    BLANCH_INLINE void add_bins(int bin, float gain, const SplitDft& diffuse,
                                SplitDft& mixture) noexcept {
        const auto* parts = reinterpret_cast<const float*>(&dft_[to_size(bin)]);
        const P low = P::load(parts);
        const P high = P::load(parts + P::lanes);
        P real = shuffle<strided<0, 2>, P::lanes>(low, high);
        P imaginary = shuffle<strided<1, 2>, P::lanes>(low, high);
        const P power = real * real + imaginary * imaginary + 1e-20F;
        const P scale = gain * colour_.load<P>(bin) * (power / (power + quiet_power_.load<P>(bin)));
        real = scale * real;
        imaginary = scale * imaginary;
        const P tail = sqrt(tail_power_.load<P>(bin));
        tail_power_.store(bin,
                          tail_decay_ * tail_power_.load<P>(bin) + send_ * scale * scale * power);
        mixture.real.store(bin,
                           mixture.real.load<P>(bin) + real + tail * diffuse.real.load<P>(bin));
        mixture.imaginary.store(bin, mixture.imaginary.load<P>(bin) + imaginary +
                                         tail * diffuse.imaginary.load<P>(bin));
    }

    // Cubic interpolation aliases a little, which is only one more variation.
    void read(std::span<float> out) noexcept {
        const double advance = setting_.speed * static_cast<double>(out.size());
        if (position_ + advance + 4 >= static_cast<double>(take_->samples.size())) position_ = 0;
        const float* samples = take_->samples.data() + static_cast<Index>(position_);
        const auto start = static_cast<float>(position_ - std::floor(position_));
        const auto speed = static_cast<float>(setting_.speed);
        position_ += advance;
        if (setting_.speed == 1)
            return static_cast<void>(std::copy_n(samples, out.size(), out.begin()));
        for (int i = 0; i < std::ssize(out); ++i) {
            const float at = start + static_cast<float>(i) * speed;
            const auto whole = static_cast<int>(at);
            const float* x = samples + whole;
            const float t = at - static_cast<float>(whole);
            const float bend = (1 - t) * (x[0] + x[2] - 2 * x[1]) + t * (x[1] + x[3] - 2 * x[2]);
            out[to_size(i)] = x[1] + t * (x[2] - x[1] - 0.5F * (1 - t) * bend);
        }
    }

    Bins colour_{};
    Bins quiet_power_{};
    Bins tail_power_{};
    Setting setting_;
    const Take* take_ = nullptr;
    double position_ = 0;
    Samples frame_ = Samples(wide_framing.frame_size);
    std::array<std::complex<float>, Bins().size()> dft_{};
    FrameAnalyzer<float> narrow_analyzer_{narrow_framing};
    FrameAnalyzer<float> wide_analyzer_{wide_framing};
    Spectrum<float> mean_power_;
    std::size_t diffuse_frame_ = 0;
    float send_ = 0;
    float tail_decay_ = 0;
    int bins_ = 0;
    bool is_wide_ = false;
};

}  // namespace blanch::detail::synthetic
