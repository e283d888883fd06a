// A whitener put together from its components: frames, noise PSD, AR model, filter.

#include <algorithm>
#include <blanch/lpc/ar_fitter.hpp>
#include <blanch/lpc/whitening_filter.hpp>
#include <blanch/metrics/flatness.hpp>
#include <blanch/noise/mmse_tracker.hpp>
#include <blanch/spectral/stft.hpp>
#include <cstdio>
#include <span>
#include <vector>

#include "made_signal.hpp"

int main() {  // NOLINT(bugprone-exception-escape): the settings are fixed, and valid.
    constexpr double rate_hz = 16000;
    constexpr int order = 12;
    const blanch::Framing framing = blanch::Framing::for_rate(rate_hz);

    blanch::Stft<float> stft(framing);
    blanch::MmseTracker<float> tracker(framing);
    blanch::ArFitter<float> fitter(framing, {.order = order});
    blanch::WhiteningFilter<float> filter(order, framing.hop_size);

    const std::vector<float> in = voice_in_rumble(rate_hz);
    std::vector<float> out(in.size());
    for (std::size_t done = 0; done < in.size();) {
        // Each block ends where a frame does, so the filter changes between blocks.
        const std::size_t count = std::min(stft.samples_until_frame(), in.size() - done);
        const auto block = std::span(in).subspan(done, count);
        filter.process(block, std::span(out).subspan(done, count));
        stft.process(block, [&](const blanch::FrameAnalyzer<float>& frame) {
            tracker.update(frame.periodogram());
            filter.fade_to(fitter.fit(tracker.noise_psd()));
        });
        done += count;
    }

    std::printf("The rumble's pole is at %.2f.\n", -fitter.model().coefficients[1]);
    std::printf("Flatness: %.2f\n", blanch::flatness<float>(out, rate_hz));
}
