#include "blanch/blanch.h"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "compiled.hpp"
#include "settings.hpp"
#include "status.hpp"

// NOLINTBEGIN(readability-identifier-naming)
struct blanch_filter {
    std::unique_ptr<blanch::Filter> stream;
};

struct blanch_analyzer {
    std::unique_ptr<blanch::Analyzer> stream;
};
// NOLINTEND(readability-identifier-naming)

namespace blanch::c {
namespace {

template <class Handle>
auto& stream_of(Handle* handle) {
    return *required(handle, "the handle")->stream;
}

/// A block without samples needs no pointers.
template <StoredSample T>
StridedAudio<T> view(const Stream& stream, T* samples, std::size_t length) {
    if (length > 0) required(samples, "a block of samples");
    return interleaved(samples, length, stream.channels());
}

template <StoredSample T>
PlanarAudio<T> view(const Stream& stream, T* const* channels, std::size_t length) {
    for (std::size_t c = 0; length > 0 && c < stream.channels(); ++c) {
        required(required(channels, "a list of channels")[c], "a channel");
    }
    return {channels, length};
}

template <class Options>
blanch_status create_filter(blanch_filter** filter, const blanch_config* config,
                            const Options* options) {
    return create(filter, [&] {
        const StreamSettings settings = settings_of(*required(config, "config"));
        return new blanch_filter{compiled::filter(settings, job_of(options))};
    });
}

template <class In, class Out>
blanch_status process(blanch_filter* handle, In in, Out out, std::size_t length) noexcept {
    return guarded([&] {
        Filter& filter = stream_of(handle);
        filter.process(view(filter, in, length), view(filter, out, length));
    });
}

template <class Out>
blanch_status flush(blanch_filter* handle, Out tail, std::size_t room) noexcept {
    return guarded([&] {
        Filter& filter = stream_of(handle);
        if (room < filter.latency()) {
            fail("the tail needs room for " + std::to_string(filter.latency()) + " samples");
        }
        filter.flush(view(filter, tail, filter.latency()));
    });
}

blanch_noise_frame c_frame(std::size_t channel, const NoiseFrame<float>& frame) noexcept {
    return {channel, frame.time_s, detail::to_size(frame.psd.size()), frame.psd.data(),
            frame.presence.data()};
}

blanch_detection_frame c_frame(std::size_t channel, const DetectionFrame& frame) noexcept {
    return {channel, frame.time_s, frame.presence, frame.snr_db};
}

blanch_pitch_frame c_frame(std::size_t channel, const PitchFrame& frame) noexcept {
    return {channel, frame.time_s, frame.f0_hz, frame.voicing};
}

blanch_direction_frame c_frame(std::size_t /*channel*/, const DirectionFrame& frame) noexcept {
    return {frame.time_s, frame.azimuth_deg, frame.strength};
}

template <class Frame, class Job, class Callback>
blanch_analyzer* new_analyzer(const blanch_config* config, const Job& job, Callback on_frame,
                              void* context) {
    required(on_frame, "on_frame");
    const auto pass_on = [=](std::size_t channel, const Frame& frame) {
        const auto converted = c_frame(channel, frame);
        on_frame(&converted, context);
    };
    const StreamSettings settings = settings_of(*required(config, "config"));
    return new blanch_analyzer{compiled::analyzer<Frame>(settings, job, pass_on)};
}

template <class In>
blanch_status process(blanch_analyzer* handle, In in, std::size_t length) noexcept {
    return guarded([&] {
        Analyzer& analyzer = stream_of(handle);
        analyzer.process(view(analyzer, in, length));
    });
}

template <class Handle>
blanch_status check(const Handle* handle) noexcept {
    std::string doubts;
    const blanch_status status = guarded([&] {
        const Stream& stream = stream_of(handle);
        doubts = stream.problem().value_or("");
        for (const std::string& warning : stream.warnings()) {
            doubts.append(doubts.empty() ? "" : "\n").append(warning);
        }
    });
    if (status != BLANCH_OK || doubts.empty()) return status;
    return report(BLANCH_DOUBTFUL_RESULT, doubts.c_str());
}

template <class Handle>
blanch_status adapted_model(blanch_model** model, const Handle* handle) {
    return create(model, [&] { return new blanch_model{stream_of(handle).adapted_model()}; });
}

}  // namespace
}  // namespace blanch::c

using namespace blanch;
using namespace blanch::c;

const char* blanch_last_error() { return last_error.data(); }

const char* blanch_version() { return BLANCH_VERSION_TEXT; }

blanch_status blanch_model_load(blanch_model** model, const char* path) {
    return create(model,
                  [&] { return new blanch_model{compiled::model_at(required(path, "path"))}; });
}

blanch_status blanch_model_parse(blanch_model** model, const char* text, size_t size) {
    return create(model, [&] {
        return new blanch_model{compiled::model_from({required(text, "text"), size})};
    });
}

blanch_status blanch_model_write(char** text, const blanch_model* model) {
    return create(text, [&] {
        const std::string written = compiled::text_of(*required(model, "model")->model);
        char* copy = new char[written.size() + 1];
        std::copy_n(written.c_str(), written.size() + 1, copy);
        return copy;
    });
}

void blanch_text_destroy(char* text) { delete[] text; }

void blanch_model_destroy(blanch_model* model) { delete model; }

blanch_status blanch_whitener_create(blanch_filter** filter, const blanch_config* config,
                                     const blanch_whiten_options* options) {
    return create_filter(filter, config, options);
}

blanch_status blanch_enhancer_create(blanch_filter** filter, const blanch_config* config,
                                     const blanch_enhance_options* options) {
    return create_filter(filter, config, options);
}

void blanch_filter_destroy(blanch_filter* filter) { delete filter; }

