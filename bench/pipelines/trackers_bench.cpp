// The classical noise trackers against the FFT of their frame.

#include <fmt/core.h>

#include "blanch/noise/imcra.hpp"
#include "blanch/noise/minimum_statistics.hpp"
#include "blanch/noise/mmse_tracker.hpp"
#include "blanch/spectral/stft.hpp"
#include "support/audio.hpp"
#include "support/suite.hpp"

namespace blanch::bench {
namespace {

// Longer than any tracker's search for a minimum, so that its occasional work is counted.
constexpr Index timed_frames = 192;

std::string add_ffts(int rate_hz) {
    const int size = Framing::for_rate(rate_hz).frame_size;
    std::string name = fmt::format("tracker/{}/FFT of {}", rate_hz, size);
    add(name, [=] {
        RealFft<float> fft(size);
        std::copy_n(noisy_speech(rate_hz, 1).begin(), size, fft.samples().begin());
        return [fft]() mutable {
            for (Index frame = 0; frame < timed_frames; ++frame) fft.forward();
            keep(fft.bins().data());
        };
    });
    return name;
}

template <NoiseEstimator Tracker>
void add_tracker(const std::string& title, int rate_hz, const std::string& ffts) {
    const std::string name = fmt::format("tracker/{}/{}", rate_hz, title);
    add(name, [=] {
        const Framing framing = Framing::for_rate(rate_hz);
        const Matrix<float> all = spectrogram<float>(noisy_speech(rate_hz, 4), framing);
        std::vector<Spectrum<float>> frames;
        for (Index frame = 0; frame < timed_frames; ++frame) frames.emplace_back(all.col(frame));
        return [frames, tracker = Tracker(framing)]() mutable {
            for (const Spectrum<float>& periodogram : frames) tracker.update(periodogram);
            keep(tracker.noise_psd().data());
        };
    });
    add_ratio({.work = fmt::format("{}, {} frames at {} kHz", title, timed_frames, rate_hz / 1000),
               .ours = name,
               .peers = {ffts},
               .target = 5,
               .bound = Bound::at_most});
}

const Area trackers([] {
    for (const int rate_hz : {8000, 16000}) {
        const std::string ffts = add_ffts(rate_hz);
        add_tracker<MmseTracker<float>>("MMSE tracker", rate_hz, ffts);
        add_tracker<MinimumStatistics<float>>("Minimum statistics", rate_hz, ffts);
        add_tracker<Imcra<float>>("IMCRA", rate_hz, ffts);
    }
});

}  // namespace
}  // namespace blanch::bench
