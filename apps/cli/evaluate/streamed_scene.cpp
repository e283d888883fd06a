#include "evaluate/streamed_scene.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "blanch/noise/oracle_estimator.hpp"
#include "blanch/simd/sums.hpp"
#include "blanch/spectral/detail/resampler.hpp"
#include "evaluate/mixture.hpp"
#include "support/parallel.hpp"
#include "support/recordings.hpp"

namespace blanch::cli {

/// `OracleEstimator`, analysing the noise only as far as it is asked.
class StreamedScene::Oracle {
public:
    using Scalar = float;

    Oracle(const StreamedScene& scene, double snr_db, double heard_rate_hz)
        : scene_(&scene),
          snr_db_(snr_db),
          framing_(Framing::for_rate(heard_rate_hz)),
          resampler_(scene.rate_hz(), heard_rate_hz) {}

    void update(const Spectrum<float>& /*mixture*/) noexcept {
        std::array<float, 32> room{};  // Less than a hop, so that no step completes two frames
        const std::size_t length = scene_->speech_.length;
        for (const Index frame = frames_; frames_ == frame && position_ < length;) {
            const auto step = std::span(room).first(std::min(room.size(), length - position_));
            scene_->fill_with_noise(step, std::exchange(position_, position_ + step.size()),
                                    snr_db_);
            resampler_.process(step, [this](std::span<const float> heard) {
                stft_.process(heard, [this](const FrameAnalyzer<float>& noise) {
                    OracleEstimator<float>::follow(psd_, noise.periodogram(), frames_++);
                });
            });
        }
    }

    void reset() noexcept {
        resampler_.reset();
        stft_.reset();
        psd_.setZero();
        position_ = 0;
        frames_ = 0;
    }

    [[nodiscard]] const Spectrum<float>& noise_psd() const noexcept { return psd_; }
    [[nodiscard]] Framing framing() const noexcept { return framing_; }

private:
    const StreamedScene* scene_;
    double snr_db_;
    Framing framing_;
    detail::Resampler<float> resampler_;
    Stft<float> stft_{framing_};
    Spectrum<float> psd_ = Spectrum<float>::Zero(framing_.bins());
    std::size_t position_ = 0;
    Index frames_ = 0;
};

MeasuredSpeech::MeasuredSpeech(std::string file, int sample_rate_hz)
    : path(std::move(file)), rate_hz(sample_rate_hz) {
    stream_recording(path, rate_hz, [this](std::span<const float> block) {
        length += block.size();
        energy += detail::energy_of<float>(block);
        return true;
    });
}

StreamedScene::StreamedScene(MeasuredSpeech speech, const std::string& noise_path)
    : speech_(std::move(speech)),
      noise_(noise_under(speech_.energy, speech_.length, noise_path, rate_hz())) {
    const std::size_t rounds = speech_.length / noise_.size();
    noise_energy_ =
        static_cast<double>(rounds) * detail::energy_of<float>(noise_) +
        detail::energy_of<float>(std::span(noise_).first(speech_.length % noise_.size()));
}

void StreamedScene::fill_with_noise(std::span<float> block, std::size_t start,
                                    double snr_db) const noexcept {
    copy_looped(noise_, start, block);
    const float gain = noise_gain(speech_.energy / noise_energy_, snr_db);
    for (float& sample : block) sample *= gain;
}

void StreamedScene::play(std::span<const double> snrs_db, const Listener& listener) const {
    std::size_t position = 0;
    stream_recording(speech_.path, rate_hz(), [&](std::span<const float> speech) {
        parallel_for(snrs_db.size(), [&](std::size_t snr) {
            std::vector<float> noisy(speech.size());
            fill_with_noise(noisy, position, snrs_db[snr]);
            std::ranges::transform(noisy, speech, noisy.begin(), std::plus());
            listener(snr, noisy);
        });
        position += speech.size();
        return true;
    });
}

Estimator StreamedScene::oracle(double snr_db, double heard_rate_hz) const {
    return Estimator(Oracle(*this, snr_db, heard_rate_hz));
}

}  // namespace blanch::cli
