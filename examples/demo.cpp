// What ./run demo runs: whitens a file's first channel, or a made signal, and measures the effect.

#include <blanch/metrics/flatness.hpp>
#include <blanch/par_nmf_prewhitener.hpp>
#include <cstdio>
#include <exception>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "made_signal.hpp"
#include "support/audio_reader.hpp"

namespace {

/// Measures the flatness of a stream, block by block.
class Flatness {
public:
    explicit Flatness(const blanch::Framing& framing) : stft_(framing), meter_(framing) {}

    void add(std::span<const float> block) {
        stft_.process(block, [this](const auto& frame) { meter_.add(frame.periodogram()); });
    }

    [[nodiscard]] double mean() const { return meter_.mean(); }

private:
    blanch::Stft<float> stft_;
    blanch::FlatnessMeter<float> meter_;
};

/// `next_block()` gives the signal in pieces, and an empty one at its end.
template <class NextBlock>
void demonstrate(const std::string& name, double rate_hz, NextBlock next_block) {
    blanch::ParNmfPrewhitener<float> whitener({.sample_rate_hz = rate_hz});
    Flatness before(whitener.framing());
    Flatness after(whitener.framing());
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
    std::printf("White noise has a spectral flatness of 0.56; speech and colour lower it.\n");
    std::printf("Flatness before: %.3f\nFlatness after:  %.3f\n", before.mean(), after.mean());
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc > 1) {
        blanch::cli::AudioReader file(argv[1]);
        demonstrate(file.name(), file.sample_rate_hz(),
                    [&] { return file.read() > 0 ? file.channel(0) : std::span<float>(); });
    } else {
        constexpr double rate_hz = 16000;
        std::vector<float> signal = voice_in_rumble(rate_hz);
        demonstrate("a made voice in rumble", rate_hz,
                    [rest = std::span(signal)]() mutable { return std::exchange(rest, {}); });
    }
} catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "demo: %s\n", error.what()));
    return 1;
}
