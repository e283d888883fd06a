#include "suppressors.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "blanch/core/error.hpp"
#include "blanch/core/types.hpp"

#ifdef BLANCH_SPEEXDSP
#include <speex/speex_preprocess.h>
#endif
#ifdef BLANCH_WEBRTC
#include <webrtc/modules/audio_processing/include/audio_processing.h>
#endif

namespace blanch::bench {
namespace {

#ifdef BLANCH_SPEEXDSP
Suppressor speexdsp(int rate_hz) {
    const int size = rate_hz / 50;
    const std::shared_ptr<SpeexPreprocessState> state(speex_preprocess_state_init(size, rate_hz),
                                                      speex_preprocess_state_destroy);
    using Pcm = Eigen::Array<spx_int16_t, Eigen::Dynamic, 1>;
    auto process = [state, pcm = Pcm(size)](const float* in, float* out) mutable {
        const Eigen::Map<const Spectrum<float>> samples(in, pcm.size());
        pcm = (samples.cwiseMin(1.0F).cwiseMax(-1.0F) * 32767).cast<spx_int16_t>();
        speex_preprocess_run(state.get(), pcm.data());
        Eigen::Map<Spectrum<float>>(out, pcm.size()) = pcm.cast<float>() * (1.0F / 32767);
    };
    return {"SpeexDSP", BLANCH_SPEEXDSP, detail::to_size(size), detail::to_size(size), process};
}
#endif

#ifdef BLANCH_WEBRTC
Suppressor webrtc_suppressor(int rate_hz) {
    const std::shared_ptr<webrtc::AudioProcessing> state(webrtc::AudioProcessing::Create());
    state->noise_suppression()->set_level(webrtc::NoiseSuppression::kHigh);
    state->noise_suppression()->Enable(true);
    const webrtc::StreamConfig mono(rate_hz, 1);
    const auto process = [state, mono](const float* in, float* out) {
        const int error = state->ProcessStream(&in, mono, mono, &out);
        if (error != 0) fail("WebRTC failed with error " + std::to_string(error));
    };
    // It takes 10 ms at a time into frames of 16 ms.
    return {"WebRTC", BLANCH_WEBRTC, mono.num_frames(), mono.num_frames() * 6 / 10, process};
}
#endif

}  // namespace

void Suppressor::process(std::span<const float> in, std::span<float> out) const {
    for (std::size_t first = 0; first + frame_size <= in.size(); first += frame_size) {
        process_frame(&in[first], &out[first]);
    }
}

std::vector<float> Suppressor::run_aligned(std::span<const float> signal) const {
    float peak = 1;
    for (const float sample : signal) peak = std::max(peak, std::abs(sample));
    std::vector<float> in(signal.size() + delay + frame_size);
    std::ranges::transform(signal, in.begin(), [=](float sample) { return sample / peak; });
    std::vector<float> out(in.size());
    process(in, out);
    out.erase(out.begin(), out.begin() + detail::to_index(delay));
    out.resize(signal.size());
    for (float& sample : out) sample *= peak;
    return out;
}

std::vector<Suppressor> peer_suppressors(int sample_rate_hz) {
    if (sample_rate_hz != 8000 && sample_rate_hz != 16000) fail("peers run at 8000 or 16000 Hz");
    return {
#ifdef BLANCH_SPEEXDSP
        speexdsp(sample_rate_hz),
#endif
#ifdef BLANCH_WEBRTC
        webrtc_suppressor(sample_rate_hz),
#endif
    };
}

}  // namespace blanch::bench
