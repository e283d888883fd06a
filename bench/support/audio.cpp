#include "support/audio.hpp"

#include <soxr.h>

#include <filesystem>
#include <sndfile.hh>

#include "blanch/core/error.hpp"
#include "support/signals.hpp"
#include "support/suite.hpp"

namespace blanch::bench {
namespace {

/// `count` samples of a mono recording, repeated as often as needed.
std::vector<float> looped(const std::filesystem::path& path, int rate_hz, std::size_t count) {
    SndfileHandle file(path.string());
    std::vector<float> native(static_cast<std::size_t>(file.frames()));
    file.read(native.data(), file.frames());
    std::vector<float> samples(count);
    std::size_t made = 0;
    soxr_oneshot(file.samplerate(), rate_hz, 1, native.data(), native.size(), nullptr,
                 samples.data(), count, &made, nullptr, nullptr, nullptr);
    if (made == 0) fail("cannot read " + path.string());
    for (std::size_t i = made; i < count; ++i) samples[i] = samples[i - made];
    return samples;
}

}  // namespace

std::vector<float> noisy_speech(int sample_rate_hz, double duration_s) {
    const auto count = static_cast<std::size_t>(sample_rate_hz * duration_s);
    const auto corpus = std::filesystem::path(BLANCH_SHARED_DIR) / "corpus/dev";
    const bool is_real = std::filesystem::exists(corpus);
    note("Audio", is_real ? "recorded speech in street noise, 5 dB SNR"
                          : "synthetic syllables in coloured noise, 5 dB SNR");
    const auto speech = is_real ? looped(corpus / "speech/p226_003.flac", sample_rate_hz, count)
                                : test::scaled(test::syllables<float>(count, sample_rate_hz), 0.05);
    const auto noise = is_real ? looped(corpus / "noise/street.flac", sample_rate_hz, count)
                               : test::coloured_noise<float>(count);
    const double snr = test::mean_power<float>(speech) / test::mean_power<float>(noise);
    return test::mixed(speech, noise, std::sqrt(snr / std::pow(10.0, 0.5)));
}

}  // namespace blanch::bench
