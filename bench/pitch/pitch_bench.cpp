// An NLS frame against the FFT that it needs, and the pitch trackers against one another.

#include <fmt/core.h>

#include "blanch/pitch/par_nmf_pitch_tracker.hpp"
#include "support/audio.hpp"
#include "support/signals.hpp"
#include "support/suite.hpp"

namespace blanch::bench {
namespace {

void add_nls_frame() {
    add("pitch/frame/FFT of 18000", [] {
        RealFft<double> fft(18'000);
        std::ranges::copy(test::white_noise<double>(240), fft.samples().begin());
        return [fft]() mutable {
            fft.forward();
            keep(fft.bins().data());
        };
    });
    add("pitch/frame/NLS", [] {
        // A vowel that needs all 15 harmonics is the costliest to refine.
        std::vector<double> frame = test::white_noise<double>(240, 1, 0.1);
        for (int harmonic = 1; harmonic <= 15; ++harmonic) {
            double phase = 0;
            for (double& sample : frame) sample += std::sin(phase += 0.1 * harmonic);
        }
        NlsPitchEstimator<double> nls;
        if (nls.estimate(frame).order != 15) fail("the timed frame must have 15 harmonics");
        return [nls, frame]() mutable {
            const NlsEstimate estimate = nls.estimate(frame);
            keep(&estimate);
        };
    });
    add_ratio({.work = "NLS pitch, a frame in double",
               .ours = "pitch/frame/NLS",
               .peers = {"pitch/frame/FFT of 18000"},
               .target = 4,
               .bound = Bound::at_most});
}

std::string add_tracker(Preset preset, int rate_hz, std::size_t block = 1 << 20) {
    std::string name = fmt::format("pitch/{} at {} kHz",
                                   preset == Preset::paper ? "paper" : "default", rate_hz / 1000);
    if (block < 1 << 20) name += fmt::format(" in blocks of {}", block);
    add(name, [=] {
        return [in = noisy_speech(rate_hz, 4), block,
                tracker = ParNmfPitchTracker<float>({1.0 * rate_hz, preset})]() mutable {
            for (std::size_t done = 0; done < in.size(); done += block) {
                tracker.process(std::span(in).subspan(done, std::min(block, in.size() - done)),
                                [](const PitchFrame& frame) { keep(&frame); });
            }
        };
    });
    return name;
}

const Area pitch([] {
    add_nls_frame();
    const std::string wideband = add_tracker(Preset::standard, 16000);
    add_ratio({.work = "Default pitch tracker, whitening included",
               .ours = add_tracker(Preset::standard, 8000),
               .peers = {add_tracker(Preset::paper, 8000)},
               .target = 4});
    add_ratio({.work = "Default pitch tracker at 48 kHz",
               .ours = add_tracker(Preset::standard, 48000),
               .peers = {wideband},
               .target = 3.5,
               .bound = Bound::at_most});
    add_ratio({.work = "Default pitch tracker in blocks of 64",
               .ours = add_tracker(Preset::standard, 16000, 64),
               .peers = {wideband},
               .target = 1.15,
               .bound = Bound::at_most});
    add("pitch/construction at 44.1 kHz", [] {
        return [] {
            const ParNmfPitchTracker<float> tracker({.sample_rate_hz = 44100});
            keep(&tracker);
        };
    });
});

}  // namespace
}  // namespace blanch::bench
