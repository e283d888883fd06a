// Scores the default pitch tracker and aubio's YIN on the mixtures of `blanch evaluate pitch`, and
// on the clean recordings.

#include <aubio/aubio.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <exception>
#include <filesystem>
#include <limits>
#include <memory>

#include "blanch/runtime/make_pitch_tracker.hpp"
#include "evaluate/report.hpp"
#include "pitch/pitch_task.hpp"
#include "support/messages.hpp"
#include "support/recordings.hpp"

namespace blanch::cli {
namespace {

constexpr int rate_hz = 8000;

/// YIN makes no voicing decision, so it is shown at several thresholds on its confidence.
constexpr std::array least_confidences{0.0, 0.5, 0.65, 0.8};

/// `voicing` is YIN's confidence. Pitches outside our own bounds count as unvoiced.
std::vector<PitchFrame> yin_track(std::vector<float> signal) {
    // It compares the first half of its buffer with what follows, so that half is centred early.
    constexpr uint_t buffer = 320;
    constexpr uint_t centre_to_end = 5 * buffer / 8;
    constexpr uint_t hop = detail::pitch_hop;
    const std::unique_ptr<aubio_pitch_t, decltype(&del_aubio_pitch)> yin(
        new_aubio_pitch("yin", buffer, hop, rate_hz), del_aubio_pitch);
    if (!yin) fail("aubio cannot make its YIN");
    constexpr uint_t lead_hops = centre_to_end / hop;
    signal.insert(signal.begin(), hop - centre_to_end % hop, 0);
    signal.resize(signal.size() + buffer);

    std::vector<PitchFrame> track;
    for (std::size_t start = 0; start + hop <= signal.size(); start += hop) {
        float f0_hz = 0;
        const fvec_t in{hop, &signal[start]};
        fvec_t out{1, &f0_hz};
        aubio_pitch_do(yin.get(), &in, &out);
        const bool in_range = f0_hz >= PitchConfig().min_hz && f0_hz <= PitchConfig().max_hz;
        if (start / hop < lead_hops) continue;
        track.push_back(
            {.f0_hz = in_range ? f0_hz : 0, .voicing = aubio_pitch_get_confidence(yin.get())});
    }
    return track;
}

/// Ours, then YIN at each threshold, alone and behind our whitener.
std::vector<std::pair<std::string, std::vector<PitchFrame>>> tracks_of(
    const std::vector<float>& signal) {
    const Estimator estimator = MethodChoice::from({.name = "parnmf"}).estimator(rate_hz);
    auto whitener = pitch_whitener(estimator);
    std::vector<std::pair<std::string, std::vector<PitchFrame>>> tracks;
    tracks.emplace_back(
        "blanch", make_pitch_tracker<float>(estimator, {.sample_rate_hz = rate_hz}).run(signal));
    for (const bool whitened : {false, true}) {
        std::vector<PitchFrame> yin = yin_track(whitened ? run_aligned(whitener, signal) : signal);
        for (const double least : least_confidences) {
            for (PitchFrame& frame : yin) frame.f0_hz = frame.voicing < least ? 0 : frame.f0_hz;
            tracks.emplace_back(fmt::format("{}yin>{}", whitened ? "white+" : "", least), yin);
        }
    }
    return tracks;
}

void compare(const std::vector<std::string>& clips, const std::vector<std::string>& noises,
             const std::vector<double>& snrs_db) {
    std::vector<std::vector<float>> speech;
    std::vector<ReferenceTrack> references;
    for (std::size_t j = 0; j < noises.size(); ++j) {
        speech.push_back(load_recording(clips[j % clips.size()], rate_hz));
        references.push_back(reference_for({clips[j % clips.size()], rate_hz}));
    }
    const std::vector<Scene> scenes = make_scenes(noises, std::move(speech), rate_hz);
    Results results{.task = "pitch",
                    .preset = "default",
                    .rate_hz = rate_hz,
                    .metrics = pitch_metrics(),
                    .snrs_db = snrs_db};
    for (std::size_t noise = 0; noise < scenes.size(); ++noise) {
        results.noises.push_back(std::filesystem::path(noises[noise]).stem().string());
        for (std::size_t snr = 0; snr < snrs_db.size(); ++snr) {
            results.methods.clear();
            const Mixture mixture(scenes[noise], noise, snrs_db[snr], rate_hz);
            for (const auto& [name, track] : tracks_of(mixture.noisy)) {
                results.trials.push_back(
                    {results.methods.size(), noise, snr, pitch_scores(track, references[noise])});
                results.methods.push_back(name);
            }
        }
    }
    fmt::print("{}\n", tables_of(results));
}

}  // namespace
}  // namespace blanch::cli

int main(int argc, char** argv) {
    using namespace blanch::cli;
    try {
        if (argc != 3) blanch::fail("usage: compare_pitch SPEECH_FOLDER NOISE_FOLDER");
        const std::vector<std::string> clips = list_recordings({argv[1]});
        compare(clips, usable_noises({argv[2]}, rate_hz), pitch_task({}).snrs_db);
        fmt::print("Without noise:\n");
        // At an infinite SNR any noise will do; each recording's own name then labels its row.
        compare(clips, clips, {std::numeric_limits<double>::infinity()});
        return 0;
    } catch (const std::exception& error) {
        print_error(error.what());
        return 1;
    }
}
