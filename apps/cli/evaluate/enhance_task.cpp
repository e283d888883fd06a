// `blanch evaluate enhance`.

#include "blanch/metrics/segmental_snr.hpp"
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
        const double before = snr_of(mixture.noisy);
        if (method.source == NoiseSource::none) return {0.0, before};
        require_signal_to_enhance(method);
        AnyEnhancer<float> enhancer = make_enhancer(mixture.estimator(method), enhancement);
        const double after = snr_of(run_aligned(enhancer, mixture.noisy));
        return {after - before, after};
    };
    return {.metrics = {{"segmental_snr_gain_db", "Segmental SNR gain, dB"},
                        {"segmental_snr_db", "Segmental SNR, dB"}},
            .rate_hz = 16000,
            .snrs_db = {0, 10},
            .methods = {"minstat", "imcra", "mmse", "parnmf", "adaptive-nmf", "oracle"},
            .score = score};
}

}  // namespace blanch::cli
