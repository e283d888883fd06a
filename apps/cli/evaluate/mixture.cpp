#include "evaluate/mixture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "blanch/noise/oracle_estimator.hpp"
#include "blanch/simd/sums.hpp"
#include "support/audio_reader.hpp"
#include "support/messages.hpp"
#include "support/parallel.hpp"
#include "support/recordings.hpp"

namespace blanch::cli {
namespace {

/// At least the first `wanted` samples of the clips, if they have that many.
std::vector<float> join_clips(std::span<const std::string> clips, std::size_t wanted, int rate_hz) {
    constexpr std::size_t batch_size = 16;
    std::vector<float> joined;
    std::size_t used = 0;
    while (used < clips.size() && joined.size() < wanted) {
        const double missing_s = static_cast<double>(wanted - joined.size()) / rate_hz;
        std::vector<std::vector<float>> batch(std::min(batch_size, clips.size() - used));
        parallel_for(batch.size(), [&](std::size_t i) {
            batch[i] = load_recording(clips[used + i], rate_hz, missing_s);
        });
        for (auto clip = batch.begin(); clip != batch.end() && joined.size() < wanted; ++clip) {
            joined.insert(joined.end(), clip->begin(), clip->end());
            ++used;
        }
    }
    if (used < clips.size()) {
        note("--speech", fmt::format("the noises have room for the first {} of {} recordings", used,
                                     clips.size()));
    }
    return joined;
}

}  // namespace

void copy_looped(std::span<const float> source, std::size_t start, std::span<float> out) {
    for (start %= source.size(); !out.empty(); start = 0) {
        const std::size_t count = std::min(out.size(), source.size() - start);
        std::ranges::copy(source.subspan(start, count), out.begin());
        out = out.subspan(count);
    }
}

float noise_gain(double speech_over_noise, double snr_db) {
    return static_cast<float>(std::sqrt(speech_over_noise) * std::pow(10, -snr_db / 20));
}

std::vector<float> noise_under(double speech_energy, std::size_t length, const std::string& path,
                               int rate_hz) {
    if (speech_energy == 0) fail("--speech: the part that goes with " + path + " is silent");
    std::vector<float> noise = load_recording(path, rate_hz, static_cast<double>(length) / rate_hz);
    if (detail::energy_of<float>(noise) == 0) fail_on(path, "the noise is silent");
    return noise;
}

Mixture::Mixture(const Scene& scene, std::optional<double> snr_db, int sample_rate_hz)
    : framing(Framing::for_rate(sample_rate_hz)),
      speech(scene.speech),
      noise(scene.noise),
      noisy(scene.speech) {
    Eigen::Map<Spectrum<float>> scaled(noise.data(), std::ssize(noise));
    if (snr_db)
        scaled *= noise_gain(
            detail::energy_of<float>(scene.speech) / detail::energy_of<float>(scene.noise),
            *snr_db);
    Eigen::Map<Spectrum<float>>(noisy.data(), scaled.size()) += scaled;
}

Estimator Mixture::estimator(const MethodChoice& method) const {
    return method.source == NoiseSource::oracle ? Estimator(OracleEstimator<float>(framing, noise))
                                                : method.estimator(framing.sample_rate_hz);
}

std::vector<std::string> usable_noises(const std::vector<std::string>& paths, int rate_hz) {
    std::vector<std::string> usable;
    std::vector<std::string> narrow;
    for (const std::string& path : list_recordings(paths)) {
        (AudioReader(path).sample_rate_hz() >= rate_hz ? usable : narrow).push_back(path);
    }
    if (usable.empty()) fail(fmt::format("--noise: every recording is below --rate {}", rate_hz));
    for (const std::string& path : narrow) {
        warn(path, fmt::format("left out, since it was recorded below {} Hz", rate_hz));
    }
    return usable;
}

Scene scene_of(std::vector<float> speech, const std::string& noise_path, int rate_hz) {
    std::vector<float> noise(speech.size());
    copy_looped(noise_under(detail::energy_of<float>(speech), speech.size(), noise_path, rate_hz),
                0, noise);
    return {std::move(speech), std::move(noise)};
}

Excerpts::Excerpts(const std::vector<std::string>& clips, std::vector<std::string> noises,
                   int rate_hz)
    : noises_(std::move(noises)),
      rate_hz_(rate_hz),
      length_(static_cast<std::size_t>(rate_hz) * 30),
      speech_(join_clips(clips, noises_.size() * length_, rate_hz)) {
    if (speech_.empty()) fail("--speech: the recordings are empty");
}

std::vector<Scene> Excerpts::scenes(std::size_t first, std::size_t count) const {
    const auto lead_in = static_cast<std::size_t>(rate_hz_) / 2;
    std::vector<Scene> made(std::min(count, noises_.size() - first));
    parallel_for(made.size(), [&](std::size_t i) {
        std::vector<float> speech(length_);
        copy_looped(speech_, (first + i) * length_, std::span(speech).subspan(lead_in));
        made[i] = scene_of(std::move(speech), noises_[first + i], rate_hz_);
    });
    return made;
}

}  // namespace blanch::cli
