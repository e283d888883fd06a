// Scores the default pitch tracker, Praat and aubio's YIN on the mixtures of `blanch evaluate
// pitch`, and on the clean recordings. Each peer runs at many settings, and the table shows its
// best.

#include <aubio/aubio.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <exception>
#include <limits>
#include <map>
#include <memory>

#include "blanch/runtime/make_pitch_tracker.hpp"
#include "pitch/pitch_task.hpp"
#include "praat_pitch.hpp"
#include "support/messages.hpp"
#include "support/recordings.hpp"

namespace blanch::cli {
namespace {

constexpr int rate_hz = 8000;

struct Attempt {
    std::string tracker;
    std::string setting;
    std::vector<PitchFrame> track;
};

/// `voicing` is YIN's confidence. It is told the range of adult speech: other pitches are unvoiced.
std::vector<PitchFrame> yin_track(std::vector<float> signal, uint_t buffer, float tolerance) {
    // It compares the first half of its buffer with what follows, so that half is centred early.
    const uint_t centre_to_end = 3 * buffer / 4 - 30;
    constexpr uint_t hop = detail::pitch_hop;
    const std::unique_ptr<aubio_pitch_t, decltype(&del_aubio_pitch)> yin(
        new_aubio_pitch("yin", buffer, hop, rate_hz), del_aubio_pitch);
    if (!yin) fail("aubio cannot make its YIN");
    aubio_pitch_set_tolerance(yin.get(), tolerance);
    const uint_t lead_hops = centre_to_end / hop;
    signal.insert(signal.begin(), hop - centre_to_end % hop, 0);
    signal.resize(signal.size() + buffer);

    std::vector<PitchFrame> track;
    for (std::size_t start = 0; start + hop <= signal.size(); start += hop) {
        float f0_hz = 0;
        const fvec_t in{hop, &signal[start]};
        fvec_t out{1, &f0_hz};
        aubio_pitch_do(yin.get(), &in, &out);
        const bool in_range = f0_hz >= 60 && f0_hz <= 380;
        if (start / hop < lead_hops) continue;
        track.push_back(
            {.f0_hz = in_range ? f0_hz : 0, .voicing = aubio_pitch_get_confidence(yin.get())});
    }
    return track;
}

/// YIN makes no voicing decision, so each track is tried at several thresholds on its confidence.
void try_yin(const std::vector<float>& signal, std::vector<Attempt>& attempts) {
    for (const uint_t buffer : {320U, 480U}) {
        for (const float tolerance : {0.3F, 0.45F, 0.6F}) {
            std::vector<PitchFrame> track = yin_track(signal, buffer, tolerance);
            for (const double least : {0.0, 0.4, 0.5, 0.6, 0.7, 0.8}) {
                for (PitchFrame& frame : track)
                    frame.f0_hz = frame.voicing < least ? 0 : frame.f0_hz;
                const std::string setting =
                    fmt::format("buffer {}, tolerance {}, confidence {}", buffer, tolerance, least);
                attempts.push_back({"YIN", setting, track});
            }
        }
    }
}

void try_praat(const std::vector<float>& signal, std::vector<Attempt>& attempts) {
    std::vector<PraatSetting> settings{{"cc", 60, 380, 0.03, 0.45}};
    for (const double silence : {0.03, 0.1, 0.2, 0.3}) {
        for (const double voicing : {0.35, 0.45, 0.55}) {
            settings.push_back({"ac", 60, 380, silence, voicing});
        }
    }
    const auto tracks = praat_tracks(signal, rate_hz, settings);
    for (std::size_t i = 0; i < tracks.size(); ++i) {
        attempts.push_back({"Praat", settings[i].text(), tracks[i]});
    }
}

std::vector<Attempt> attempts_on(const std::vector<float>& signal) {
    const Estimator estimator = MethodChoice::from({.name = "parnmf"}).estimator(rate_hz);
    auto ours = make_pitch_tracker<float>(estimator, {.sample_rate_hz = rate_hz});
    std::vector<Attempt> attempts{{"blanch", "default", ours.run(signal)}};
    try_praat(signal, attempts);
    try_yin(signal, attempts);
    return attempts;
}

/// Mean gross, voiced and frame errors for each setting.
using Errors = std::map<std::string, std::array<double, 3>>;

void print_best(const std::string& tracker, const Errors& errors) {
    const auto& [setting, means] =
        *std::ranges::min_element(errors, {}, [](const auto& row) { return row.second[2]; });
    fmt::print("  {:7}{:5.1f} /{:5.1f} /{:5.1f}   {}\n", tracker, means[0], means[1], means[2],
               setting);
}

void compare(const std::vector<std::string>& clips, const std::vector<std::string>& noises,
             const std::vector<double>& snrs_db) {
    std::vector<Scene> scenes;
    std::vector<ReferenceTrack> references;
    for (std::size_t j = 0; j < noises.size(); ++j) {
        scenes.push_back(
            scene_of(load_recording(clips[j % clips.size()], rate_hz), noises[j], rate_hz));
        references.push_back(reference_for({clips[j % clips.size()], rate_hz}));
    }
    const auto trials = static_cast<double>(scenes.size() * snrs_db.size());
    std::map<std::string, Errors> trackers;
    for (std::size_t noise = 0; noise < scenes.size(); ++noise) {
        for (const double snr_db : snrs_db) {
            const Mixture mixture(scenes[noise], snr_db, rate_hz);
            for (const auto& [tracker, setting, track] : attempts_on(mixture.noisy)) {
                const Scores scores = pitch_scores(track, references[noise]);
                std::array<double, 3>& means = trackers[tracker][setting];
                for (std::size_t i = 0; i < means.size(); ++i)
                    means[i] += scores[i].value_or(0) / trials;
            }
        }
    }
    for (const auto& [tracker, errors] : trackers) print_best(tracker, errors);
}

}  // namespace
}  // namespace blanch::cli

int main(int argc, char** argv) {
    using namespace blanch::cli;
    try {
        if (argc != 3) blanch::fail("usage: compare_pitch SPEECH_FOLDER NOISE_FOLDER");
        const std::vector<std::string> clips = list_recordings({argv[1]});
        fmt::print(
            "Gross, voiced and frame errors in %, at the setting with the fewest frame errors\nIn "
            "noise:\n");
        compare(clips, usable_noises({argv[2]}, rate_hz), pitch_task({}).snrs_db);
        fmt::print("Without noise:\n");
        // At an infinite SNR any noise will do.
        compare(clips, clips, {std::numeric_limits<double>::infinity()});
        return 0;
    } catch (const std::exception& error) {
        print_error(error.what());
        return 1;
    }
}
