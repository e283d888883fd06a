#include "support/audio_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "support/audio_format.hpp"
#include "support/messages.hpp"

namespace blanch::cli {
namespace {

/// Plain WAV ends at 4 GiB, but more programs read it than read RF64's header.
bool surely_fits_wav(const AudioReader& input) {
    const double samples =
        input.expected_s() * input.sample_rate_hz() * static_cast<double>(input.channels());
    return samples > 0 && samples * sizeof(float) < 2e9;
}

}  // namespace

AudioWriter::AudioWriter(const std::string& path, const AudioReader& like, std::optional<int> bits)
    : output_(path) {
    SF_INFO info{};
    info.samplerate = like.sample_rate_hz();
    info.channels = static_cast<int>(like.channels());
    info.format = output_format(path, output_.is_stream(), bits);
    const int container = info.format & SF_FORMAT_TYPEMASK;
    const int encoding = info.format & SF_FORMAT_SUBMASK;
    const bool may_outgrow = container == SF_FORMAT_WAV && !surely_fits_wav(like);
    if (may_outgrow) info.format = SF_FORMAT_RF64 | encoding;
    is_float_ = encoding == SF_FORMAT_FLOAT;
    if (const auto width = integer_bits(encoding)) quantiser_.emplace(*width, like.channels());

    file_.reset(output_.is_stream() ? sf_open_fd(output_.descriptor(), SFM_WRITE, &info, SF_FALSE)
                                    : open_watched(info));
    if (write_error_) std::rethrow_exception(write_error_);
    if (!file_) {
        fail_on(output_.name(),
                fmt::format("cannot write {} channel(s) at {} Hz: {}", like.channels(),
                            like.sample_rate_hz(), sf_strerror(nullptr)));
    }
    if (may_outgrow) sf_command(file_.get(), SFC_RF64_AUTO_DOWNGRADE, nullptr, SF_TRUE);
    sf_command(file_.get(), SFC_SET_CLIPPING, nullptr, SF_TRUE);
    // The PEAK chunk holds a timestamp, which would make each run's bytes differ.
    if (container == SF_FORMAT_WAV && !may_outgrow) {
        sf_command(file_.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
    }
    // FLAC would otherwise wait for the first sample, and an empty file have no header.
    if (container == SF_FORMAT_FLAC) sf_command(file_.get(), SFC_UPDATE_HEADER_NOW, nullptr, 0);
}

/// Keeps the first error, since an exception must not pass through libsndfile.
template <class Action>
sf_count_t AudioWriter::watched(void* writer, const Action& action) noexcept {
    auto& self = *static_cast<AudioWriter*>(writer);
    try {
        return action(self.output_);
    } catch (...) {
        if (!self.write_error_) self.write_error_ = std::current_exception();
        return 0;
    }
}

/// libsndfile drops the errors of its codecs and of closing, so it writes through us.
SNDFILE* AudioWriter::open_watched(SF_INFO& info) {
    SF_VIRTUAL_IO io{};
    io.get_filelen = [](void* self) {
        return watched(self, [](OutputFile& file) {
            const auto position = file.seek(0, SEEK_CUR);
            const auto length = file.seek(0, SEEK_END);
            file.seek(position, SEEK_SET);
            return length;
        });
    };
    io.seek = [](sf_count_t offset, int whence, void* self) {
        return watched(self, [=](OutputFile& file) { return file.seek(offset, whence); });
    };
    io.tell = [](void* self) {
        return watched(self, [](OutputFile& file) { return file.seek(0, SEEK_CUR); });
    };
    io.write = [](const void* bytes, sf_count_t count, void* self) {
        return watched(self, [=](OutputFile& file) {
            file.write({static_cast<const char*>(bytes), static_cast<std::size_t>(count)});
            return count;
        });
    };
    return sf_open_virtual(&io, SFM_WRITE, &info, this);
}

void AudioWriter::clip(std::span<float> samples) noexcept {
    for (float& sample : samples) {
        if (std::abs(sample) <= 1) continue;
        sample = std::copysign(1.0F, sample);
        ++clipped_;
    }
}

void AudioWriter::write(std::span<const std::span<float>> channels) {
    const std::size_t length = channels.front().size();
    const std::size_t stride = channels.size();
    for (std::size_t c = 0; c < stride; ++c) {
        if (!is_float_) clip(channels[c]);
        if (quantiser_) quantiser_->round(channels[c], c);
    }
    std::span<float> samples = channels.front();
    if (stride > 1) {
        interleaved_.resize(length * stride);
        samples = interleaved_;
        for (std::size_t c = 0; c < stride; ++c) {
            const float* source = channels[c].data();
            for (std::size_t i = 0; i < length; ++i) samples[i * stride + c] = source[i];
        }
    }
    const auto count = static_cast<sf_count_t>(length);
    const bool complete = sf_writef_float(file_.get(), samples.data(), count) == count;
    if (write_error_) std::rethrow_exception(write_error_);
    if (!complete)
        fail_on(output_.name(), fmt::format("cannot write: {}", sf_strerror(file_.get())));
}

void AudioWriter::commit() {
    const int status = sf_close(file_.release());
    if (write_error_) std::rethrow_exception(write_error_);
    if (status != 0)
        fail_on(output_.name(), fmt::format("cannot write: {}", sf_error_number(status)));
    output_.commit();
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
                     interleaved_.empty() ? "" : " in the quietest channel", remedy,
                     remedy.empty() ? "" : " or "));
}

}  // namespace blanch::cli