blanch_status blanch_filter_process_f32(blanch_filter* filter, const float* in, float* out,
                                        size_t length) {
    return process(filter, in, out, length);
}

blanch_status blanch_filter_process_s16(blanch_filter* filter, const int16_t* in, int16_t* out,
                                        size_t length) {
    return process(filter, in, out, length);
}

blanch_status blanch_filter_process_planar_f32(blanch_filter* filter, const float* const* in,
                                               float* const* out, size_t length) {
    return process(filter, in, out, length);
}

blanch_status blanch_filter_process_planar_s16(blanch_filter* filter, const int16_t* const* in,
                                               int16_t* const* out, size_t length) {
    return process(filter, in, out, length);
}

blanch_status blanch_filter_flush_f32(blanch_filter* filter, float* tail, size_t room) {
    return flush(filter, tail, room);
}

blanch_status blanch_filter_flush_s16(blanch_filter* filter, int16_t* tail, size_t room) {
    return flush(filter, tail, room);
}

blanch_status blanch_filter_flush_planar_f32(blanch_filter* filter, float* const* tail,
                                             size_t room) {
    return flush(filter, tail, room);
}

blanch_status blanch_filter_flush_planar_s16(blanch_filter* filter, int16_t* const* tail,
                                             size_t room) {
    return flush(filter, tail, room);
}

blanch_status blanch_filter_reset(blanch_filter* filter) {
    return guarded([&] { stream_of(filter).reset(); });
}

blanch_status blanch_filter_set_max_attenuation_db(blanch_filter* filter, double attenuation_db) {
    return guarded([&] { stream_of(filter).set_max_attenuation_db(attenuation_db); });
}

size_t blanch_filter_latency(const blanch_filter* filter) {
    return filter != nullptr ? filter->stream->latency() : 0;
}

uint64_t blanch_filter_invalid_samples(const blanch_filter* filter) {
    return filter != nullptr ? filter->stream->invalid_samples() : 0;
}

uint64_t blanch_filter_clipped_samples(const blanch_filter* filter) {
    return filter != nullptr ? filter->stream->clipped_samples() : 0;
}

blanch_status blanch_filter_check(const blanch_filter* filter) { return check(filter); }

blanch_status blanch_filter_adapted_model(blanch_model** model, const blanch_filter* filter) {
    return adapted_model(model, filter);
}

blanch_status blanch_noise_estimator_create(blanch_analyzer** analyzer, const blanch_config* config,
                                            blanch_on_noise on_frame, void* context) {
    return create(analyzer, [&] {
        return new_analyzer<NoiseFrame<float>>(config, NoiseJob{}, on_frame, context);
    });
}

blanch_status blanch_detector_create(blanch_analyzer** analyzer, const blanch_config* config,
                                     blanch_on_detection on_frame, void* context) {
    return create(analyzer, [&] {
        return new_analyzer<DetectionFrame>(config, DetectJob{}, on_frame, context);
    });
}

blanch_status blanch_pitch_tracker_create(blanch_analyzer** analyzer, const blanch_config* config,
                                          const blanch_pitch_options* options,
                                          blanch_on_pitch on_frame, void* context) {
    return create(analyzer, [&] {
        return new_analyzer<PitchFrame>(config, job_of(options), on_frame, context);
    });
}

blanch_status blanch_direction_finder_create(blanch_analyzer** analyzer,
                                             const blanch_config* config,
                                             const blanch_direction_options* options,
                                             blanch_on_direction on_frame, void* context) {
    return create(analyzer, [&] {
        return new_analyzer<DirectionFrame>(config, job_of(options), on_frame, context);
    });
}

void blanch_analyzer_destroy(blanch_analyzer* analyzer) { delete analyzer; }

blanch_status blanch_analyzer_process_f32(blanch_analyzer* analyzer, const float* in,
                                          size_t length) {
    return process(analyzer, in, length);
}

blanch_status blanch_analyzer_process_s16(blanch_analyzer* analyzer, const int16_t* in,
                                          size_t length) {
    return process(analyzer, in, length);
}

blanch_status blanch_analyzer_process_planar_f32(blanch_analyzer* analyzer, const float* const* in,
                                                 size_t length) {
    return process(analyzer, in, length);
}

blanch_status blanch_analyzer_process_planar_s16(blanch_analyzer* analyzer,
                                                 const int16_t* const* in, size_t length) {
    return process(analyzer, in, length);
}

blanch_status blanch_analyzer_flush(blanch_analyzer* analyzer) {
    return guarded([&] { stream_of(analyzer).flush(); });
}

blanch_status blanch_analyzer_snr_db(double* snr_db, const blanch_analyzer* analyzer,
                                     size_t channel) {
    return guarded([&] {
        const Analyzer& stream = stream_of(analyzer);
        detail::Checks().range("channel", channel, 0, stream.channels() - 1).enforce();
        const std::optional<double> found = stream.snr_db(channel);
        if (!found) fail("only a detector's channel that is not silent has an SNR");
        *required(snr_db, "snr_db") = *found;
    });
}

blanch_status blanch_analyzer_reset(blanch_analyzer* analyzer) {
    return guarded([&] { stream_of(analyzer).reset(); });
}

size_t blanch_analyzer_latency(const blanch_analyzer* analyzer) {
    return analyzer != nullptr ? analyzer->stream->latency() : 0;
}

uint64_t blanch_analyzer_invalid_samples(const blanch_analyzer* analyzer) {
    return analyzer != nullptr ? analyzer->stream->invalid_samples() : 0;
}

blanch_status blanch_analyzer_check(const blanch_analyzer* analyzer) { return check(analyzer); }

blanch_status blanch_analyzer_adapted_model(blanch_model** model, const blanch_analyzer* analyzer) {
    return adapted_model(model, analyzer);
}
