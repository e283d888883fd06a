// What ./run demo runs: whitens a file's first channel, or a made signal, and measures the effect.

#include <algorithm>
#include <blanch/metrics/scored_band.hpp>
#include <blanch/par_nmf_prewhitener.hpp>
#include <cmath>
#include <cstdio>
#include <exception>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "made_signal.hpp"
#include "support/audio_reader.hpp"

namespace {

struct Band {
    blanch::Index first_bin;
    blanch::Index last_bin;
};

/// The scored band without its empty ends, as a codec or a resampler leaves them. Those would
/// bring any flatness to zero, and the whitener does not raise them.
Band occupied_band(std::span<const float> signal, const blanch::Framing& framing) {
    blanch::Spectrum<float> power = blanch::Spectrum<float>::Zero(framing.bins());
    blanch::Stft<float>(framing).process(signal,
                                         [&](const auto& frame) { power += frame.periodogram(); });
    const float empty = 1e-5F * power.mean();  // The whitener's floor of 50 dB
    // Even a lone tone keeps these bins, since the flatness of a handful would mean nothing.
    const Band least{framing.nearest_bin(500), framing.nearest_bin(2000)};
    Band band{1, std::ssize(blanch::scored_band(power))};
    while (band.first_bin < least.first_bin && power[band.first_bin] < empty) ++band.first_bin;
    while (band.last_bin > least.last_bin && power[band.last_bin] < empty) --band.last_bin;
    return band;
}

/// The mean flatness of a stream's frames within a band, measured block by block.
class Flatness {
public:
    Flatness(const blanch::Framing& framing, Band band)
        : stft_(framing), guard_(band.last_bin - band.first_bin + 1), band_(band) {}

    void add(std::span<const float> block) {
        stft_.process(block, [this](const auto& frame) {
            if (!guard_.admit(
                    frame.periodogram().segment(band_.first_bin, guard_.floored().size())))
                return;
            sum_ += static_cast<double>(std::exp((guard_.floored() / guard_.mean()).log().mean()));
            ++frames_;
        });
    }

    [[nodiscard]] double mean() const { return sum_ / std::max(frames_, 1.0); }

private:
    blanch::Stft<float> stft_;
    blanch::PeriodogramGuard<float> guard_;
    Band band_;
    double sum_ = 0;
    double frames_ = 0;
};

/// `opening` is the signal's start, which decides the band. `next_block()` gives all of the signal
/// in pieces, and an empty one at its end.
template <class NextBlock>
void demonstrate(const std::string& name, double rate_hz, std::span<const float> opening,
                 NextBlock next_block) {
    blanch::ParNmfPrewhitener<float> whitener({.sample_rate_hz = rate_hz});
    const blanch::Framing framing = whitener.framing();
    const Band band = occupied_band(opening, framing);
    Flatness before(framing, band);
    Flatness after(framing, band);
    for (std::span<float> block = next_block(); !block.empty(); block = next_block()) {
        before.add(block);
        whitener.process(block, block);
        after.add(block);
    }
    if (before.mean() == 0) blanch::fail(name + ": silent, or too short to measure");

    std::vector<float> tail(whitener.latency());
    whitener.flush(tail);
    after.add(tail);
    std::printf("Whitened %s, at %g Hz.\n", name.c_str(), rate_hz);
    std::printf("Measured from %.0f to %.0f Hz, the band that it occupies.\n",
                framing.frequency_hz(band.first_bin), framing.frequency_hz(band.last_bin));
    std::printf("White noise has a spectral flatness of 0.56; speech and colour lower it.\n");
    std::printf("Flatness before: %.3f\nFlatness after:  %.3f\n", before.mean(), after.mean());
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc > 1) {
        blanch::cli::AudioReader file(argv[1]);
        demonstrate(file.name(), file.sample_rate_hz(), file.peek(0, 30)[0],
                    [&] { return file.read() > 0 ? file.channel(0) : std::span<float>(); });
    } else {
        constexpr double rate_hz = 16000;
        std::vector<float> signal = voice_in_rumble(rate_hz);
        demonstrate("a made voice in rumble", rate_hz, signal,
                    [rest = std::span(signal)]() mutable { return std::exchange(rest, {}); });
    }
} catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "demo: %s\n", error.what()));
    return 1;
}
