#include "support/audio_writer.hpp"

#include <fmt/core.h>

#include <cmath>

#include "support/audio_encoder.hpp"
#include "support/messages.hpp"

namespace blanch::cli {

AudioWriter::AudioWriter(const std::string& path, const AudioDescription& audio,
                         std::optional<int> bits)
    : output_(path),
      format_(output_format(path, output_.is_stream(), bits, audio)),
      channels_(audio.channels),
      encoder_(std::make_unique<AudioEncoder>(output_, format_, audio)) {
    if (format_.integer_bits) quantiser_.emplace(*format_.integer_bits, channels_);
    if (format_.filters_lfe) lfe_.emplace(audio.sample_rate_hz);
}

AudioWriter::~AudioWriter() = default;

void AudioWriter::clip(std::span<float> samples) noexcept {
    for (float& sample : samples) {
        if (std::abs(sample) <= 1) continue;
        sample = std::copysign(1.0F, sample);
        ++clipped_;
    }
}

void AudioWriter::write(std::span<const std::span<float>> channels) {
    for (std::size_t c = 0; c < channels.size(); ++c) {
        if (!format_.is_float) clip(channels[c]);
        if (quantiser_) quantiser_->round(channels[c], c);
    }
    if (lfe_) lfe_->add(channels[3]);
    encoder_->write(channels);
}

void AudioWriter::commit() {
    if (lfe_ && !lfe_->is_only_bass()) {
        fail_on(output_.name(),
                "the fourth channel is labelled LFE but holds more than the bass that this format "
                "would keep; write .opus, .flac or .wav");
    }
    encoder_->finish();
    output_.commit();
    if (!format_.compromise.empty()) warn(output_.name(), format_.compromise);
    if (clipped_ > 0) {
        warn(output_.name(),
             fmt::format("{} samples were clipped; float WAV keeps them", clipped_));
    }
}

void AudioWriter::warn_of_rounding(std::string_view remedy) const {
    constexpr double least_snr_db = 40;  // An error of 1 % in amplitude
    if (!quantiser_) return;
    const double snr_db = quantiser_->worst_snr_db().value_or(least_snr_db);
    if (snr_db >= least_snr_db) return;
    const std::string cost =
        snr_db == 0 ? "leaves only zeros"
                    : fmt::format("adds an error only {:.0f} dB below the signal", snr_db);
    warn(output_.name(),
         fmt::format("rounding to {} bits {}{}; {}{}write float WAV", quantiser_->bits(), cost,
                     channels_ == 1 ? "" : " in the quietest channel", remedy,
                     remedy.empty() ? "" : " or "));
}

}  // namespace blanch::cli
