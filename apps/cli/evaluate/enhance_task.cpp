// `blanch evaluate enhance`.

#include "blanch/metrics/segmental_snr.hpp"
#include "blanch/metrics/si_sdr.hpp"
#include "blanch/metrics/stoi.hpp"
#include "blanch/runtime/make_enhancer.hpp"
#include "evaluate/task.hpp"

namespace blanch::cli {

Task enhance_task(const EvaluateOptions& options) {
    const EnhancementSettings enhancement{
        .preset = options.preset, .conventional = options.conventional, .order = options.order};
    const auto score = [=](const Mixture& mixture, const MethodChoice& method) -> Scores {
        const auto snr_of = [&](std::span<const float> signal) {
            return segmental_snr_db(mixture.speech, signal, mixture.framing);
        };
        std::vector<float> result = mixture.noisy;
        if (method.source != NoiseSource::none) {
            require_signal_to_enhance(method);
            AnyEnhancer<float> enhancer = make_enhancer(mixture.estimator(method), enhancement);
            result = run_aligned(enhancer, mixture.noisy);
        }
        const double snr_db = snr_of(result);
        return {snr_db - snr_of(mixture.noisy), snr_db, si_sdr_db<float>(mixture.speech, result),
                stoi<float>(mixture.speech, result, mixture.framing.sample_rate_hz)};
    };
    return {.metrics = {{"segmental_snr_gain_db", "Segmental SNR gain, dB"},
                        {"segmental_snr_db", "Segmental SNR, dB"},
                        {"si_sdr_db", "SI-SDR, dB"},
                        {"stoi", "STOI", 3}},
            .rate_hz = 16000,
            .snrs_db = {0, 10},
            .methods = {"minstat", "imcra", "mmse", "parnmf", "adaptive-nmf", "oracle"},
            .score = score};
}

}  // namespace blanch::cli
